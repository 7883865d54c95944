/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What is particular to small and to colliding address spaces. */
#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "meta/slabmap.h"
#include "support/scenario.h"

SCENARIO(larger_than_the_address_space)
{
    char *block = ALLOC(malloc)(2 * MEDIUM_MAX);

    CHECK(block && (uintptr_t)block >> 39 == 0);
    stamp(block, 2 * MEDIUM_MAX, 1);
    for (unsigned bits = 39; bits < 64; bits++) {
        size_t size = (size_t)1 << bits;
        errno = 0;
        CHECK(!ALLOC(malloc)(size) && errno == ENOMEM);
        CHECK(!ALLOC(memalign)(size, 1) && !ALLOC(realloc)(block, size));
    }
    CHECK(has_stamp(block, 2 * MEDIUM_MAX, SIZE_MAX, 1));
    tcalloc_check_heap();
}

static void expect_free_to_abort(void *block)
{
    int status;
    pid_t child = fork_child();

    if (child == 0) {
        close(STDERR_FILENO);
        ALLOC(free)(block);
        _exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child);
    CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
}

/* Whether the block's entry in the slab map names a slab somewhere else. */
static bool is_displaced(const void *block)
{
    const struct tc_slab_entry *entry = tc_slab_map_entry(block);

    return entry->slab && !tc_entry_covers(entry, block);
}

static size_t slab_map_entries(void)
{
    return tc_slab_map.mask / sizeof(struct tc_slab_entry) + 1;
}

SCENARIO(displaced_slabs)
{
    enum { COUNT = 40000 };
    static char *blocks[COUNT];
    char *displaced = NULL;

    for (size_t i = 0; i < COUNT; i++) {
        blocks[i] = ALLOC(malloc)(i % 2 ? 48 : 1000);
        CHECK(blocks[i] != NULL);
        stamp(blocks[i], 48, i);
        if (is_displaced(blocks[i]))
            displaced = blocks[i];
    }
    CHECK(displaced != NULL);
    expect_free_to_abort(displaced + 16);
    expect_free_to_abort(displaced + 1024 * slab_map_entries() * TC_SLAB_UNIT);
    for (size_t i = 0; i < COUNT; i++) {
        CHECK(has_stamp(blocks[i], 48, SIZE_MAX, i));
        ALLOC(free_sized)(blocks[i], i % 2 ? 48 : 1000);
        if (blocks[i] == displaced)
            expect_free_to_abort(displaced);
    }
    tcalloc_check_heap();
    CHECK(ALLOC(mallinfo2)().uordblks == 0);
}

SCENARIO(collisions_enlarge_the_slab_map)
{
    enum { COUNT = 10000 };
    static char *blocks[COUNT];
    char *freed_before = ALLOC(malloc)(48);

    ALLOC(free)(freed_before);
    /* Its slab lies on a reserved entry, which is no collision. */
    CHECK(!tc_slab_map_find(freed_before) && slab_map_entries() == TC_FIRST_SLAB_MAP_ENTRIES);
    for (size_t i = 0; i < COUNT; i++) {
        CHECK((blocks[i] = ALLOC(malloc)(1000)) != NULL);
        stamp(blocks[i], 1000, i);
    }
    CHECK(slab_map_entries() > TC_FIRST_SLAB_MAP_ENTRIES);
    expect_free_to_abort(freed_before);
    expect_free_to_abort(blocks[0] + 16);
    for (size_t i = 0; i < COUNT; i++) {
        CHECK(tc_slab_map_find(blocks[i]) && has_stamp(blocks[i], 1000, SIZE_MAX, i));
        ALLOC(free)(blocks[i]);
    }
    tcalloc_check_heap();
    CHECK(ALLOC(mallinfo2)().uordblks == 0);
}
