/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernel's page map, and mincore where that is safe. */
#include "sys/presence.h"

#include "sys/kernel.h"
#include "sys/memory.h"
#include "sys/subject.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>

long tc_presence_open(void)
{
    if (tc_subject)
        return tc_subject->pagemap;
    return tc_syscall3(SYS_openat, AT_FDCWD, (long)"/proc/thread-self/pagemap",
                       O_RDONLY | O_CLOEXEC);
}

void tc_presence_close(long pagemap)
{
    if (pagemap >= 0 && !tc_subject)
        tc_syscall3(SYS_close, pagemap, 0, 0);
}

static long ask_mincore(const char *first_page, size_t pages, bool present[])
{
    uint8_t states[TC_PAGES_AT_ONCE] = {0};
    if (tc_subject || tc_syscall3(SYS_prctl, PR_GET_SECCOMP, 0, 0) > 0)
        return -EPERM;
    long result =
        tc_syscall3(SYS_mincore, (long)first_page, (long)(pages * tc_page_size), (long)states);
    for (size_t i = 0; i < pages; i++)
        present[i] = states[i] & 1;
    return result;
}

long tc_presence_read(long pagemap, const char *first_page, size_t pages, bool present[])
{
    uint64_t states[TC_PAGES_AT_ONCE] = {0};
    if (pagemap < 0)
        return ask_mincore(first_page, pages, present);
    long result = tc_syscall(SYS_pread64, pagemap, (long)states, (long)(pages * sizeof *states),
                             (long)((uintptr_t)first_page / tc_page_size * sizeof *states), 0, 0);
    for (size_t i = 0; i < pages; i++)
        present[i] = states[i] >> 63;
    return result < 0 ? result : 0;
}

size_t tc_presence_shared_zeroes(long pagemap, const char *start, const char *end)
{
    const long pagemap_scan = 0xc0606610;
    const uint64_t is_shared_zero = 1 << 5;
    struct {
        uint64_t start, end, categories;
    } runs[32] = {{0}};
    struct {
        uint64_t size, flags, start, end, walk_end, runs, most_runs, most_pages;
        uint64_t inverted, required, any_of, returned;
    } scan = {.size = sizeof scan,
              .walk_end = (uintptr_t)tc_align_up((char *)start, tc_page_size),
              .runs = (uintptr_t)runs,
              .most_runs = TC_COUNT_OF(runs),
              .required = is_shared_zero,
              .returned = is_shared_zero};
    size_t bytes = 0;
    uintptr_t last = (uintptr_t)tc_align_down((char *)end, tc_page_size);
    for (long count = 0; count >= 0 && scan.walk_end < last;) {
        scan.start = scan.walk_end;
        /* In pieces, as other threads cannot map or unmap anything meanwhile. */
        scan.end = tc_min(last, scan.start + TC_PAGES_AT_ONCE * tc_page_size * 16);
        count = tc_syscall3(SYS_ioctl, pagemap, pagemap_scan, (long)&scan);
        for (long i = 0; i < count; i++)
            bytes += runs[i].end - runs[i].start;
    }
    return bytes;
}
