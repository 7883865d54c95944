/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A span is a run of pages, described by a record outside it.
 *
 * Spans in use or free never overlap. `start`, `size` and `space` change only
 * under the lock of the span's space, or while it has none. The states from
 * BUSY on belong to whoever holds the span, who changes them without a lock.
 * Any thread may reach any record through a stale page map entry, so fields
 * that tell whether it is the right one are accessed atomically.
 */
#ifndef TC_SPAN_SPAN_H
#define TC_SPAN_SPAN_H

#include "base/urcu.h"
#include "meta/pagemap.h"
#include "meta/records.h"

enum tc_span_state {
    TC_SPAN_SPARE,  /* the record describes nothing */
    TC_SPAN_CLEAN,  /* free, and not resident unless the program has locked it */
    TC_SPAN_DIRTY,  /* free, and perhaps resident */
    TC_SPAN_BUSY,   /* on its way between two other states */
    TC_SPAN_CACHED, /* freed, and in a thread's cache or a depot */
    TC_SPAN_SLAB,
    TC_SPAN_MEDIUM, /* a live block */
    TC_SPAN_HUGE,   /* a live block in a mapping of its own */
};

/* The fast paths serve ordinary blocks alone. A guarded block is in no span. */
enum tc_block_kind { TC_ORDINARY, TC_SAMPLED, TC_DEBUG, TC_GUARDED, TC_IN_HEAP, TC_BLOCK_KINDS };

struct tc_sample {
    struct tc_site *site;
    uint64_t size : 48;
    uint64_t small_size : 16; /* of the class that it stands in for, or 0 */
};

#define TC_NO_SPACE 0xff
/* Made while a fork is under way, and not yet counted by any space; see heap/side.h. */
#define TC_SIDE_SPACE 0xfe

struct tc_span {
    union {
        struct cds_hlist_node link; /* CLEAN, DIRTY */
        struct tc_span *next;       /* CACHED, BUSY */
        struct tc_sample sample;    /* of the kind TC_SAMPLED */
        struct tc_member *member;   /* of the kind TC_IN_HEAP; see user/members.h */
    };
    char *start;
    size_t size;
    struct tc_slab *slab; /* SLAB */
    /* Written with tc_store, since span/collapse.c reads it without a lock. */
    union {
        size_t requested;      /* MEDIUM, HUGE: what the program asked for */
        uint64_t purged_pages; /* SLAB: a bit for each page that has been given back */
    };
    /* Counts the moves of `start`, all in states before CACHED, and entries into a user heap. */
    uint32_t version;
    uint16_t offset; /* at which its block starts; see span/stagger.h */
    uint8_t state;
    uint8_t space;
    uint8_t free_in;      /* 1 + the space whose free lists hold it, or 0 */
    uint8_t list;         /* which of those lists */
    bool zero;            /* known to read as zero; true of a block only as it is handed out */
    bool may_have_advice; /* of the program's; see span/advice.h */
    uint8_t bin;          /* where free may cache it; zero unless it is live and unclaimed */
    uint8_t kind;         /* MEDIUM, HUGE: an enum tc_block_kind; otherwise TC_ORDINARY */
};

_Static_assert(sizeof(struct tc_span) <= TC_CACHE_LINE, "a span record is one cache line");
_Static_assert(offsetof(struct tc_span, start) >= sizeof(struct tc_spare),
               "a spare record's links must not overwrite what is read with no lock");

TC_INLINE char *tc_span_end(const struct tc_span *span)
{
    return span->start + span->size;
}

/* The bytes before and after a staggered block. */
TC_INLINE size_t tc_span_padding(const struct tc_span *span)
{
    return tc_round_up(tc_load(&span->offset), TC_PAGE);
}

/* The medium or huge block in a span, and its usable size. */
TC_INLINE char *tc_span_block(const struct tc_span *span)
{
    return tc_load(&span->start) + tc_load(&span->offset);
}

TC_INLINE size_t tc_span_usable(const struct tc_span *span)
{
    return tc_load(&span->size) - tc_span_padding(span);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it misreads the atomic store */
TC_INLINE void tc_span_set_range(struct tc_span *span, char *start, size_t size)
{
    tc_assert(size > 0 && size % TC_PAGE == 0 && tc_is_aligned(start, TC_PAGE));
    tc_assert(span->state < TC_SPAN_CACHED);
    tc_store_release(&span->version, span->version + 1);
    tc_store_release(&span->start, start);
    tc_store_release(&span->size, size);
}

TC_INLINE enum tc_span_state tc_span_state(const struct tc_span *span)
{
    return tc_load_acquire(&span->state);
}

TC_INLINE void tc_span_set_state(struct tc_span *span, enum tc_span_state state)
{
    tc_store_release(&span->state, (uint8_t)state);
}

/* Has a spare record describe a range, as a BUSY span. */
TC_INLINE void tc_span_open(struct tc_span *span, uint8_t space, char *start, size_t size,
                            bool zero)
{
    tc_assert(span->state == TC_SPAN_SPARE && !span->free_in && span->kind == TC_ORDINARY);
    tc_span_set_range(span, start, size);
    tc_store(&span->space, space);
    tc_store(&span->offset, 0);
    span->zero = zero;
    tc_store(&span->may_have_advice, false);
    tc_span_set_state(span, TC_SPAN_BUSY);
}

/* The version rules out a verdict made of one range's start and a later range's size. */
TC_INLINE bool tc_span_holds(const struct tc_span *span, const void *p)
{
    uint32_t version = tc_load_acquire(&span->version);
    return tc_span_state(span) >= TC_SPAN_CACHED &&
           (uintptr_t)p - (uintptr_t)tc_load_acquire(&span->start) < tc_load_acquire(&span->size) &&
           tc_load(&span->version) == version;
}

/* The slab or block that an address lies in, or NULL. Takes no lock, and any address. */
TC_INLINE struct tc_span *tc_span_containing(const void *p)
{
    for (unsigned level = 0; level < TC_LEVELS; level++) {
        struct tc_span *span = tc_pagemap_get(p, level);
        if (span && tc_span_holds(span, p))
            return span;
    }
    return NULL;
}

#endif
