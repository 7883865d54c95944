/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Large blocks start at different cache lines of their first page. If all began on a page, a loop
 * over several arrays in step would keep to one set of the CPU's cache.
 *
 * A staggered block's span has one page of padding, split between its ends, so its usable size is
 * that of any other. It keeps its offset through resizing and in a thread's cache, until its span
 * is free.
 */
#ifndef TC_SPAN_STAGGER_H
#define TC_SPAN_STAGGER_H

#include "span/space.h"

/* The offset for a span that starts here. It is never zero, which means no padding. */
TC_INLINE size_t tc_stagger_at(const char *start)
{
    return (1 + tc_scramble((uintptr_t)start) % (TC_PAGE / TC_CACHE_LINE - 1)) * TC_CACHE_LINE;
}

TC_INLINE size_t *tc_padding_for(const struct tc_span *span)
{
    struct tc_space *space = &tc_spaces[span->space];
    return tc_span_state(span) == TC_SPAN_HUGE ? &space->huge_padding : &space->padding;
}

TC_INLINE void tc_stagger_count(const struct tc_span *span)
{
    if (span->offset)
        tc_atomic_add(tc_padding_for(span), TC_PAGE);
}

/* For any span that is being freed or remapped. The offset stays, to name a second free. */
TC_INLINE void tc_stagger_uncount(const struct tc_span *span)
{
    if (span->offset)
        tc_atomic_sub(tc_padding_for(span), TC_PAGE);
}

/* For a span that has just been allocated. */
TC_INLINE void tc_stagger(struct tc_span *span)
{
    tc_store(&span->offset, (uint16_t)tc_stagger_at(span->start));
    tc_stagger_count(span);
}

#endif
