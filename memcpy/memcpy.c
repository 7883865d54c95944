/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * memcpy, memmove and memset that refuse to write past the end of a heap block.
 *
 * Most writes pass a quick check of libtcalloc's maps. The rest are measured against
 * tcalloc_remaining_bytes, as are all until the constructor has run.
 */
#undef _FORTIFY_SOURCE
#include "api/bounds.h"
#include "short.h"
#include "tcalloc.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* glibc's report of a failed fortify check. */
#ifdef __GLIBC__
TC_NORETURN void __chk_fail(void);
#else
#define __chk_fail abort
#endif

/* These two serve the constructors that run before ours. Finding libc's could call malloc. */
static void *move_bytes(void *to, const void *from, size_t size)
{
    bool upwards = (uintptr_t)to - (uintptr_t)from >= size;
    for (size_t i = 0; i < size; i++) {
        size_t at = upwards ? i : size - 1 - i;
        ((volatile char *)to)[at] = ((const char *)from)[at];
    }
    return to;
}

static void *fill_bytes(void *to, int byte, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((volatile char *)to)[i] = (char)byte;
    return to;
}

static struct {
    /* The quick check is valid while this points to NULL. It starts by pointing to itself. */
    struct tc_ledger_leaf **const *ledger;
    const struct tc_slab_map *slab_map;
    const struct tc_class *classes;
    const uint64_t *magic_outside_slabs;
    /* memcpy uses memmove too: programs built for glibc before 2.14 count on that. */
    void *(*move)(void *to, const void *from, size_t size);
    void *(*fill)(void *to, int byte, size_t size);
} next TC_LINE_ALIGNED = {(void *)&next, NULL, NULL, NULL, move_bytes, fill_bytes};

/* Preloaded alone, this library brings libtcalloc in behind libc, where it serves nobody. */
static void warn_if_idle(void)
{
    Dl_info allocator;
    Dl_info libc;
    if (dladdr((void *)malloc, &allocator) && dladdr((void *)__chk_fail, &libc) &&
        allocator.dli_fbase == libc.dli_fbase)
        fputs("tcalloc: libtcalloc-memcpy checks nothing, as malloc is libc's; preload or link "
              "libtcalloc too\n",
              stderr);
}

__attribute__((constructor(101))) static void on_load(void)
{
    void *move = dlsym(RTLD_NEXT, "memmove");
    void *fill = dlsym(RTLD_NEXT, "memset");
    if (move && fill) {
        tc_store(&next.move, (__typeof__(next.move))move);
        tc_store(&next.fill, (__typeof__(next.fill))fill);
    }
    const struct tc_bounds *bounds = tcalloc_private_bounds();
    if (strcmp(bounds->version, PACKAGE_VERSION) == 0) {
        next.slab_map = bounds->slab_map;
        next.classes = bounds->classes;
        next.magic_outside_slabs = bounds->magic_outside_slabs;
        tc_store_release(&next.ledger, bounds->ledger);
    }
    warn_if_idle();
}

TC_INLINE bool surely_fits(const void *to, size_t size)
{
    return tc_likely(!tc_load_plain(tc_load_acquire(&next.ledger))) &&
           tc_likely(tc_bounds_surely_hold(next.slab_map, next.classes,
                                           tc_load(next.magic_outside_slabs), to, size));
}

static TC_COLD void *refuse(void *to, size_t size, const char *call)
{
    tcalloc_private_bounds()->refuse(call, to, size, TC_THIS_FRAME);
    return to;
}

static TC_SLOW void *move_carefully(void *to, const void *from, size_t size, const char *call)
{
    if (tc_unlikely(size > tcalloc_remaining_bytes(to)))
        return refuse(to, size, call);
    return tc_load(&next.move)(to, from, size);
}

static TC_SLOW void *fill_carefully(void *to, int byte, size_t size)
{
    if (tc_unlikely(size > tcalloc_remaining_bytes(to)))
        return refuse(to, size, "memset");
    return tc_load(&next.fill)(to, byte, size);
}

TC_INLINE void *move(void *to, const void *from, size_t size, const char *call)
{
    if (tc_likely(size - 1 < TC_SHORT_MAX)) {
        if (!surely_fits(to, size))
            return move_carefully(to, from, size, call);
        tc_short_move(to, from, size);
        return to;
    }
    if (size - 1 < TC_SMALL_MAX && surely_fits(to, size))
        return tc_load(&next.move)(to, from, size);
    return size ? move_carefully(to, from, size, call) : to;
}

TC_INLINE void *fill(void *to, int byte, size_t size)
{
    if (tc_likely(size - 1 < TC_SHORT_MAX)) {
        if (!surely_fits(to, size))
            return fill_carefully(to, byte, size);
        tc_short_fill(to, (uint8_t)byte, size);
        return to;
    }
    if (size - 1 < TC_SMALL_MAX && surely_fits(to, size))
        return tc_load(&next.fill)(to, byte, size);
    return size ? fill_carefully(to, byte, size) : to;
}

#define ENTRY TC_EXPORT TC_LINE_ALIGNED

/* Under other names in C, since <string.h> lets the compiler assume too much of the real ones. */
ENTRY void *checked_memcpy(void *to, const void *from, size_t size) __asm__("memcpy");
ENTRY void *checked_memmove(void *to, const void *from, size_t size) __asm__("memmove");
ENTRY void *checked_memset(void *to, int byte, size_t size) __asm__("memset");

void *checked_memcpy(void *to, const void *from, size_t size)
{
    return move(to, from, size, "memcpy");
}

void *checked_memmove(void *to, const void *from, size_t size)
{
    return move(to, from, size, "memmove");
}

void *checked_memset(void *to, int byte, size_t size)
{
    return fill(to, byte, size);
}

/* The fortified forms. `room` is what the compiler knew of the destination. */
ENTRY void *__memcpy_chk(void *to, const void *from, size_t size, size_t room)
{
    if (tc_unlikely(size > room))
        __chk_fail();
    return move(to, from, size, "memcpy");
}

ENTRY void *__memmove_chk(void *to, const void *from, size_t size, size_t room)
{
    if (tc_unlikely(size > room))
        __chk_fail();
    return move(to, from, size, "memmove");
}

ENTRY void *__memset_chk(void *to, int byte, size_t size, size_t room)
{
    if (tc_unlikely(size > room))
        __chk_fail();
    return fill(to, byte, size);
}
