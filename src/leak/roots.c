/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Choosing the memory that the scan for leaks starts from. */
#include "leak/roots.h"

#include "base/shown.h"
#include "cache/threads.h"
#include "leak/unused.h"
#include "sample/pool.h"
#include "span/audit.h"
#include "sys/kernel.h"
#include "sys/memory.h"
#include "sys/presence.h"
#include "sys/subject.h"

static bool keep_dead_stacks;
TC_SHOW(keep_dead_stacks);

void tc_roots_keep_dead_stacks(void)
{
    keep_dead_stacks = true;
}

void tc_roots_leave_out(const char *start, size_t size, void *context)
{
    struct tc_roots *roots = context;
    struct tc_range range = {start, start + size};
    tc_array_append(&roots->left_out, &range, sizeof range);
}

static void leave_out_span(struct tc_span *span, void *roots)
{
    tc_roots_leave_out(span->start, span->size, roots);
}

/* Shell's sort, since qsort may allocate. */
static void sort(struct tc_range *ranges, size_t count)
{
    for (size_t gap = count / 3 + 1;; gap = gap / 3 + 1) {
        for (size_t i = gap; i < count; i++) {
            struct tc_range moving = ranges[i];
            size_t place = i;
            for (; place >= gap && ranges[place - gap].start > moving.start; place -= gap)
                ranges[place] = ranges[place - gap];
            ranges[place] = moving;
        }
        if (gap == 1)
            return;
    }
}

/* Scans a range within one page. Returns where to go on down from: below any unused stack. */
static const char *scan_page(const struct tc_roots *roots, const struct tc_mapping *mapping,
                             const char *start, const char *end)
{
    const char *page = tc_align_down((char *)start, tc_page_size);
    struct tc_range unused = {0};
    if (!keep_dead_stacks && !roots->world->running)
        unused = tc_unused_after_exit(roots->world, mapping, page);
    bool has_unused = start <= unused.end && unused.end < end;
    tc_bytes_visit(has_unused ? unused.end : start, end, roots->visit, roots->context);
    return has_unused ? unused.start : start;
}

/*
 * Passes over the pages that were never written, of which a reservation may have millions.
 * It goes downwards, to meet a thread's control block before that thread's stack.
 */
static void scan_written(const struct tc_roots *roots, const struct tc_mapping *mapping,
                         const char *start, const char *end)
{
    const uint64_t present_or_swapped = (uint64_t)3 << 62;
    uint64_t states[256] = {0};
    size_t first = SIZE_MAX; /* the page that states[0] describes */
    long size = 0;
    while (start < end) {
        size_t page = (uintptr_t)(end - 1) / tc_page_size;
        if (page < first) {
            first =
                tc_max((uintptr_t)start / tc_page_size, tc_excess(page + 1, TC_COUNT_OF(states)));
            size = tc_syscall(SYS_pread64, roots->page_states, (long)states,
                              (long)((page + 1 - first) * sizeof *states),
                              (long)(first * sizeof *states), 0, 0);
        }
        bool known = size > (long)((page - first) * sizeof *states);
        const char *next = (const char *)tc_max(page * tc_page_size, (uintptr_t)start);
        if (!known || states[page - first] & present_or_swapped)
            next = scan_page(roots, mapping, next, end);
        end = next;
    }
}

/* Larger shared mappings may be sparse, and reading a hole would give it a page. */
#define MOST_SHARED_READ_WHOLE (64 * TC_MIB)

/* mincore comes first, since a forked child's page map lacks shared pages that it has not used. */
static void scan_shared(const struct tc_roots *roots, const struct tc_mapping *mapping,
                        const char *start, const char *end)
{
    bool present[TC_PAGES_AT_ONCE];
    if ((size_t)(end - start) <= MOST_SHARED_READ_WHOLE) {
        tc_bytes_visit(start, end, roots->visit, roots->context);
        return;
    }
    while (start < end) {
        size_t pages = tc_min((size_t)(end - start) / tc_page_size, TC_PAGES_AT_ONCE);
        if (!pages || tc_presence_read(-1, start, pages, present) != 0)
            break;
        for (size_t i = 0; i < pages; i++, start += tc_page_size) {
            if (present[i])
                tc_bytes_visit(start, start + tc_page_size, roots->visit, roots->context);
        }
    }
    scan_written(roots, mapping, start, end);
}

static void visit_mapping(const struct tc_mapping *mapping, void *context)
{
    struct tc_roots *roots = context;
    const struct tc_range *left_out = roots->left_out.items;
    size_t count = roots->left_out.size / sizeof *left_out;
    struct tc_range unused = tc_unused_by_main(roots->world, mapping);
    const char *start = unused.end ? unused.end : mapping->start;
    while (mapping->writable && start < mapping->end) {
        while (roots->next < count && left_out[roots->next].end <= start)
            roots->next++;
        const struct tc_range *gap = roots->next < count ? &left_out[roots->next] : NULL;
        const char *end = gap && gap->start < mapping->end ? gap->start : mapping->end;
        if (end <= start) {
            start = left_out[roots->next].end;
            continue;
        }
        if (mapping->shared)
            scan_shared(roots, mapping, start, end);
        else
            scan_written(roots, mapping, start, end);
        start = end;
    }
}

bool tc_roots_scan(struct tc_roots *roots)
{
    const struct tc_world *world = roots->world;
    tc_spans_walk(leave_out_span, roots);
    if (tc_guard_pool_exists())
        tc_roots_leave_out(tc_guard_pool.start, tc_guard_pool.size, roots);
    tc_metadata_walk(tc_roots_leave_out, roots);
    tc_threads_walk(tc_roots_leave_out, roots);
    for (size_t i = 0; i < world->count; i++) {
        struct tc_range unused = tc_unused_by_thread(world, &world->threads[i]);
        tc_roots_leave_out(unused.start, (size_t)(unused.end - unused.start), roots);
    }
    if (!tc_subject) {
        tc_roots_leave_out((const char *)&tc_tables, sizeof tc_tables, roots);
        tc_array_reserve(&roots->left_out, roots->left_out.size + sizeof(struct tc_range));
        tc_roots_leave_out(roots->left_out.items, roots->left_out.capacity, roots);
    }
    sort(roots->left_out.items, roots->left_out.size / sizeof(struct tc_range));

    roots->page_states = tc_presence_open();
    bool done = !roots->left_out.failed && tc_maps_walk(visit_mapping, roots);
    tc_presence_close(roots->page_states);
    tc_array_drop(&roots->left_out);
    return done;
}
