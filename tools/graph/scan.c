/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Making room for the scan, running it, and checking what comes back. */
#include "graph/scan.h"

#include "common.h"
#include "graph/scanner.h"
#include "reader.h"

#include "base/bits.h"

/* So that the blocks and the roots, or their pointers, can be numbered together in 32 bits. */
#define MOST_OF_EACH ((size_t)INT32_MAX - 16)
/* A process may grow before it is read, and has shared memory that it has not touched. */
#define GROWTH_FACTOR 2
#define LEAST_BYTES (128 * TC_MIB)

/* The bytes that can hold pointers or blocks' records. */
static size_t bytes_in(const struct target *target)
{
    size_t bytes = 0;
    if (target->directory)
        return GROWTH_FACTOR * TC_KIB *
               (strtoul(status_of(target, "VmRSS"), NULL, 10) +
                strtoul(status_of(target, "VmSwap"), NULL, 10));
    for (size_t i = 0; i < target->segment_count; i++)
        bytes += target->segments[i].stored;
    return bytes;
}

static struct room room_for(const struct target *target)
{
    size_t bytes = bytes_in(target) + LEAST_BYTES;
    return (struct room){.blocks = tc_min(bytes / TC_ALIGNMENT, MOST_OF_EACH),
                         .pointers = tc_min(bytes / sizeof(uintptr_t), MOST_OF_EACH),
                         .extents = tc_min(bytes / TC_CACHE_LINE, MOST_OF_EACH)};
}

static void *carve(uintptr_t *next, size_t bytes)
{
    void *start = (void *)*next;
    *next += tc_round_up(bytes, TC_CACHE_LINE);
    return start;
}

struct scan lay_out_scan(void *memory, struct room room, size_t *size)
{
    struct scan scan = {0};
    uintptr_t next = (uintptr_t)memory;
    /* Each root has a pointer of its own, but for the last two (graph/graph.h). */
    size_t vertices = room.blocks + room.pointers + 2;
    scan.found = carve(&next, sizeof *scan.found);
    scan.blocks = carve(&next, room.blocks * sizeof *scan.blocks);
    scan.first_edge = carve(&next, (vertices + 1) * sizeof *scan.first_edge);
    scan.edges = carve(&next, vertices * sizeof *scan.edges);
    scan.root_pointers = carve(&next, room.pointers * sizeof *scan.root_pointers);
    scan.foreign_pointers = carve(&next, MOST_FOREIGN_POINTERS * sizeof *scan.foreign_pointers);
    scan.extents = carve(&next, room.extents * sizeof *scan.extents);
    *size = next - (uintptr_t)memory;
    return scan;
}

static bool is_sound(const struct scan *scan, struct room room)
{
    const struct findings *found = scan->found;
    if (found->blocks > room.blocks || found->edges > room.pointers ||
        found->root_pointers > room.pointers - found->edges || found->extents > room.extents ||
        found->foreign_pointers > MOST_FOREIGN_POINTERS || found->census.count > MOST_KINDS)
        return false;
    bool sound = scan->first_edge[found->blocks] == found->edges;
    for (size_t i = 0; i < found->blocks; i++)
        sound &= scan->first_edge[i] <= scan->first_edge[i + 1] &&
                 scan->blocks[i].kind < found->census.count;
    for (size_t i = 0; i < found->edges; i++)
        sound &= scan->edges[i] < found->blocks;
    for (size_t i = 0; i < found->root_pointers; i++)
        sound &= scan->root_pointers[i].block < found->blocks;
    for (size_t i = 0; i < found->census.count; i++)
        sound &= found->census.kinds[i].stack < MOST_STACKS;
    return sound;
}

struct scan scan_heap(struct target *target, enum scan_manner manner)
{
    struct scan_question question = {target, room_for(target), manner};
    struct job job = {scan_in_reader, &question, .prepare = prepare_scan};
    lay_out_scan(NULL, question.room, &job.size);
    struct scan scan = lay_out_scan(run_job(target, &job), question.room, &job.size);
    scan.seconds = job.seconds;
    if (scan.found->overflowed)
        fail(STATUS_FAILED,
             "%s has more than %zu blocks or %zu pointers to them, which is all that there was "
             "room for",
             target->name, question.room.blocks, question.room.pointers);
    if (!is_sound(&scan, question.room))
        fail(STATUS_FAILED, "the heap of %s is damaged, or changed while it was read",
             target->name);
    return scan;
}
