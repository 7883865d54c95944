/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Choosing the memory that the scan for leaks starts from. */
#include "leak/roots.h"

#include "block/find.h"
#include "cache/threads.h"
#include "leak/maps.h"
#include "span/audit.h"
#include "sys/kernel.h"
#include "sys/memory.h"

#include <fcntl.h>

struct range {
    const char *start, *end;
};

struct roots {
    struct tc_reach *reach;
    const struct tc_world *world;
    struct tc_array left_out; /* of ranges, sorted by their starts */
    size_t next;              /* the first of them that does not end before the current mapping */
    long page_states;         /* /proc's pagemap, if it opens */
};

static bool keep_dead_stacks;

void tc_roots_keep_dead_stacks(void)
{
    keep_dead_stacks = true;
}

static void leave_out(const char *start, size_t size, void *context)
{
    struct roots *roots = context;
    struct range range = {start, start + size};
    tc_array_append(&roots->left_out, &range, sizeof range);
}

static void leave_out_span(struct tc_span *span, void *roots)
{
    leave_out(span->start, span->size, roots);
}

static void scan_block(struct tc_block *block, void *reach)
{
    tc_reach_from_block(reach, block->start, block->size);
}

/* Shell's sort, since qsort may allocate. */
static void sort(struct range *ranges, size_t count)
{
    for (size_t gap = count / 3 + 1;; gap = gap / 3 + 1) {
        for (size_t i = gap; i < count; i++) {
            struct range moving = ranges[i];
            size_t place = i;
            for (; place >= gap && ranges[place - gap].start > moving.start; place -= gap)
                ranges[place] = ranges[place - gap];
            ranges[place] = moving;
        }
        if (gap == 1)
            return;
    }
}

/* Passes over the pages that were never written, of which a reservation may have millions. */
static void scan_written(const struct roots *roots, const char *start, const char *end)
{
    const uint64_t present_or_swapped = (uint64_t)3 << 62;
    uint64_t states[256] = {0};
    while (start < end) {
        size_t page = (uintptr_t)start / tc_page_size;
        long size = tc_syscall(SYS_pread64, roots->page_states, (long)states, sizeof states,
                               (long)(page * sizeof *states), 0, 0);
        if (size < (long)sizeof *states)
            break;
        for (size_t i = 0; i < (size_t)size / sizeof *states && start < end; i++) {
            const char *next = (const char *)tc_min((page + i + 1) * tc_page_size, (uintptr_t)end);
            if (states[i] & present_or_swapped)
                tc_reach_from(roots->reach, start, next);
            start = next;
        }
    }
    tc_reach_from(roots->reach, start, end);
}

/* Larger shared mappings may be sparse, and reading a hole would give it a page. */
#define MOST_SHARED_READ_WHOLE (64 * TC_MIB)

/* Asks mincore, since a forked child's page tables lack the shared pages that it has not used. */
static void scan_shared(const struct roots *roots, const char *start, const char *end)
{
    uint8_t resident[1024] = {0};
    bool large = (size_t)(end - start) > MOST_SHARED_READ_WHOLE;
    while (large && start < end) {
        size_t size = tc_min((size_t)(end - start), sizeof resident * tc_page_size);
        if (tc_syscall3(SYS_mincore, (long)start, (long)size, (long)resident) != 0)
            break;
        for (size_t i = 0; i < size / tc_page_size; i++) {
            if (resident[i] & 1)
                tc_reach_from(roots->reach, start + i * tc_page_size,
                              start + (i + 1) * tc_page_size);
        }
        start += size;
    }
    tc_reach_from(roots->reach, start, end);
}

/*
 * Whether all from `start` up to a thread's control block is that thread's stack: the kernel
 * lists neighbours as one mapping. glibc's block has a stack's start, size and guard size in a row.
 */
static bool stack_starts_at(const char *start, const char *handle, const char *end)
{
    const uintptr_t *words = (const uintptr_t *)handle;
    size_t count = tc_min((size_t)(end - handle), TC_PAGE) / sizeof *words;
    for (size_t i = 0; i + 2 < count; i++) {
        uintptr_t top = words[i] + words[i + 1];
        if (words[i] + words[i + 2] == (uintptr_t)start && top > (uintptr_t)handle &&
            top <= (uintptr_t)end)
            return true;
    }
    return false;
}

