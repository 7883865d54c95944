/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The kernel's memory calls. Any of them may fail, and none changes errno.
 * Addresses and sizes are multiples of tc_page_size.
 *
 * Everything mapped here is closed to transparent huge pages, whatever the
 * system's setting, until a caller asks for them.
 */
#ifndef TC_SYS_MEMORY_H
#define TC_SYS_MEMORY_H

#include "base/bits.h"

/* The largest page size that the library runs on. */
#define TC_MAX_PAGE_SIZE (64 * TC_KIB)
/* The transparent huge page of a kernel with 4 KiB pages. Other kernels' are too large to pay. */
#define TC_HUGE_PAGE_SIZE (2 * TC_MIB)

extern TC_HIDDEN size_t tc_page_size;
/* Set once the process turns out to have huge pages turned off. */
extern TC_HIDDEN bool tc_huge_pages_refused;

/* In test builds, a function set here makes every memory call in the kernel's place. */
extern TC_HIDDEN long (*tc_memory_hook)(long number, long a, long b, long c, long d, long e);

/* Reads the page size, unless a test has already set one. */
void tc_memory_init(void);

/* Zeroed memory, or NULL. */
char *tc_memory_map(size_t size);
char *tc_memory_map_aligned(size_t size, size_t alignment);
bool tc_memory_unmap(char *start, size_t size);
/* Addresses that fault when touched, or NULL. With a `start`, they replace what was there. */
char *tc_memory_reserve(char *start, size_t size);
/* Makes reserved pages readable and writable. */
bool tc_memory_open(char *start, size_t size);
/* Resizes a range, moving it if need be. NULL leaves it as it was. */
char *tc_memory_remap(char *start, size_t size, size_t new_size);
/*
 * Moves pages of one mapping over others, and unmaps their old place. After a failure the pages
 * are where they were, but the kernel may have unmapped the range at `to`.
 */
bool tc_memory_move(char *start, size_t size, char *to);
/* Maps just this range, unless anything is mapped there. */
bool tc_memory_map_at(char *start, size_t size);
/* Undoes whatever madvise has set. False if a part of the range is not mapped. */
bool tc_memory_reset_advice(char *start, size_t size);

enum tc_purge_result { TC_PURGED, TC_PURGE_MET_LOCK, TC_PURGE_FAILED };

/* Gives the pages back, unless the program has locked one. On success they read as zero. */
enum tc_purge_result tc_memory_try_purge(char *start, size_t size);

TC_INLINE bool tc_memory_purge(char *start, size_t size)
{
    return tc_memory_try_purge(start, size) == TC_PURGED;
}

/* Faults the pages in with one call, where the kernel can. Their contents stay. */
void tc_memory_populate(char *start, size_t size);
void tc_memory_allow_huge_pages(char *start, size_t size, bool allow);
/* Opens an untouched range, aligned to huge pages and all the caller's own, to huge pages. */
void tc_memory_invite_huge_pages(char *start, size_t size);
/* Copies the small pages of a range that is open to huge pages into those, from Linux 6.1. */
void tc_memory_collapse(char *start, size_t size);
/*
 * Call it before giving a range back. The kernel would keep all of a huge page that the range
 * covers only in part, though RSS would fall.
 */
void tc_memory_split_around(char *start, size_t size);
/* Whether the aligned 32-bit word at an address is readable and not zero. It cannot fault. */
bool tc_memory_peek(const char *address);

#endif
