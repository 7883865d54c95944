/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The heap profile as text, with an entry for each call stack. The figures are already scaled.
 * Nothing here takes a lock or allocates.
 */
#ifndef TC_SAMPLE_LINES_H
#define TC_SAMPLE_LINES_H

#include "sample/sites.h"
#include "sys/text.h"

#define TC_PROFILE_VERSION 2
#define TC_PROFILE_MAPPINGS "MAPPED_LIBRARIES:"
/* The addresses that stand for a stack that is unknown, and for all that are no longer kept. */
#define TC_NO_STACK 1
#define TC_OTHER_STACKS 0xdead0000000000 /* above all code, or the tools would give it a name */

/* jeprof reads both, and pprof the first. */
enum tc_profile_format { TC_FORMAT_GPERFTOOLS, TC_FORMAT_JEMALLOC };

typedef void tc_line_visitor(const struct tc_site_line *line, void *context);

/* The counts are multiples of TC_BLOCK_PARTS. `room` is large for a small stack, so it is lent. */
void tc_lines_visit(enum tc_moment moment, struct tc_site_line *room, tc_line_visitor *visit,
                    void *context);

/* Adds all of a profile but its list of mappings, and the build IDs that come before that. */
void tc_lines_print(struct tc_text *text, enum tc_profile_format format, enum tc_moment moment,
                    struct tc_site_line *room);

/* Adds the line for the file that is mapped from this address on, if it has a build ID. */
void tc_lines_print_build_id(struct tc_text *text, uintptr_t start, const struct tc_build_id *id);

#endif
