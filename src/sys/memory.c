/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernel's memory calls. */
#include "sys/memory.h"

#include "base/atomic.h"
#include "base/shown.h"
#include "sys/futex.h"
#include "sys/subject.h"

#include <sys/auxv.h>
#include <sys/mman.h>

/* Not in every C library's headers. */
enum {
    ADVICE_KEEP_ON_FORK = 19,
    ADVICE_COLD = 20,
    ADVICE_POPULATE_WRITE = 23,
    ADVICE_COLLAPSE = 25,
    ADVICE_GUARD_REMOVE = 103,
    MAP_AT_FREE_ADDRESS = 0x100000 /* MAP_FIXED_NOREPLACE */
};

size_t tc_page_size;
TC_SHOW(tc_page_size);
const struct tc_subject *tc_subject;
bool tc_huge_pages_refused;
static bool huge_pages_were_allowed;
long (*tc_memory_hook)(long number, long a, long b, long c, long d, long e);

static long call(long number, char *start, size_t size, long c, long d, long e)
{
    tc_assert(tc_is_aligned(start, tc_page_size) && size % tc_page_size == 0);
    if (TC_TESTING && tc_memory_hook)
        return tc_memory_hook(number, (long)start, (long)size, c, d, e);
    return tc_syscall(number, (long)start, (long)size, c, d, e, 0);
}

static char *address_or_null(long result)
{
    return result < 0 ? NULL : (char *)result; /* NOLINT(performance-no-int-to-ptr) */
}

static bool advise(char *start, size_t size, int advice)
{
    return call(SYS_madvise, start, size, advice, 0, 0) == 0;
}

void tc_memory_init(void)
{
    if (!tc_page_size)
        tc_page_size = getauxval(AT_PAGESZ);
}

char *tc_memory_map(size_t size)
{
    char *start = address_or_null(
        call(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1));
    if (start)
        tc_memory_allow_huge_pages(start, size, false);
    return start;
}

bool tc_memory_unmap(char *start, size_t size)
{
    return call(SYS_munmap, start, size, 0, 0, 0) == 0;
}

char *tc_memory_reserve(char *start, size_t size)
{
    long flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (start ? MAP_FIXED : 0);
    return address_or_null(call(SYS_mmap, start, size, PROT_NONE, flags, -1));
}

bool tc_memory_open(char *start, size_t size)
{
    return call(SYS_mprotect, start, size, PROT_READ | PROT_WRITE, 0, 0) == 0;
}

char *tc_memory_remap(char *start, size_t size, size_t new_size)
{
    return address_or_null(call(SYS_mremap, start, size, (long)new_size, MREMAP_MAYMOVE, 0));
}

bool tc_memory_move(char *start, size_t size, char *to)
{
    return call(SYS_mremap, start, size, (long)size, MREMAP_MAYMOVE | MREMAP_FIXED, (long)to) >= 0;
}

/* Kernels before 4.17 take the address only as a hint. */
bool tc_memory_map_at(char *start, size_t size)
{
    long flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_AT_FREE_ADDRESS;
    char *got = address_or_null(call(SYS_mmap, start, size, PROT_READ | PROT_WRITE, flags, -1));
    if (got == start)
        tc_memory_allow_huge_pages(start, size, false);
    else if (got)
        tc_memory_unmap(got, size);
    return got == start;
}

bool tc_memory_reset_advice(char *start, size_t size)
{
    static const uint8_t DEFAULTS[] = {ADVICE_KEEP_ON_FORK, MADV_DODUMP,      MADV_NORMAL,
                                       MADV_NOHUGEPAGE,     MADV_UNMERGEABLE, ADVICE_GUARD_REMOVE};
    if (call(SYS_madvise, start, size, MADV_DOFORK, 0, 0) == -ENOMEM)
        return false;
    for (size_t i = 0; i < TC_COUNT_OF(DEFAULTS); i++)
        advise(start, size, DEFAULTS[i]);
    return true;
}

enum tc_purge_result tc_memory_try_purge(char *start, size_t size)
{
    long result = call(SYS_madvise, start, size, MADV_DONTNEED, 0, 0);
    return result == 0 ? TC_PURGED : result == -EINVAL ? TC_PURGE_MET_LOCK : TC_PURGE_FAILED;
}

void tc_memory_populate(char *start, size_t size)
{
    advise(start, size, ADVICE_POPULATE_WRITE);
}

void tc_memory_allow_huge_pages(char *start, size_t size, bool allow)
{
    if (allow && !tc_load(&huge_pages_were_allowed))
        tc_store(&huge_pages_were_allowed, true);
    advise(start, size, allow ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

/*
 * PR_SET_THP_DISABLE can come at any time, and a seccomp filter may forbid asking by prctl. But
 * then the kernel refuses to collapse even less than a huge page, which otherwise does nothing.
 * The empty range tells whether it knows that advice at all.
 */
static bool huge_pages_are_refused(char *start)
{
    return call(SYS_madvise, start, tc_page_size, ADVICE_COLLAPSE, 0, 0) == -EINVAL &&
           advise(start, 0, ADVICE_COLLAPSE);
}

void tc_memory_invite_huge_pages(char *start, size_t size)
{
    /* An empty page table left by earlier use would rule out a huge page; this drops it. */
    tc_memory_purge(start, size);
    tc_memory_allow_huge_pages(start, size, true);
    if (!huge_pages_are_refused(start))
        return;
    /* It also refuses in a mapping that has never had a page. */
    tc_memory_populate(start, tc_page_size);
    tc_store(&tc_huge_pages_refused, huge_pages_are_refused(start));
}

void tc_memory_collapse(char *start, size_t size)
{
    advise(start, size, ADVICE_COLLAPSE);
}

/* Told that one of its small pages is cold, the kernel splits a huge page. */
void tc_memory_split_around(char *start, size_t size)
{
    char *end = start + size;
    if (!tc_load(&huge_pages_were_allowed))
        return;
    bool cuts_first = !tc_is_aligned(start, TC_HUGE_PAGE_SIZE);
    if (cuts_first)
        advise(start, tc_page_size, ADVICE_COLD);
    if (!tc_is_aligned(end, TC_HUGE_PAGE_SIZE) &&
        (!cuts_first || tc_align_down(end, TC_HUGE_PAGE_SIZE) > start))
        advise(end - tc_page_size, tc_page_size, ADVICE_COLD);
}

/*
 * The word may be in a block that the program has protected, or that another
 * thread is unmapping. Seccomp filters that refuse mincore allow futex.
 */
bool tc_memory_peek(const char *address)
{
    /* A copy comes in as it is touched, which the kernel would not do. */
    return tc_subject ? *(const uint32_t *)address != 0 : tc_futex_is_nonzero(address);
}

char *tc_memory_map_aligned(size_t size, size_t alignment)
{
    size_t extra = tc_excess(alignment, tc_page_size);
    char *mapping = tc_memory_map(size + extra);
    if (!mapping)
        return NULL;
    /* An end that cannot be unmapped is never touched, so it costs only addresses. */
    char *start = tc_align_up(mapping, alignment);
    size_t before = (size_t)(start - mapping);
    if (before)
        tc_memory_unmap(mapping, before);
    if (extra > before)
        tc_memory_unmap(start + size, extra - before);
    return start;
}
