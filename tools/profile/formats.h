/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What --format can make of a named profile, on stdout. Each may reorder the samples. */
#ifndef TC_TOOLS_PROFILE_FORMATS_H
#define TC_TOOLS_PROFILE_FORMATS_H

#include "profile/profile.h"

void print_top(struct profile *profile);
void print_collapsed(struct profile *profile);
void print_pprof(struct profile *profile);
void print_html(struct profile *profile);

/* The most live bytes first, or in a difference the largest change. */
void sort_by_bytes(struct profile *profile);

/* The function, with its file and line, or else its module. */
const char *frame_in_words(const struct frame *frame);

#endif
