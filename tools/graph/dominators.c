/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A depth-first search numbers the vertices. All else goes by those places, from the last. */
#include "graph/dominators.h"

#include "common.h"

#define LOOK_AHEAD 16
#define MOST_RANKS (UINT8_MAX + 1)

/* What is known of a place. It is read at random, so it lies together. */
struct node {
    uint32_t ancestor; /* at first the parent in the search; paths are compressed later */
    /* The earliest place from which later ones lead here. Once the node is settled, the least such
     * on its way to `ancestor`, and the place that has it. */
    uint32_t semi, best;
};

struct work {
    const struct digraph *graph;
    uint32_t count;  /* of places */
    uint32_t *place; /* of each vertex */
    uint32_t *vertex;
    struct node *nodes;
    /* In turn: the head of a list of those whose `semi` it is; the next in its own; the result. */
    uint32_t *dominator;
    uint64_t *is_deferred; /* a bit for each place whose `dominator` only has the same dominator */
    uint32_t rank_starts[MOST_RANKS];
    unsigned rank_count;
};

static uint32_t enter(struct work *work, uint32_t vertex, uint32_t parent)
{
    uint32_t place = work->count++;
    work->place[vertex] = place;
    work->vertex[place] = vertex;
    work->nodes[place] = (struct node){parent, parent, work->graph->first_edge[vertex]};
    return place;
}

/* The parents serve as the stack, and `best` holds each vertex's next edge. */
static void search_from(struct work *work, uint32_t root)
{
    const struct digraph *graph = work->graph;
    for (uint32_t at = enter(work, root, 0); at;) {
        struct node *node = &work->nodes[at];
        uint32_t end = graph->first_edge[work->vertex[at] + 1];
        uint32_t edge = node->best;
        while (edge < end && work->place[graph->edges[edge]])
            edge++;
        node->best = edge < end ? edge + 1 : 0;
        at = edge < end ? enter(work, graph->edges[edge], at) : node->ancestor;
    }
}

static uint32_t start_of_rank(const struct work *work, uint32_t place)
{
    unsigned rank = work->rank_count - 1;
    while (work->rank_starts[rank] > place)
        rank--;
    return work->rank_starts[rank];
}

/*
 * Turns the edges' ends into places. One that leads to a later place has its effect at once, so
 * only those that lead back are kept. Counts these in `best`, by their ends.
 */
static void keep_backward_edges(struct work *work)
{
    const struct digraph *graph = work->graph;
    uint32_t edge = graph->first_edge[0];
    uint32_t kept = edge;
    for (uint32_t vertex = 0; vertex < graph->vertex_count; graph->first_edge[++vertex] = kept) {
        uint32_t from = work->place[vertex];
        uint32_t least = start_of_rank(work, from);
        for (uint32_t end = graph->first_edge[vertex + 1]; edge < end; edge++) {
            uint32_t to = work->place[graph->edges[edge]];
            bool is_kept = least <= to && to < from;
            /* Without a branch, so that the cache misses overlap. */
            graph->edges[kept] = to;
            kept += is_kept;
            struct node *node = &work->nodes[to];
            node->best += is_kept;
            node->semi = from < node->semi ? from : node->semi;
        }
    }
}

/* Compresses the path from a settled place up through those after `done`, and gives its node. */
static const struct node *compress(struct node *nodes, uint32_t place, uint32_t done)
{
    /* The links are turned round on the way up, to find the way down again. */
    uint32_t below = 0;
    uint32_t at = place;
    while (nodes[at].ancestor > done) {
        uint32_t above = nodes[at].ancestor;
        nodes[at].ancestor = below;
        below = at;
        at = above;
    }
    while (below) {
        uint32_t next = nodes[below].ancestor;
        if (nodes[at].semi < nodes[below].semi)
            nodes[below] = nodes[at];
        nodes[below].ancestor = nodes[at].ancestor;
        at = below;
        below = next;
    }
    return &nodes[place];
}

