/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The statistics in print. The callers hold no lock. */
#ifndef TC_STATS_FIGURES_H
#define TC_STATS_FIGURES_H

#include "stats/formats.h"

void tc_figures_gather(struct tc_figures *figures);

/* Reads them, prints them and flushes the text. */
void tc_figures_print(struct tc_text *text, enum tcalloc_format format);

/* What stats=1 prints at exit, in the format that the options name. */
void tc_figures_at_exit(struct tc_text *text);

struct tc_stream {
    FILE *file;
    bool failed;
};

/* A sink whose context is a tc_stream. */
void tc_stream_sink(void *context, const char *bytes, size_t length);

#endif
