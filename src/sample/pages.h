/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Opening and closing the pages of the guards' pool. A closed page faults when it is touched,
 * and reads as zero once it is opened. There are two ways to close one:
 *
 * - By its protection. Any kernel can, but each run of open pages then costs two mappings.
 * - By a marker in the page table (MADV_GUARD_INSTALL), which costs no mapping.
 *
 * Nothing here takes a lock or changes errno, and any call may fail.
 */
#ifndef TC_SAMPLE_PAGES_H
#define TC_SAMPLE_PAGES_H

#include "base/bits.h"

/* Whether markers have their effect here. */
bool tc_pages_can_be_marked(void);

/* Closed pages, or NULL. The call that succeeds decides the way for all later ones. */
char *tc_pages_reserve(size_t size, bool with_markers);

/* Reserved pages need this before they are first opened. They stay closed. */
bool tc_pages_prepare(char *start, size_t size);

bool tc_pages_open(char *start, size_t size);
/* Set `may_be_protected` if the program could have called mprotect on one of them. */
bool tc_pages_close(char *start, size_t size, bool may_be_protected);

#endif
