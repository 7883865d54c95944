/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The blocks that no root leads to, in groups of one type, class and stack. */
#ifndef TC_TOOLS_GRAPH_LOST_H
#define TC_TOOLS_GRAPH_LOST_H

#include "graph/graph.h"

struct loss {
    const struct type *type;
    const struct kind *kind; /* one of those in the group */
    size_t blocks, bytes;
    uintptr_t example;
};

struct losses {
    struct loss *groups; /* the most bytes first */
    size_t count;
    size_t blocks, bytes;
};

/* A block is lost indirectly if it would come back with another lost one. */
enum loss_way { DIRECTLY, INDIRECTLY, PERHAPS };

struct losses find_losses(const struct graph *graph, enum loss_way way);

const char *loss_in_words(const struct loss *loss);

#endif
