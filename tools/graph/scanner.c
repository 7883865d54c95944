/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Listing the blocks, and the pointers in them. */
#include "graph/scanner.h"

#include "graph/index.h"
#include "graph/outside.h"
#include "image.h"
#include "reader.h"

#include "arena/slab.h"
#include "block/find.h"
#include "debug/ledger.h"
#include "span/audit.h"
#include "stats/figures.h"
#include "sys/maps.h"
#include "sys/memory.h"

#include <unistd.h>

struct scanner {
    const struct scan_question *question;
    struct scan scan;
    struct index index;
    uintptr_t end_of_last; /* of the blocks that have been listed */
    uint32_t source, last_target;
    size_t bytes_done; /* each block counts twice: as it is listed, and as it is searched */
};

static void advance(struct scanner *scanner, size_t bytes)
{
    scanner->bytes_done += bytes;
    note_progress(scanner->bytes_done / 2, scanner->scan.found->figures.summary.stats.live);
}

static void list_block(struct tc_block *block, void *context)
{
    struct scanner *scanner = context;
    struct scan *scan = &scanner->scan;
    struct findings *found = scan->found;
    /* In a process that runs on, a span can take the place of one that has been visited. */
    if (block->state != TC_BLOCK_LIVE || (uintptr_t)block->start < scanner->end_of_last)
        return;
    if (found->blocks == scanner->question->room.blocks) {
        found->overflowed = true;
        return;
    }
    if (block->kind == TC_DEBUG && (bool)tc_status_of(block).expected)
        add_root_pointer(scan, scanner->question->room,
                         (struct root_pointer){0, (uint32_t)found->blocks, EXPECTED_LEAK});
    size_t kind = census_add(&found->census, scanner->question->target, block, true);
    scan->blocks[found->blocks] = (struct block){(uintptr_t)block->start, block->size, kind};
    scanner->end_of_last = (uintptr_t)block->start + tc_max(block->size, 1);
    if (!index_add(&scanner->index, (uint32_t)found->blocks++))
        _exit(READ_NO_MEMORY);
    advance(scanner, block->size);
}

static void list_extent(struct tc_span *span, void *context)
{
    struct scanner *scanner = context;
    struct findings *found = scanner->scan.found;
    size_t released = span->state == TC_SPAN_CLEAN  ? span->size
                      : span->state == TC_SPAN_SLAB ? tc_bytes_of_pages(span->purged_pages)
                                                    : 0;
    if (found->extents < scanner->question->room.extents)
        scanner->scan.extents[found->extents++] =
            (struct extent){(uintptr_t)span->start, span->size, released};
}

static void search_bytes(void *context, const char *start, const char *bytes, size_t size)
{
    struct scanner *scanner = context;
    struct findings *found = scanner->scan.found;
    size_t room = scanner->question->room.pointers - found->root_pointers;
    static struct query queries[TC_MAX_PAGE_SIZE / sizeof(uintptr_t)];
    size_t count = 0;
    for_each_word (word, start, bytes, size) {
        if (index_covers(&scanner->index, *word))
            queries[count++] = index_ask(&scanner->index, *word);
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t target = index_answer(&scanner->index, &queries[i]);
        if (target == NO_BLOCK || target == scanner->source || target == scanner->last_target)
            continue;
        scanner->last_target = target;
        if (found->edges < room)
            scanner->scan.edges[found->edges++] = target;
        else
            found->overflowed = true;
    }
    advance(scanner, size);
}

void scan_in_reader(void *result, const void *argument)
{
    const struct scan_question *question = argument;
    size_t size;
    struct scanner scanner = {question, .scan = lay_out_scan(result, question->room, &size)};
    struct scan *scan = &scanner.scan;
    scanner.index.blocks = scan->blocks;
    tc_figures_gather(&scan->found->figures);
    tc_spans_walk(list_extent, &scanner);
    tc_blocks_walk(TC_EVERY_KIND, list_block, &scanner);
    if (!search_outside(question, scan, &scanner.index))
        _exit(READ_NO_MEMORY);
    for (; scanner.source < scan->found->blocks; scanner.source++) {
        const struct block *block = &scan->blocks[scanner.source];
        const char *start = (const char *)block->start;
        scanner.last_target = NO_BLOCK;
        tc_bytes_visit(start, start + block->size, search_bytes, &scanner);
        scan->first_edge[scanner.source + 1] = (uint32_t)scan->found->edges;
    }
}
