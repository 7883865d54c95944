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
/* NULL if there is none yet. */
const char *tc_dump_prefix(void);
/* The N from which the next file's is sought. */
size_t tc_dump_next_number(void);

/*
 * If a peak has come and gone since the last file, its profile goes to PREFIX.PID.N.peak. This
 * takes no lock and does not allocate, so a signal handler may call it.
 */
int tc_dump_write(void);

/*
 * In jemalloc's format, and with no message. The file has this very name, and the caller may have
 * it open. With NULL, it is the next file of the prefix.
 */
int tc_dump_write_for_jemalloc(const char *path);

/* Hands the text of a profile to a sink. */
int tc_dump_print(tc_sink *sink, void *context);

void tc_dump_after_fork(void);

#endif
