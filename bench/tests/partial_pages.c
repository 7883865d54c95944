/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Purges most of some huge pages, with no allocator involved, and prints what the kernel holds
 * beyond RSS at each step. */
#include "common/memory.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define HUGE_PAGES 8

static long faults(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
}

static void show(const char *step)
{
    memory_use now = weigh();
    printf("%s=%.2f\n", step, now.held - now.rss);
}

int main(void)
{
    size_t page = (size_t)getpagesize();
    size_t huge = page / sizeof(uint64_t) * page;
    size_t size = HUGE_PAGES * huge;
    char *start =
        mmap(NULL, size + huge, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        die("cannot map");
    start += -(uintptr_t)start % huge;
    madvise(start, size, MADV_HUGEPAGE);
    long before = faults();
    memset(start, 1, size);
    /* Even one range of small pages would take hundreds of faults. */
    printf("all_huge=%s\n", faults() - before < 4L * HUGE_PAGES ? "yes" : "no");
    /* So that the kernel does not collapse the pages again. */
    madvise(start, size, MADV_NOHUGEPAGE);
    show("whole");
    for (size_t offset = 0; offset < size; offset += huge)
        madvise(start + offset + page, huge - page, MADV_DONTNEED);
    printf("purged_mib=%.2f\n", to_mib(size - HUGE_PAGES * page));
    show("partial");
    munmap(start, size);
    show("released");
    return 0;
}
