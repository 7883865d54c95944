/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Adding the roots to the scan, and following the pointers from them. */
#include "graph/graph.h"

#include "common.h"

#include <string.h>

#define UNREACHED UINT32_MAX
#define LEAST_WITH_PROGRESS 1000000

void show_step(const struct graph *graph, const char *text)
{
    if (graph->block_count >= LEAST_WITH_PROGRESS)
        show_progress(text);
}

static void add_root_edges(struct graph *graph, uint32_t vertex)
{
    const struct root *root = root_of_vertex(graph, vertex);
    struct scan *scan = &graph->scan;
    uint32_t next = scan->first_edge[vertex];
    for (size_t i = root->first; i < root->first + root->count; i++)
        scan->edges[next++] = scan->root_pointers[i].block;
    scan->first_edge[vertex + 1] = next;
}

/* Breadth first, from the vertices in `order` between two places. Returns where that then ends. */
static uint32_t spread(struct graph *graph, uint32_t from, uint32_t end)
{
    const struct scan *scan = &graph->scan;
    for (; from < end; from++) {
        uint32_t vertex = graph->order[from];
        for (uint32_t edge = scan->first_edge[vertex]; edge < scan->first_edge[vertex + 1];
             edge++) {
            uint32_t block = scan->edges[edge];
            if (graph->previous[block] == UNREACHED) {
                graph->previous[block] = vertex;
                graph->order[end++] = block;
            }
        }
    }
    return end;
}

/* For each block, whether none, one or more pointers lead to it. Stacks repeat many, so not theirs.
 */
static uint8_t *count_pointers(const struct graph *graph)
{
    const struct scan *scan = &graph->scan;
    uint8_t *counts = new_array(graph->block_count, sizeof *counts);
    for (uint32_t vertex = 0; vertex < graph->vertex_count - 2; vertex++) {
        if (vertex < graph->block_count ? graph->previous[vertex] == UNREACHED
                                        : root_of_vertex(graph, vertex)->rank == RANK_THREAD)
            continue;
        for (uint32_t edge = scan->first_edge[vertex]; edge < scan->first_edge[vertex + 1]; edge++)
            counts[scan->edges[edge]] += counts[scan->edges[edge]] < 2;
    }
    return counts;
}

/*
 * A program may keep only a pointer to the end of a block, as PHP does, and the scan has given that
 * to the next block. So a block may be held if the next one has a pointer to spare: a second one,
 * or one that the block after that can spare in turn.
 */
static void add_doubtful_edges(struct graph *graph, uint32_t vertex)
{
    struct scan *scan = &graph->scan;
    uint32_t next = scan->first_edge[vertex];
    uint8_t *counts = graph->first_doubtful < vertex ? count_pointers(graph) : NULL;
    uintptr_t spare_at = 0;
    for (uint32_t block = graph->block_count; counts && block--;) {
        bool is_given_one = scan->blocks[block].start + scan->blocks[block].size == spare_at;
        bool is_reached = graph->previous[block] != UNREACHED;
        if (is_given_one && !is_reached)
            scan->edges[next++] = block;
        spare_at = is_reached && counts[block] + is_given_one > 1 ? scan->blocks[block].start : 0;
    }
    scan->first_edge[vertex + 1] = next;
    free(counts);
}

/* Keeps those of the leaders that no earlier one leads to. Leaves all else as it found it. */
static uint32_t keep_unreached(struct graph *graph, uint32_t *leaders, uint32_t count)
{
    uint32_t kept = 0;
    uint32_t end = graph->first_lost;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t block = leaders[i];
        if (graph->previous[block] != UNREACHED)
            continue;
        leaders[kept++] = graph->previous[block] = graph->order[end] = block;
        end = spread(graph, end, end + 1);
    }
    while (end > graph->first_lost)
        graph->previous[graph->order[--end]] = UNREACHED;
    return kept;
}

/*
 * A block is lost directly if no other lost one points to it, and so is one block of each cycle
 * that nothing points into. One pass leaves leaders that only later ones can lead to; a second
 * pass, backwards, drops those.
 */
static void add_lost_edges(struct graph *graph)
{
    uint32_t vertex = graph->vertex_count - 1;
    uint32_t *leaders = graph->scan.edges + graph->scan.first_edge[vertex];
    uint32_t count = 0;
    for (uint32_t block = graph->block_count; block--;) {
        if (graph->previous[block] == UNREACHED)
            leaders[count++] = block;
    }
    count = keep_unreached(graph, leaders, count);
    for (uint32_t i = 0; i < count / 2; i++) {
        uint32_t other = leaders[count - 1 - i];
        leaders[count - 1 - i] = leaders[i];
        leaders[i] = other;
    }
    graph->scan.first_edge[vertex + 1] =
        graph->scan.first_edge[vertex] + keep_unreached(graph, leaders, count);
}

static void follow_pointers(struct graph *graph)
{
    graph->previous = new_array(graph->block_count, sizeof *graph->previous);
    graph->order = new_array(graph->vertex_count, sizeof *graph->order);
    memset(graph->previous, 0xff, graph->block_count * sizeof *graph->previous);
    uint32_t end = 0;
    uint32_t vertex = graph->block_count;
    for (enum rank rank = 0; rank < RANK_DOUBTFUL; rank++) {
        uint32_t from = end;
        for (; root_of_vertex(graph, vertex)->rank == rank; vertex++) {
            add_root_edges(graph, vertex);
            graph->order[end++] = vertex;
        }
        end = spread(graph, from, end);
    }
    graph->first_doubtful = end;
    add_doubtful_edges(graph, vertex);
    graph->order[end] = vertex++;
    end = graph->first_lost = spread(graph, end, end + 1);
    add_lost_edges(graph);
    graph->order[end] = vertex;
    spread(graph, end, end + 1);
}

struct graph read_graph(struct target *target, enum scan_manner manner)
{
    struct graph graph = {target, .scan = scan_heap(target, manner)};
    struct findings *found = graph.scan.found;
    size_t root_count;
    graph.block_count = (uint32_t)found->blocks;
    show_step(&graph, "naming the roots and the types");
    graph.types = types_in(target, &found->census);
    graph.roots = manner == WHILE_STOPPED ? plain_roots(&graph.scan, &root_count)
                                          : named_roots(target, &graph.scan, &root_count);
    graph.roots[root_count++] = (struct root){
        "no root, unless a pointer to the next block is to their end", .rank = RANK_DOUBTFUL};
    graph.roots[root_count] =
        (struct root){found->threads_moving ? "no root: lost, or moved while the process was read"
                                            : "no root: lost",
                      .rank = RANK_LOST};
    graph.vertex_count = graph.block_count + (uint32_t)root_count + 1;
    show_step(&graph, "following the pointers");
    follow_pointers(&graph);
    show_progress(NULL);
    return graph;
}
