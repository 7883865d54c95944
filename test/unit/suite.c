/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The helpers of the layers' tests. */
#include "unit/suite.h"

#include "arena/pages.h"
#include <sys/mman.h>
#include <unistd.h>

/* These tests are of the ordinary heap, in a build that defaults to debug mode too. */
static void start_early(void)
{
    static char *settings[] = {"TCALLOC_OPTIONS=debug=0", NULL};
    char **real = environ;

    environ = settings;
    tc_start();
    environ = real;
}

__attribute__((used, section(".preinit_array"))) static void (*before_start)(void) = start_early;

void fail_comparison(const char *file, int line, const char *text, size_t left, size_t right)
{
    cr_assert_fail("%s:%d: %s fails for %zu and %zu", file, line, text, left, right);
    abort();
}

void check_heap(void)
{
    tcalloc_check_heap();
}

struct tc_arena *second_arena(void)
{
    if (TC_MAX_ARENAS == 1)
        cr_skip_test("this build has one arena");
    struct tc_arena *arena = tc_arena_join();
    assert_equal(arena->index, 1);
    return arena;
}

struct tc_span *new_span(size_t size)
{
    struct tc_span *span = tc_span_alloc(tc_spaces, size, TC_PAGE, 0);

    assert_true(span);
    assert_equal(span->size, size);
    return span;
}

void free_span(struct tc_span *span)
{
    tc_span_free(span);
}

void take_blocks(struct tc_arena *arena, size_t cls, void **blocks, size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert_equal(tc_arena_refill(arena, cls, &blocks[i + 1], 1), 1);
}

size_t purge_slabs(void)
{
    return tc_slabs_purge(TC_ALL_SLABS, SIZE_MAX, &TC_ENDLESS_SLICE);
}

bool is_resident(void *address)
{
    unsigned char state;

    assert_equal(mincore(tc_align_down(address, tc_page_size), 1, &state), 0);
    return state & 1;
}
