/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The heap profile as text, with an entry for each call stack. The figures are already scaled.
 * Nothing here takes a lock or allocates.
 */
#ifndef TC_SAMPLE_LINES_H
#define TC_SAMPLE_LINES_H

#include "sample/sites.h"
#include "sys/text.h"

/* jeprof reads both, and pprof the first. */
enum tc_profile_format { TC_FORMAT_GPERFTOOLS, TC_FORMAT_JEMALLOC };

typedef void tc_line_visitor(const struct tc_site_line *line, void *context);

/* The counts are multiples of TC_BLOCK_PARTS. `room` is large for a small stack, so it is lent. */
void tc_lines_visit(struct tc_site_line *room, tc_line_visitor *visit, void *context);

/* Adds all of a profile but its list of mappings. */
void tc_lines_print(struct tc_text *text, enum tc_profile_format format, struct tc_site_line *room);

#endif
