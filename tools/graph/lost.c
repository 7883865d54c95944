/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* --lost. */
#include "graph/lost.h"

#include "commands.h"
#include "common.h"

#define MOST_GROUPS 100
#define STACK_INDENT 19

static int like_together(const void *a, const void *b)
{
    const struct loss *left = a;
    const struct loss *right = b;
    if (left->type != right->type)
        return compare((uintptr_t)left->type, (uintptr_t)right->type);
    if (left->kind->class_size != right->kind->class_size)
        return compare(left->kind->class_size, right->kind->class_size);
    return compare(left->kind->origin, right->kind->origin);
}

static int largest_first(const void *a, const void *b)
{
    int order = compare(((const struct loss *)b)->bytes, ((const struct loss *)a)->bytes);
    return order ? order : like_together(a, b);
}

static void merge_like_groups(struct losses *losses)
{
    struct loss *groups = losses->groups;
    size_t count = 0;
    qsort(groups, losses->count, sizeof *groups, like_together);
    for (size_t i = 0; i < losses->count; i++) {
        if (count && like_together(&groups[count - 1], &groups[i]) == 0) {
            groups[count - 1].blocks += groups[i].blocks;
            groups[count - 1].bytes += groups[i].bytes;
        } else {
            groups[count++] = groups[i];
        }
    }
    losses->count = count;
    qsort(groups, count, sizeof *groups, largest_first);
}

struct losses find_losses(const struct graph *graph, enum loss_way way)
{
    const struct census *census = &graph->scan.found->census;
    struct losses losses = {.groups = new_array(census->count, sizeof *losses.groups)};
    uint32_t root = way == PERHAPS ? graph->first_doubtful : graph->first_lost;
    for (uint32_t i = root + 1; i < (way == PERHAPS ? graph->first_lost : graph->vertex_count);
         i++) {
        uint32_t number = graph->order[i];
        const struct block *block = &graph->scan.blocks[number];
        struct loss *loss = &losses.groups[block->kind];
        if (way != PERHAPS && (graph->previous[number] < graph->block_count) != (way == INDIRECTLY))
            continue;
        if (!loss->blocks)
            *loss = (struct loss){type_of_block(graph, number), &census->kinds[block->kind],
                                  .example = block->start};
        loss->blocks++;
        loss->bytes += block->size;
        losses.blocks++;
        losses.bytes += block->size;
    }
    for (size_t kind = 0; kind < census->count; kind++) {
        if (losses.groups[kind].blocks)
            losses.groups[losses.count++] = losses.groups[kind];
    }
    merge_like_groups(&losses);
    return losses;
}

const char *loss_in_words(const struct loss *loss)
{
    const char *name = loss->type->name;
    return text_of("%s%s of up to %zu bytes, %s 0x%zx", name ? name : "",
                   name ? ", in blocks" : "blocks", loss->kind->class_size,
                   loss->blocks == 1 ? "at" : "such as", loss->example);
}

static void print_losses(const struct graph *graph, struct losses losses, const char *title)
{
    printf("%15zu %11zu  %s\n", losses.bytes, losses.blocks, title);
    for (size_t i = 0; i < losses.count && i < MOST_GROUPS; i++) {
        const struct loss *loss = &losses.groups[i];
        printf("%15zu %11zu    ", loss->bytes, loss->blocks);
        print_line(loss_in_words(loss));
        print_stack(graph->target, &graph->scan.found->census.stacks[loss->kind->stack],
                    STACK_INDENT);
        losses.bytes -= loss->bytes;
        losses.blocks -= loss->blocks;
    }
    if (losses.blocks)
        printf("%15zu %11zu    (%zu smaller groups)\n", losses.bytes, losses.blocks,
               losses.count - MOST_GROUPS);
}

int show_lost(struct target *target)
{
    struct graph graph = read_graph(target, WHILE_STOPPED);
    const struct findings *found = graph.scan.found;
    struct losses direct = find_losses(&graph, DIRECTLY);
    struct losses indirect = find_losses(&graph, INDIRECTLY);
    struct losses doubtful = find_losses(&graph, PERHAPS);
    if (direct.blocks || doubtful.blocks)
        printf("%15s %11s\n", "lost bytes", "blocks");
    if (direct.blocks) {
        print_losses(&graph, direct, "directly: nothing points to them");
        print_losses(&graph, indirect, "indirectly: only lost blocks point to them");
    }
    if (doubtful.blocks)
        print_losses(&graph, doubtful, "perhaps: a pointer to the next block may be to their end");
    size_t lost = direct.blocks + indirect.blocks;
    print_name(stdout, target->name);
    printf(" has lost %zu bytes in %zu of its %u live blocks", direct.bytes + indirect.bytes, lost,
           graph.block_count);
    if (doubtful.blocks)
        printf(", and perhaps %zu more", doubtful.blocks);
    if (target->directory)
        printf("; it was stopped for %.0f ms", 1000 * graph.scan.seconds);
    putchar('\n');
    flush_or_exit();
    if (lost && found->threads_moving)
        say("%zu thread%s would not stop, and may hold some of these", found->threads_moving,
            plural(found->threads_moving));
    if (lost && found->threads_in_allocator)
        say("%zu thread%s stood inside the allocator, and may hold some of these",
            found->threads_in_allocator, plural(found->threads_in_allocator));
    return lost ? STATUS_NO : 0;
}
