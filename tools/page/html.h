/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The parts of a page. It is one file with no script, and its policy lets it load nothing, so a
 * name that slipped through as markup could do nothing either.
 */
#ifndef TC_TOOLS_PAGE_HTML_H
#define TC_TOOLS_PAGE_HTML_H

#include "graph/graph.h"
#include "profile/profile.h"

/* page/style.css, as the build embeds it. */
extern const char PAGE_STYLE[];

void begin_page(FILE *page, const char *title, const char *subtitle);
void end_page(FILE *page);

/* Fit for an element or a quoted attribute. Control characters are escaped as on a terminal. */
void put_text(FILE *page, const char *text);

/* Such as "1.5 MiB". */
const char *size_in_words(double bytes);

/* One figure of those at the top. */
void put_total(FILE *page, const char *figure, const char *label);

/* The start of a row: a bar for a share, its bytes and its blocks. The caller adds the words. */
void put_figures(FILE *page, double bytes, double all_bytes, double blocks);
/* The heading of such rows. */
void put_columns(FILE *page, const char *bytes, const char *words);

/* Each of these is a whole section. */
void put_map(FILE *page, const struct graph *graph);
void put_flame_graph(FILE *page, struct profile *profile);
void put_top_stacks(FILE *page, struct profile *profile);

#endif
