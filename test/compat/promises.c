/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The size that nallocx promises holds for every call, and resizing keeps to it in linear time. */
#include <unistd.h>

#include "compat/foreign.h"

#pragma weak tcalloc_set_option

WEAK size_t tc_nallocx(size_t size, int flags);
WEAK size_t MallocExtension_GetEstimatedAllocatedSize(size_t size);

/* Most are a little over a class, where the promise is furthest above the size. */
static const size_t SIZES[] = {1,     100,   129,    257,    4097,   16384,  16385,
                               20001, 66000, 132000, 230000, 262145, 1000001};

static void *by_malloc(size_t size)
{
    return malloc(size);
}

static void *by_calloc(size_t size)
{
    return calloc(1, size);
}

static void *by_mallocx(size_t size)
{
    return mallocx(size, 0);
}

static void *by_growing(size_t size)
{
    return realloc(malloc(size - size / 16), size);
}

static void *by_doubling(size_t size)
{
    return realloc(malloc(size / 2 + 1), size);
}

static void *by_shrinking(size_t size)
{
    return realloc(malloc(size + size / 2), size);
}

static void *by_rallocx(size_t size)
{
    return rallocx(malloc(size / 2 + 1), size, 0);
}

static void *(*const MAKERS[])(size_t) = {by_malloc,   by_calloc,    by_mallocx, by_growing,
                                          by_doubling, by_shrinking, by_rallocx};

static size_t promise_for(size_t size)
{
    size_t promised = nallocx(size, 0);

    CHECK(promised >= size && promised == tc_nallocx(size, 0));
    CHECK(promised == MallocExtension_GetEstimatedAllocatedSize(size));
    return promised;
}

static void *filled(void *block, size_t size)
{
    CHECK(block != NULL);
    CHECK_AT_MOST(size, malloc_usable_size(block));
    return memset(block, 1, size);
}

static void use_promise(size_t size, size_t promised)
{
    const size_t claims[] = {size, (size + promised) / 2, promised};

    for (size_t i = 0; i < COUNT_OF(claims); i++) {
        for (size_t maker = 0; maker < COUNT_OF(MAKERS); maker++)
            sdallocx(filled(MAKERS[maker](size), promised), claims[i], 0);
        free_sized(filled(malloc(size), promised), claims[i]);
    }
    size_t aligned = nallocx(size, 8);
    sdallocx(filled(memalign(256, size), aligned), aligned, 8);
    sdallocx(filled(memalign(256, size), aligned), size, 8);
}

static void use_promises(void)
{
    for (size_t i = 0; i < COUNT_OF(SIZES); i++)
        use_promise(SIZES[i], promise_for(SIZES[i]));
}

/* promises [OPTION...]: the same answers hold after each of these options has been set. */
SCENARIO(promises)
{
    size_t promised[COUNT_OF(SIZES)];

    for (size_t i = 0; i < COUNT_OF(SIZES); i++)
        promised[i] = promise_for(SIZES[i]);
    use_promises();
    for (; *arguments; arguments++) {
        void *earlier[COUNT_OF(SIZES)];
        for (size_t i = 0; i < COUNT_OF(SIZES); i++)
            earlier[i] = malloc(SIZES[i]);
        CHECK(tcalloc_set_option(*arguments) == 0);
        for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
            CHECK(promise_for(SIZES[i]) == promised[i]);
            sdallocx(filled(earlier[i], promised[i]), promised[i], 0);
        }
        use_promises();
    }
}

/* late_promise [OPTION]: the first question is about a block that exists already. */
SCENARIO(late_promise)
{
    void *block = malloc(257);

    CHECK(!arguments[0] || tcalloc_set_option(arguments[0]) == 0);
    size_t promised = promise_for(257);
    sdallocx(filled(block, promised), promised, 0);
    use_promises();
}

/* overflow OPTION [ask]: writes one byte more than it has asked for, or has been promised. */
SCENARIO(overflow)
{
    size_t size = arguments[1] ? promise_for(130) : 130;

    CHECK(tcalloc_set_option(arguments[0]) == 0);
    free(memset(malloc(130), 1, opaque_size(size + 1)));
}

static void *wait_for_exit(void *unused)
{
    pause();
    return unused;
}

/* In process/last_handler.c. It runs after the library's own handler, so the side heap serves it.
 */
extern WEAK void (*volatile in_last_handler)(void);

SCENARIO(promises_in_fork)
{
    in_last_handler = use_promises;
    start_thread(wait_for_exit, NULL);
    pid_t child = fork_child();
    if (!child)
        _exit(0);
    await_child(child);
}

/* folly takes any answer but the size that it asked for to mean that nothing has changed. */
SCENARIO(shrinks_as_asked_or_not_at_all)
{
    const size_t targets[] = {1, 5120, 8192, 16385, 20001, 66000, 90000};

    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        size_t asked = nallocx(targets[i], 0);
        if (!i && arguments[0])
            CHECK(tcalloc_set_option(arguments[0]) == 0);
        void *block = mallocx(100000, 0);
        size_t before = sallocx(block, 0);
        size_t after = xallocx(block, asked, 0, 0);
        CHECK(after == sallocx(block, 0) && (after == asked || after == before));
        sdallocx(filled(block, after), after, 0);
    }
}

/* grows_in_steps FLAGS: a block that has moved counts as copied whole. */
SCENARIO(grows_in_steps)
{
    const size_t step = 64 * KIB, last = 40 * MIB;
    int flags = (int)parse_number(arguments[0]);
    char *block = mallocx(step, flags);
    size_t copied = 0;

    for (size_t size = step; size < last; size += step) {
        uintptr_t before = (uintptr_t)block;
        block[size - 1] = 1;
        block = rallocx(block, size + step, flags);
        CHECK(block && is_aligned(block, (size_t)1 << (flags & 63)) && block[size - 1] == 1);
        CHECK(!(flags & ZERO) || is_filled(block + size, step, 0));
        copied += (uintptr_t)block == before ? 0 : size;
        CHECK_AT_MOST(copied, 6 * last);
    }
    sdallocx(block, last, flags);
}
