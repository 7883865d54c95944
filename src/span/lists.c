/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Searching the free lists. */
#include "span/lists.h"

static bool has_room(const struct tc_span *span, size_t size, size_t alignment)
{
    return size + (-(uintptr_t)span->start & (alignment - 1)) <= span->size;
}

struct tc_span *tc_lists_find(const struct tc_lists *lists, size_t size, size_t alignment)
{
    unsigned exact = tc_list_of(size);
    for (unsigned list = tc_lists_next(lists, exact); list < TC_LISTS;
         list = tc_lists_next(lists, list + 1)) {
        struct tc_span *best = NULL;
        struct tc_span *span = tc_span_of_link(lists->heads[list].next);
        for (unsigned tried = 0; span && tried < TC_CANDIDATES; tried++) {
            if (has_room(span, size, alignment) && (!best || span->size < best->size)) {
                best = span;
                if (list != exact || span->size == size)
                    break;
            }
            span = tc_span_of_link(span->link.next);
        }
        if (best)
            return best;
    }
    return NULL;
}

struct tc_span *tc_lists_descend(const struct tc_lists *lists, const struct tc_span *previous)
{
    if (previous && previous->link.next)
        return tc_span_of_link(previous->link.next);
    for (unsigned above = previous ? previous->list : TC_LISTS; above > 0;) {
        unsigned list = above - 1;
        uint64_t bits = lists->occupied[list / 64] << (63 - list % 64);
        if (bits)
            return tc_span_of_link(lists->heads[list - (63 - tc_highest_bit(bits))].next);
        above = list & ~63U;
    }
    return NULL;
}
