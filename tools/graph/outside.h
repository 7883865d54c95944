/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * In the reader: the pointers to blocks from outside the heap. The leak check's own code chooses
 * the memory to search (leak/roots.h). This adds what only another process can see.
 */
#ifndef TC_TOOLS_GRAPH_OUTSIDE_H
#define TC_TOOLS_GRAPH_OUTSIDE_H

#include "graph/index.h"
#include "graph/scanner.h"

void add_root_pointer(struct scan *scan, struct room room, struct root_pointer pointer);

/* False if memory has run out. */
bool search_outside(const struct scan_question *question, struct scan *scan, struct index *index);

#endif
