/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Asking the kernel which pages are in memory. Seccomp filters, systemd's usual one among them,
 * often kill a process for mincore, so /proc is preferred.
 */
#ifndef TC_SYS_PRESENCE_H
#define TC_SYS_PRESENCE_H

#include "base/compiler.h"

/* The most pages that one call asks about: fewer calls, against room on the stack. */
#define TC_PAGES_AT_ONCE 256

/* Opens the kernel's page map. A negative result will do for the calls below, too. */
long tc_presence_open(void);
void tc_presence_close(long pagemap);

/* Sets one flag for each page. Returns 0 or -errno; -ENOMEM means that a page is not mapped. */
long tc_presence_read(long pagemap, const char *first_page, size_t pages, bool present[]);

/* The bytes of a range that map the shared zeroes. Only Linux 6.7 and later can tell. */
size_t tc_presence_shared_zeroes(long pagemap, const char *start, const char *end);

#endif