/* Gives each place in this one's list its dominator, or a place that has the same. */
static void settle_list(struct work *work, uint32_t place)
{
    for (uint32_t at = work->dominator[place], next; at; at = next) {
        const struct node *node = compress(work->nodes, at, place);
        next = work->dominator[at];
        work->dominator[at] = node->semi < place ? node->best : place;
        work->is_deferred[at / 64] |= (uint64_t)(node->semi < place) << at % 64;
    }
}

/* The sources are used from the last, and so many more lie before them that they can be prefetched.
 */
static void settle(struct work *work, uint32_t place, const uint32_t *sources, uint32_t count)
{
    settle_list(work, place);
    uint32_t semi = work->nodes[place].semi;
    for (const uint32_t *source = sources + count; source-- > sources;) {
        __builtin_prefetch(&work->nodes[source[-LOOK_AHEAD]]);
        __builtin_prefetch(&work->nodes[work->nodes[source[-LOOK_AHEAD / 2]].ancestor]);
        uint32_t other = compress(work->nodes, *source, place)->semi;
        semi = other < semi ? other : semi;
    }
    work->nodes[place].semi = semi;
    work->nodes[place].best = place;
    work->dominator[place] = work->dominator[semi];
    work->dominator[semi] = place;
}

/*
 * Settles the places from `low` up to `high`. All edges turned round would double the memory, so
 * only those into these places are. Until a place is settled, `best` has the count of its sources.
 */
static void settle_share(struct work *work, uint32_t low, uint32_t high, uint32_t edge_count)
{
    const struct digraph *graph = work->graph;
    uint32_t *memory = new_array((size_t)LOOK_AHEAD + edge_count, sizeof *memory);
    uint32_t *sources = memory + LOOK_AHEAD;
    for (uint32_t place = low + 1; place < high; place++)
        work->nodes[place].best += work->nodes[place - 1].best;
    for (uint32_t vertex = 0; edge_count && vertex < graph->vertex_count; vertex++) {
        for (uint32_t edge = graph->first_edge[vertex]; edge < graph->first_edge[vertex + 1];
             edge++) {
            if (graph->edges[edge] - low < high - low)
                sources[--work->nodes[graph->edges[edge]].best] = work->place[vertex];
        }
    }
    for (uint32_t place = high, end = edge_count; place-- > low;) {
        uint32_t first = work->nodes[place].best;
        settle(work, place, sources + first, end - first);
        end = first;
    }
    free(memory);
}

static void settle_all(struct work *work)
{
    for (uint32_t high = work->count, low; high > 1; high = low) {
        uint32_t edge_count = 0;
        for (low = high; low > 1 && edge_count < work->count / 3 + 1;)
            edge_count += work->nodes[--low].best;
        settle_share(work, low, high, edge_count);
    }
    settle_list(work, 0);
    work->dominator[0] = 0;
    for (uint32_t place = 1; place < work->count; place++) {
        if (work->is_deferred[place / 64] >> place % 64 & 1)
            work->dominator[place] = work->dominator[work->dominator[place]];
    }
}

struct dominators find_dominators(const struct digraph *graph)
{
    size_t places = (size_t)graph->vertex_count + 1;
    struct work work = {graph,
                        1,
                        new_array(places, sizeof *work.place),
                        new_array(places, sizeof *work.vertex),
                        new_array(places, sizeof *work.nodes),
                        new_array(places, sizeof *work.dominator),
                        .is_deferred = new_array(places / 64 + 1, sizeof *work.is_deferred)};
    for (uint32_t root = 0; graph->first_root + root < graph->vertex_count; root++) {
        if (!root || graph->ranks[root] != graph->ranks[root - 1])
            work.rank_starts[work.rank_count++] = work.count;
        search_from(&work, graph->first_root + root);
    }
    keep_backward_edges(&work);
    settle_all(&work);
    free(work.place);
    free(work.nodes);
    free(work.is_deferred);
    return (struct dominators){work.vertex, work.dominator};
}
