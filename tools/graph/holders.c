/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Drawing the dominator tree together. */
#include "graph/holders.h"

#include "common.h"
#include "graph/dominators.h"

/* Past these, a block counts with the holder above it. */
#define MOST_DEPTH 32
#define LINK_BITS 19
#define MOST_LINKS ((size_t)1 << (LINK_BITS - 1))

/* Says which holder takes the blocks of a type that are under another. */
struct link {
    const struct type *type;
    uint32_t above, holder;
};

struct tree {
    struct holder *holders;
    size_t count;
    struct link *links;
    size_t link_count;
};

static uint32_t add_holder(struct tree *tree, struct holder holder)
{
    holder.depth = tree->holders[holder.parent].depth + 1;
    *append(tree->holders, tree->count) = holder;
    return (uint32_t)tree->count - 1;
}

/*
 * A list or a tree would make a level of each link. So a block joins a holder of its own type just
 * above it, or one further up that was reached by the same step from one type to another.
 */
static uint32_t choose_holder(struct tree *tree, uint32_t above, const struct type *type)
{
    const struct holder *holders = tree->holders;
    for (uint32_t at = above; holders[at].type; at = holders[at].parent) {
        if (holders[at].type == type &&
            (at == above || holders[holders[at].parent].type == holders[above].type))
            return at;
    }
    return holders[above].depth == MOST_DEPTH
               ? above
               : add_holder(tree, (struct holder){.type = type, .parent = above});
}

static uint32_t holder_under(struct tree *tree, uint32_t above, const struct type *type)
{
    size_t at =
        ((uintptr_t)type + ((uint64_t)above << 32)) * 0x9e3779b97f4a7c15 >> (64 - LINK_BITS);
    while (tree->links[at].type && (tree->links[at].type != type || tree->links[at].above != above))
        at = (at + 1) % ((size_t)1 << LINK_BITS);
    if (tree->links[at].type)
        return tree->links[at].holder;
    if (tree->link_count == MOST_LINKS)
        return above;
    tree->link_count++;
    tree->links[at] = (struct link){type, above, choose_holder(tree, above, type)};
    return tree->links[at].holder;
}

/* Turns each block's predecessor into the number of the root that its chain starts from. */
static uint32_t *nearest_roots(struct graph *graph)
{
    uint32_t *nearest = graph->previous;
    for (uint32_t i = 0; i < graph->vertex_count; i++) {
        uint32_t block = graph->order[i];
        if (block < graph->block_count)
            nearest[block] = nearest[block] < graph->block_count
                                 ? nearest[nearest[block]]
                                 : nearest[block] - graph->block_count;
    }
    free(graph->order);
    graph->order = graph->previous = NULL;
    return nearest;
}

static struct dominators dominators_of(const struct graph *graph)
{
    uint32_t root_count = graph->vertex_count - graph->block_count;
    uint8_t *ranks = new_array(root_count, sizeof *ranks);
    for (uint32_t root = 0; root < root_count; root++)
        ranks[root] = (uint8_t)graph->roots[root].rank;
    struct dominators found = find_dominators(&(struct digraph){
        graph->vertex_count, graph->block_count, graph->scan.first_edge, graph->scan.edges, ranks});
    free(ranks);
    return found;
}

static size_t *retained_by_place(const struct graph *graph, struct dominators found)
{
    size_t *retained = new_array((size_t)graph->vertex_count + 1, sizeof *retained);
    for (uint32_t place = graph->vertex_count; place; place--) {
        if (found.vertex[place] < graph->block_count)
            retained[place] += graph->scan.blocks[found.vertex[place]].size;
        retained[found.dominator[place]] += retained[place];
    }
    return retained;
}

/* Root r has holder 2r + 1 for what it alone keeps, and the next for what it is only nearest to. */
static void place_blocks(struct tree *tree, const struct graph *graph, struct dominators found,
                         const uint32_t *nearest)
{
    size_t *retained = retained_by_place(graph, found);
    uint32_t *holder_at =
        found.dominator; /* each place's entry is replaced once it has been read */
    for (uint32_t place = 1; place <= graph->vertex_count; place++) {
        uint32_t vertex = found.vertex[place];
        uint32_t dominator = found.dominator[place];
        if (vertex >= graph->block_count) {
            holder_at[place] = 2 * (vertex - graph->block_count) + 1;
            continue;
        }
        uint32_t above = dominator ? holder_at[dominator] : 2 * nearest[vertex] + 2;
        holder_at[place] = holder_under(tree, above, type_of_block(graph, vertex));
        struct holder *holder = &tree->holders[holder_at[place]];
        if (!holder->blocks++ || retained[place] > holder->example_bytes) {
            holder->example = vertex;
            holder->example_bytes = retained[place];
        }
        holder->bytes += graph->scan.blocks[vertex].size;
    }
    free(retained);
}

static int least_retained_first(const void *a, const void *b, void *context)
{
    const struct holder *holders = context;
    uint32_t left = *(const uint32_t *)a;
    uint32_t right = *(const uint32_t *)b;
    int order = compare(holders[left].retained_bytes, holders[right].retained_bytes);
    return order ? order : compare(right, left);
}

static void sum_and_sort(struct tree *tree)
{
    struct holder *holders = tree->holders;
    uint32_t *order = new_array(tree->count, sizeof *order);
    for (uint32_t at = (uint32_t)tree->count; --at;) {
        holders[holders[at].parent].retained_blocks += holders[at].retained_blocks +=
            holders[at].blocks;
        holders[holders[at].parent].retained_bytes += holders[at].retained_bytes +=
            holders[at].bytes;
        order[at - 1] = at;
    }
    qsort_r(order, tree->count - 1, sizeof *order, least_retained_first, holders);
    for (size_t i = 0; i + 1 < tree->count; i++) {
        struct holder *holder = &holders[order[i]];
        if (holder->retained_blocks) {
            holder->next_sibling = holders[holder->parent].first_child;
            holders[holder->parent].first_child = order[i];
        }
    }
    free(order);
}

struct holder *find_holders(struct graph *graph)
{
    show_step(graph, "finding what holds each block");
    uint32_t *nearest = nearest_roots(graph);
    struct dominators found = dominators_of(graph);
    show_step(graph, "summing like blocks");
    struct tree tree = {.links = new_array((size_t)1 << LINK_BITS, sizeof *tree.links)};
    append(tree.holders, tree.count);
    for (uint32_t vertex = graph->block_count; vertex < graph->vertex_count; vertex++) {
        add_holder(&tree, (struct holder){.root = root_of_vertex(graph, vertex)});
        add_holder(&tree, (struct holder){root_of_vertex(graph, vertex), .is_shared = true});
    }
    place_blocks(&tree, graph, found, nearest);
    sum_and_sort(&tree);
    free(tree.links);
    free(found.vertex);
    free(found.dominator);
    free(nearest);
    show_progress(NULL);
    return tree.holders;
}

const char *holder_in_words(const struct graph *graph, const struct holder *holder)
{
    if (holder->root)
        return holder->is_shared ? text_of("several roots; the nearest is %s", holder->root->name)
                                 : holder->root->name;
    const struct type *type = holder->type;
    const struct block *example = &graph->scan.blocks[holder->example];
    if (holder->blocks == 1)
        return text_of("%s of %zu bytes, at 0x%zx", type->name ? type->name : "a block",
                       (size_t)example->size, example->start);
    return text_of("%zu %s, such as 0x%zx", holder->blocks,
                   type->name ? text_of("of %s", type->name)
                              : text_of("blocks of up to %zu bytes", type->class_size),
                   example->start);
}
