/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The children of a sweep, and the checks that they make. */
#include "kernel/sweep.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "arena/slab.h"
#include "kernel/kernel.h"
#include "span/audit.h"
#include "span/resident.h"
#include "span/space.h"
#include "support/scenario.h"

/* Only resident pages are read: touching the others would take most of the test's time. */
static void check_zero(char *start, const char *end)
{
    unsigned char resident[4096];
    size_t page = page_size();

    for (start = tc_align_up(start, page); start + page <= end;) {
        size_t pages = tc_min((size_t)(end - start) / page, sizeof resident);
        CHECK(mincore(start, pages * page, resident) == 0);
        for (size_t i = 0; i < pages; i++, start += page)
            CHECK(!(resident[i] & 1) || is_filled(start, page, 0));
    }
}

static void add_purged_bytes(struct tc_span *span, void *sum)
{
    if (tc_span_state(span) == TC_SPAN_SLAB)
        *(size_t *)sum += tc_bytes_of_pages(span->purged_pages);
}

void check_spaces(void)
{
    size_t counted = 0;
    size_t purged = 0;

    tc_spans_walk(add_purged_bytes, &purged);
    tc_for_each_space (space) {
        counted += space->used + space->dirty + space->huge_bytes;
        for (struct tc_span *span = NULL; (span = tc_lists_descend(&space->clean_spans, span));) {
            /* What the kernel would not purge is set aside among the clean spans. */
            CHECK(span->zero || kernel_refusals() > 0);
            if (span->zero)
                check_zero(span->start, tc_span_end(span));
        }
    }
    CHECK(tc_resident_bytes() == counted - purged);
}

/* Returns whether the workload got as far as its n-th call. */
static bool run_with_refusals(size_t n, size_t count, void (*workload)(void))
{
    int reached[2];
    char byte;

    CHECK(pipe(reached) == 0);
    pid_t child = fork_child();
    if (child == 0) {
        kernel_refuse(n, count);
        workload();
        CHECK(!kernel_refusals() || write(reached[1], "", 1) == 1);
        _exit(0);
    }
    close(reached[1]);
    await_child(child);
    bool refused = read(reached[0], &byte, 1) == 1;
    close(reached[0]);
    return refused;
}

size_t refuse_in_turn(size_t count, size_t stride, void (*workload)(void))
{
    size_t n = 0;

    do {
        printf("refusing from call %zu\n", n);
        fflush(stdout);
        n += stride;
    } while (run_with_refusals(n - stride, count, workload));
    return n;
}
