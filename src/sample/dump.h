/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Writing the heap profile to PREFIX.PID.N.heap. Failures are errno values, and
 * of several in a row only the first gets a message. None of this changes errno.
 */
#ifndef TC_SAMPLE_DUMP_H
#define TC_SAMPLE_DUMP_H

#include "sys/text.h"

/* Fails if the directory is not writable, but then still takes the prefix if `anyway`. */
int tc_dump_set_prefix(const char *prefix, bool anyway);
bool tc_dump_has_prefix(void);

/* It takes no lock and does not allocate, so a signal handler may call it. */
int tc_dump_write(void);
/* The same, and hands over the name of the file if it was written. */
int tc_dump_write_and_name(tc_sink *take_name);

/* Into the file of this very name, which the caller may have open. It gives no message. */
int tc_dump_write_to(const char *path);

void tc_dump_after_fork(void);

#endif
