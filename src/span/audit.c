/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The spaces' invariants. */
#include "span/audit.h"

struct tally {
    struct tc_damage *damage;
    const struct tc_span *previous;
    struct {
        size_t used, dirty, clean, huge;
    } spaces[TC_MAX_ARENAS];
};

void tc_spans_walk(void (*visit)(struct tc_span *span, void *context), void *context)
{
    for (const struct tc_leaf *leaf = tc_pagemap_first_leaf(); leaf;
         leaf = tc_load_acquire(&leaf->next)) {
        for (size_t page = 0; page < TC_LEAF_PAGES; page++) {
            struct tc_span *span = tc_load(&leaf->spans[page]);
            if (span && tc_span_state(span) != TC_SPAN_SPARE &&
                tc_load(&span->space) != TC_NO_SPACE &&
                (uintptr_t)tc_load(&span->start) == (leaf->index * TC_LEAF_PAGES + page) * TC_PAGE)
                visit(span, context);
        }
    }
}

static void count_span(struct tc_span *span, void *context)
{
    struct tally *tally = context;
    struct tc_damage *damage = tally->damage;
    const struct tc_span *previous = tally->previous;
    enum tc_span_state state = tc_span_state(span);
    bool is_free = state == TC_SPAN_CLEAN || state == TC_SPAN_DIRTY;
    char *last_page = tc_span_end(span) - TC_PAGE;
    if (span->space == TC_SIDE_SPACE)
        return;
    tally->previous = span;

    tc_audit(damage, !previous || tc_span_end(previous) <= span->start, "spans overlap",
             span->start);
    tc_audit(damage, span->free_in == (is_free ? span->space + 1 : 0),
             "a span's state and list disagree", span->start);
    if (is_free) {
        tc_audit(damage, tc_pagemap_get(last_page, 0) == span,
                 "a free span's end is not registered", span->start);
        tc_audit(damage,
                 !previous || tc_span_end(previous) != span->start ||
                     previous->free_in != span->free_in || !tc_spans_merge(previous, span),
                 "free neighbours are not merged", span->start);
    }

    if (state == TC_SPAN_HUGE)
        tally->spaces[span->space].huge += span->size;
    else if (state == TC_SPAN_DIRTY)
        tally->spaces[span->space].dirty += span->size;
    else if (state == TC_SPAN_CLEAN)
        tally->spaces[span->space].clean += span->size;
    else
        tally->spaces[span->space].used += span->size;
}

static void audit_lists(struct tc_damage *damage, const struct tc_lists *lists,
                        enum tc_span_state state, size_t expected)
{
    size_t bytes = 0;
    for (unsigned list = 0; list < TC_LISTS; list++) {
        struct tc_span *span = tc_span_of_link(lists->heads[list].next);
        tc_audit(damage, (tc_lists_next(lists, list) == list) == (span != NULL),
                 "a free list and its bit disagree", lists);
        for (; span && bytes <= expected; span = tc_span_of_link(span->link.next)) {
            tc_audit(damage, span->state == state && tc_list_of(span->size) == list,
                     "a span is on the wrong list", span->start);
            bytes += span->size;
        }
    }
    tc_audit(damage, bytes == expected, "the free lists and the page map disagree", lists);
}

void tc_spaces_audit(struct tc_damage *damage)
{
    struct tally tally = {.damage = damage};
    tc_spans_walk(count_span, &tally);
    tc_for_each_space (space) {
        __auto_type found = tally.spaces[tc_space_index(space)];
        audit_lists(damage, &space->dirty_spans, TC_SPAN_DIRTY, found.dirty);
        audit_lists(damage, &space->clean_spans, TC_SPAN_CLEAN, found.clean);
        tc_audit(damage,
                 space->used == found.used && space->dirty == found.dirty &&
                     space->huge_bytes == found.huge &&
                     space->mapped == found.used + found.dirty + found.clean,
                 "a space's counters and its spans disagree", space);
    }
}
