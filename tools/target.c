/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading the target's memory, and the files that it has mapped. */
#include "target.h"

#include "common.h"

#include "base/bits.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PAGES_AT_ONCE 64

void *append_item(void **array, size_t *count, size_t size)
{
    if (!*count || tc_is_power_of_two(*count))
        *array = or_exit(realloc(*array, tc_max(2 * *count, 1) * size));
    return memset((char *)*array + (*count)++ * size, 0, size);
}

static int compare_with_range(const void *address, const void *item)
{
    const struct range *range = item;
    return (*(const uintptr_t *)address >= range->end) -
           (*(const uintptr_t *)address < range->start);
}

const struct segment *segment_at(const struct target *target, uintptr_t address)
{
    if (!target->segment_count)
        return NULL;
    return bsearch(&address, target->segments, target->segment_count, sizeof *target->segments,
                   compare_with_range);
}

struct mapped_file *file_at(const struct target *target, uintptr_t address)
{
    if (!target->file_count)
        return NULL;
    return bsearch(&address, target->files, target->file_count, sizeof *target->files,
                   compare_with_range);
}

static bool read_whole(int file, void *bytes, size_t size, uint64_t offset)
{
    return pread(file, bytes, size, (off_t)offset) == (ssize_t)size;
}

bool read_memory(const struct target *target, uintptr_t address, void *bytes, size_t size)
{
    for (size_t done = 0, part; done < size; done += part, address += part) {
        const struct segment *segment = segment_at(target, address);
        if (target->is_profile)
            return false;
        if (!segment) /* a process may have mapped it since its mappings were listed */
            return target->directory &&
                   read_whole(target->memory, (char *)bytes + done, size - done, address);
        size_t offset = address - segment->range.start;
        part = tc_min(size - done, tc_excess(segment->stored, offset));
        if (!part || segment->shared ||
            !read_whole(target->memory, (char *)bytes + done, part, segment->place + offset))
            return false;
    }
    return true;
}

/* The end of the run of pages from `range.start` that are all touched, or all untouched. */
static uintptr_t end_of_run(const struct target *target, struct range range, bool *touched)
{
    const uint64_t present_or_swapped = (uint64_t)3 << 62;
    size_t page_size = (size_t)getpagesize();
    size_t first = range.start / page_size;
    size_t count = tc_min((range.end - 1) / page_size + 1 - first, PAGES_AT_ONCE);
    uint64_t states[PAGES_AT_ONCE];
    if (!read_whole(target->pagemap, states, count * sizeof *states, first * sizeof *states))
        return range.end;
    *touched = states[0] & present_or_swapped;
    size_t run = 1;
    while (run < count && (bool)(states[run] & present_or_swapped) == *touched)
        run++;
    return tc_min((first + run) * page_size, range.end);
}

bool read_touched(const struct target *target, const struct segment *segment, struct range range,
                  char *bytes)
{
    bool any = false;
    uintptr_t end = tc_min(range.end, segment->range.start + segment->stored);
    for (uintptr_t at = range.start, stop; at < end && !segment->shared; at = stop) {
        bool touched = true;
        stop = segment->anonymous ? end_of_run(target, (struct range){at, end}, &touched) : end;
        if (!touched)
            continue;
        ssize_t done = pread(target->memory, bytes + (at - range.start), stop - at,
                             (off_t)(segment->place + (at - segment->range.start)));
        any |= done > 0;
        /* It stops at a page that has gone, or is a guard. */
        if (done != (ssize_t)(stop - at))
            stop = tc_round_up(at + (done > 0 ? (size_t)done : 0) + 1, (size_t)getpagesize());
    }
    return any;
}

const char *path_in_proc(const struct target *target, const char *name)
{
    return text_of("/proc%s/%s", strrchr(target->directory, '/'), name);
}

const char *path_from_outside(const struct target *target, const char *path)
{
    if (!target->directory)
        return path;
    const char *through_root = path_in_proc(target, text_of("root%s", path));
    return is_same_file(through_root, path) ? path : through_root;
}
