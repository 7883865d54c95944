/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Linked with the command's own code. On random graphs, it compares the dominators with their
 * definition: what can no longer be reached when a vertex is taken away.
 */
#include "graph/dominators.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 40, ROOTS = 4, GRAPHS = 4000 };

static bool has_edge[MOST][MOST];
static uint8_t ranks[ROOTS];
static uint32_t count;

static uint32_t below(uint32_t bound)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005 + 1442695040888963407;
    return (uint32_t)(state >> 33) % bound;
}

/* Each block has an edge from a later vertex, so all can be reached. Long chains are likely. */
static void draw_graph(void)
{
    count = ROOTS + 1 + below(MOST - ROOTS);
    memset(has_edge, 0, sizeof has_edge);
    for (uint32_t block = 0; block < count - ROOTS; block++)
        has_edge[block + 1 + (below(3) ? 0 : below(count - block - 1))][block] = true;
    for (uint32_t more = below(2) ? below(count) : below(6 * count); more--;)
        has_edge[below(count)][below(count - ROOTS)] = true;
    for (uint32_t root = 1; root < ROOTS; root++)
        ranks[root] = (uint8_t)(ranks[root - 1] + !below(3));
}

/* Marks what the roots of one rank reach without a vertex. */
static void reach(uint8_t rank, uint32_t without, bool reached[MOST])
{
    for (uint32_t vertex = 0; vertex < count; vertex++)
        reached[vertex] =
            vertex >= count - ROOTS && ranks[vertex - (count - ROOTS)] == rank && vertex != without;
    for (bool more = true; more;) {
        more = false;
        for (uint32_t edge = 0; edge < count * count; edge++) {
            uint32_t to = edge % count;
            if (has_edge[edge / count][to] && reached[edge / count] && !reached[to] &&
                to != without)
                more = reached[to] = true;
        }
    }
}

static struct dominators run(void)
{
    static uint32_t first_edge[MOST + 1];
    static uint32_t edges[MOST * MOST];
    uint32_t used = 0;
    for (uint32_t from = 0; from < count; first_edge[++from] = used) {
        for (uint32_t turn = 0, start = below(count); turn < count; turn++) {
            if (has_edge[from][(start + turn) % count])
                edges[used++] = (start + turn) % count;
        }
    }
    return find_dominators(&(struct digraph){count, count - ROOTS, first_edge, edges, ranks});
}

static bool is_above(struct dominators found, uint32_t vertex, uint32_t place)
{
    while (place && found.vertex[place] != vertex)
        place = found.dominator[place];
    return place;
}

/* A block is judged among the roots of the first rank that reaches it. */
static bool is_right(struct dominators found)
{
    bool judged[MOST] = {false};
    for (uint8_t rank = 0; rank <= ranks[ROOTS - 1]; rank++) {
        bool with[MOST];
        bool without[MOST];
        reach(rank, MOST, with);
        for (uint32_t vertex = 0; vertex < count; vertex++) {
            reach(rank, vertex, without);
            for (uint32_t place = 1; place <= count; place++) {
                uint32_t other = found.vertex[place];
                if (with[other] && !judged[other] &&
                    is_above(found, vertex, place) == without[other])
                    return false;
            }
        }
        for (uint32_t vertex = 0; vertex < count; vertex++)
            judged[vertex] |= with[vertex];
    }
    return true;
}

int main(void)
{
    for (int graph = 0; graph < GRAPHS; graph++) {
        draw_graph();
        struct dominators found = run();
        if (!is_right(found)) {
            printf("graph %d has other dominators\n", graph);
            return 1;
        }
        free(found.vertex);
        free(found.dominator);
    }
    return 0;
}
