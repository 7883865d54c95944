/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Ending the process, with the reason where glibc's own aborts leave theirs for crash collectors.
 */
#ifndef TC_SYS_ABORT_H
#define TC_SYS_ABORT_H

#include "sys/text.h"

/* From the constructor, since it takes the dynamic linker's lock. */
void tc_abort_prepare(void);

/* Prints nothing. The caller holds no lock. */
TC_COLD TC_NORETURN void tc_abort(const char *format, va_list arguments);

/* Prints as tc_log does, then aborts. */
TC_COLD TC_NORETURN TC_PRINTF(1) void tc_fatal(const char *format, ...);

#endif
