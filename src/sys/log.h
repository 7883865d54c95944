/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where messages go: the file that log=PATH names, or stderr. Nothing here allocates. */
#ifndef TC_SYS_LOG_H
#define TC_SYS_LOG_H

#include "sys/text.h"

/* Returns 0 or -errno. */
long tc_write_all(long descriptor, const char *bytes, size_t length);

/* Sinks for a tc_text. They take no context. */
void tc_log_sink(void *context, const char *bytes, size_t length);
void tc_stderr_sink(void *context, const char *bytes, size_t length);

/* Prints one line, headed "tcalloc: ". */
TC_PRINTF(1) void tc_log(const char *format, ...);
void tc_log_list(const char *format, va_list arguments);

/* Sends the calling thread's messages to a sink. For one thread at a time. */
void tc_log_divert(tc_sink *sink);
/* Ends that for the calling thread. A fault does so first: its report must outlive the process. */
void tc_log_end_diversion(void);

/* Keeps a copy of stderr for reports at exit, since many programs close theirs before then. */
void tc_log_keep_stderr(void);
/* For a forked child, which may be a daemon that must let go of its parent's pipe. */
void tc_log_drop_kept_stderr(void);

#endif