/*
 * libc keeps the stacks of threads that have ended, and only the control block at
 * the top still matters. On x86-64 its first and third words point to itself.
 */
static const char *control_block_of_ended_thread(const struct tc_world *world, const char *end)
{
    if (keep_dead_stacks || world->running)
        return NULL;
    for (const char *at = end - TC_CACHE_LINE; at >= end - TC_PAGE; at -= TC_CACHE_LINE) {
        const char *const *words = (const char *const *)at;
        if (!tc_memory_peek(at) || words[0] != at || words[2] != at)
            continue;
        for (size_t i = 0; i < world->count; i++) {
            if (world->threads[i].handle == at)
                return NULL;
        }
        return at;
    }
    return NULL;
}

/* Where a mapping's first piece starts to matter. A coroutine's stack is scanned whole. */
static const char *first_in_use(const struct tc_world *world, const struct tc_mapping *mapping,
                                const char *end)
{
    for (size_t i = 0; i < world->count; i++) {
        const struct tc_thread *thread = &world->threads[i];
        if (thread->stack < mapping->start || thread->stack >= end)
            continue;
        bool own_stack =
            mapping->main_stack || (thread->handle > thread->stack && thread->handle < end &&
                                    stack_starts_at(mapping->start, thread->handle, end));
        if (own_stack)
            return thread->stack;
    }
    const char *block = mapping->guarded ? control_block_of_ended_thread(world, end) : NULL;
    return block && stack_starts_at(mapping->start, block, end) ? block : mapping->start;
}

static void visit_mapping(const struct tc_mapping *mapping, void *context)
{
    struct roots *roots = context;
    const struct range *left_out = roots->left_out.items;
    size_t count = roots->left_out.size / sizeof *left_out;
    for (const char *start = mapping->start; mapping->writable && start < mapping->end;) {
        while (roots->next < count && left_out[roots->next].end <= start)
            roots->next++;
        const struct range *gap = roots->next < count ? &left_out[roots->next] : NULL;
        const char *end = gap && gap->start < mapping->end ? gap->start : mapping->end;
        if (end <= start) {
            start = left_out[roots->next].end;
            continue;
        }
        if (start == mapping->start)
            start = first_in_use(roots->world, mapping, end);
        if (mapping->shared)
            scan_shared(roots, start, end);
        else
            scan_written(roots, start, end);
        start = end;
    }
}

bool tc_roots_scan(struct tc_reach *reach, const struct tc_world *world)
{
    struct roots roots = {.reach = reach, .world = world};
    tc_blocks_walk(TC_KIND(TC_ORDINARY) | TC_KIND(TC_SAMPLED), scan_block, reach);
    tc_spans_walk(leave_out_span, &roots);
    tc_metadata_walk(leave_out, &roots);
    tc_threads_walk(leave_out, &roots);
    leave_out((const char *)&tc_tables, sizeof tc_tables, &roots);
    leave_out(reach->memory.items, reach->memory.capacity, &roots);
    tc_array_reserve(&roots.left_out, roots.left_out.size + sizeof(struct range));
    leave_out(roots.left_out.items, roots.left_out.capacity, &roots);
    sort(roots.left_out.items, roots.left_out.size / sizeof(struct range));

    /* A coroutine's stack may be a block that only the stack pointer leads to. */
    for (size_t i = 0; i < world->count; i++)
        tc_reach_from_block(reach, (const char *)&world->threads[i].stack, sizeof(char *));

    roots.page_states =
        tc_syscall3(SYS_openat, AT_FDCWD, (long)"/proc/thread-self/pagemap", O_RDONLY | O_CLOEXEC);
    bool done = !roots.left_out.failed && tc_maps_walk(visit_mapping, &roots);
    if (roots.page_states >= 0)
        tc_syscall3(SYS_close, roots.page_states, 0, 0);
    tc_array_drop(&roots.left_out);
    return done;
}
