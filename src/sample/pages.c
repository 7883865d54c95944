/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernel's calls for the guards' pages. */
#include "sample/pages.h"

#include "sys/kernel.h"
#include "sys/memory.h"

#include <errno.h>
#include <sys/mman.h>

/* Not in every C library's headers. */
enum { ADVICE_GUARD_INSTALL = 102, ADVICE_GUARD_REMOVE = 103, LOCK_ON_FAULT = 1 };

/* Another thread may lock the pool again between our unlocking a page and marking it. */
#define MOST_UNLOCKS 16

/* The reservation, if its pages are closed by markers. One spare page follows it. */
static char *marked_start;
static size_t marked_size;

static long advise(char *start, size_t size, int advice)
{
    return tc_syscall3(SYS_madvise, (long)start, (long)size, advice);
}

/* The call's result is not enough: an emulator may accept advice and ignore it. */
bool tc_pages_can_be_marked(void)
{
    char *page = tc_memory_map(tc_page_size);
    if (!page)
        return false;
    *(volatile char *)page = 1;
    bool works = advise(page, tc_page_size, ADVICE_GUARD_INSTALL) == 0 && !tc_memory_peek(page) &&
                 advise(page, tc_page_size, ADVICE_GUARD_REMOVE) == 0;
    tc_memory_unmap(page, tc_page_size);
    return works;
}

char *tc_pages_reserve(size_t size, bool with_markers)
{
    marked_start = NULL;
    if (!with_markers)
        return tc_memory_reserve(NULL, size);
    char *start = tc_memory_reserve(NULL, size + tc_page_size);
    if (!start)
        return NULL;
    /* A core dump would otherwise go through terabytes that were never used. */
    advise(start, size + tc_page_size, MADV_DONTDUMP);
    tc_memory_allow_huge_pages(start, size + tc_page_size, false);
    marked_start = start;
    marked_size = size;
    return start;
}

/*
 * The kernel will not mark a locked page, so it is unlocked first. After mlockall, which shows in
 * the spare page being locked too, the whole pool is then locked again. That keeps later blocks
 * out of swap, and lets the kernel merge the mappings that unlocking has split.
 */
static bool mark(char *start, size_t size)
{
    long result = advise(start, size, ADVICE_GUARD_INSTALL);
    if (result != -EINVAL)
        return result == 0;
    for (int i = 0; i < MOST_UNLOCKS && result == -EINVAL; i++) {
        tc_syscall3(SYS_munlock, (long)start, (long)size, 0);
        result = advise(start, size, ADVICE_GUARD_INSTALL);
    }
    if (advise(marked_start + marked_size, tc_page_size, ADVICE_GUARD_INSTALL) == -EINVAL)
        tc_syscall3(SYS_mlock2, (long)marked_start, (long)marked_size, LOCK_ON_FAULT);
    return result == 0;
}

/* Markers come first, so that the pages are never accessible in between. */
bool tc_pages_prepare(char *start, size_t size)
{
    if (!marked_start)
        return true;
    if (!mark(start, size) || !tc_memory_open(start, size))
        return false;
    advise(start, size, MADV_DODUMP);
    return true;
}

bool tc_pages_open(char *start, size_t size)
{
    return marked_start ? advise(start, size, ADVICE_GUARD_REMOVE) == 0
                        : tc_memory_open(start, size);
}

bool tc_pages_close(char *start, size_t size, bool may_be_protected)
{
    if (!marked_start)
        return tc_memory_reserve(start, size);
    /* A marker leaves the protection as it is, and the next block would inherit it. */
    return mark(start, size) && (!may_be_protected || tc_memory_open(start, size));
}
