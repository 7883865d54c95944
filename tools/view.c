/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Describing the mappings, and reading them a window at a time. */
#include "view.h"

#include "common.h"

#include "base/bits.h"
#include "sys/maps.h"
#include "sys/memory.h"

#include <string.h>
#include <unistd.h>

/* Fewer system calls, against reading what is not needed. */
#define WINDOW (128 * TC_KIB)

static struct {
    const struct target *target;
    struct range range;
    bool is_empty; /* no page of the window has ever been touched */
    volatile size_t traffic;
    char bytes[WINDOW] TC_LINE_ALIGNED;
} view;

static const char *view_page(const char *page)
{
    uintptr_t address = (uintptr_t)page;
    if (!range_holds(view.range, address)) {
        const struct segment *segment = segment_at(view.target, address);
        if (!segment || address - segment->range.start >= segment->stored)
            return NULL;
        uintptr_t start = address - address % WINDOW;
        view.range = (struct range){tc_max(start, segment->range.start),
                                    tc_min(start + WINDOW, segment->range.end)};
        view.traffic += WINDOW;
        if (!view.is_empty)
            memset(view.bytes, 0, WINDOW);
        char *bytes = view.bytes + view.range.start % WINDOW;
        /* Reading a hole in shared memory would give it a page, so only this one is read. */
        if (segment->shared) {
            view.range = (struct range){address, address + tc_page_size};
            view.is_empty = !segment->writable || segment->is_device ||
                            pread(view.target->memory, view.bytes + address % WINDOW, tc_page_size,
                                  (off_t)address) <= 0;
        } else {
            view.is_empty = !read_touched(view.target, segment, view.range, bytes);
        }
    }
    return view.is_empty ? NULL : view.bytes + address % WINDOW;
}

/*
 * The first part of a module's data is made read-only once it has started. By then the libc of a
 * static program has put its only pointers to some blocks there.
 */
static bool is_sealed_data(const struct target *target, const struct segment *segment)
{
    const struct mapped_file *file = file_at(target, segment->range.start);
    const struct mapped_file *next_file = file_at(target, segment->range.end);
    const struct segment *next = segment_at(target, segment->range.end);
    return !segment->executable && next && next->writable && file && file->is_module && next_file &&
           strcmp(file->path, next_file->path) == 0;
}

/* A program may protect a table of pointers once it has filled it. */
static bool may_hold_pointers(const struct target *target, const struct segment *segment)
{
    return !segment->is_device &&
           (segment->writable ||
            (segment->readable && (segment->is_private_data || is_sealed_data(target, segment))));
}

void view_open(const struct target *target, struct tc_subject *subject)
{
    struct tc_mapping *mappings = new_array(target->segment_count, sizeof *mappings);
    for (size_t i = 0; i < target->segment_count; i++) {
        const struct segment *segment = &target->segments[i];
        const struct segment *below = i ? segment - 1 : NULL;
        mappings[i] = (struct tc_mapping){(const char *)segment->range.start,
                                          (const char *)(segment->range.start + segment->stored),
                                          .writable = may_hold_pointers(target, segment),
                                          .shared = segment->shared,
                                          .main_stack = segment->is_main_stack,
                                          .guarded = below && !below->readable &&
                                                     below->range.end == segment->range.start};
    }
    view.target = target;
    subject->mappings = mappings;
    subject->mapping_count = target->segment_count;
    subject->view = view_page;
}

size_t view_traffic(void)
{
    return view.traffic;
}
