/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Memory for metadata, kept apart from every block that the program gets.
 *
 * It is never unmapped, and a record is reused only as one of the same kind. So
 * a stale pointer to a record is safe to read, and its fields tell that it is
 * stale. The first two words of a spare record belong to this module.
 *
 * A stash is guarded by its owner's lock; all else by the records lock. A fork may
 * come while that is held, so the pool is whole after each of its stores.
 */
#ifndef TC_META_RECORDS_H
#define TC_META_RECORDS_H

#include "sys/lock.h"

/*
 * Span records; slab records of one to nine cache lines; the survivors of recast slabs of one to
 * four units; and user heaps' members, and their slabs of 1, 4 and 16 pages.
 */
enum {
    TC_SPAN_RECORD,
    TC_SLAB_RECORD,
    TC_SURVIVORS_RECORD = TC_SLAB_RECORD + 9,
    TC_MEMBER_RECORD = TC_SURVIVORS_RECORD + 4,
    TC_USER_SLAB_RECORD,
    TC_RECORD_KINDS = TC_USER_SLAB_RECORD + 3,
    TC_USER_RECORD_KINDS = TC_RECORD_KINDS - TC_MEMBER_RECORD
};

/* A record of survivors has one line, and then this many for each unit of its slab. */
#define TC_SURVIVOR_LINES 16

struct tc_spare {
    struct tc_spare *next;
    struct tc_spare *next_batch;
};

/* A few spare records of one kind, so that an arena seldom needs the shared lock. */
struct tc_stash {
    struct tc_spare *first;
    size_t count;
};

/* Records move between a stash and the shared pool this many at a time. */
#define TC_RECORD_BATCH ((size_t)32)

/* Records of survivors are large, and needed seldom. User heaps have many stashes. */
TC_INLINE size_t tc_record_batch(unsigned kind)
{
    return kind < TC_SURVIVORS_RECORD ? TC_RECORD_BATCH : kind < TC_MEMBER_RECORD ? 1 : 4;
}

size_t tc_record_size(unsigned kind);

/* Zeroed memory for good, aligned to a cache line, or NULL. */
void *tc_metadata_alloc(size_t size);
/* Bytes handed out so far. Only those that have been written are resident. */
size_t tc_metadata_size(void);

typedef void tc_range_visitor(const char *start, size_t size, void *context);
/* Visits the mappings that metadata has come from, besides tc_tables. */
void tc_metadata_walk(tc_range_visitor *visit, void *context);

bool tc_stash_refill(struct tc_stash *stash, unsigned kind);
void tc_stash_spill(struct tc_stash *stash, unsigned kind);
void tc_records_lock_step(enum tc_lock_step step);

/* Makes sure that the next `count` takes succeed; at most a batch. */
TC_INLINE bool tc_stash_reserve(struct tc_stash *stash, unsigned kind, size_t count)
{
    return tc_likely(stash->count >= count) || tc_stash_refill(stash, kind);
}

TC_INLINE void *tc_stash_take(struct tc_stash *stash)
{
    struct tc_spare *record = stash->first;
    tc_assert(stash->count > 0 && record);
    stash->first = record->next;
    stash->count--;
    return record;
}

TC_INLINE void tc_stash_put(struct tc_stash *stash, unsigned kind, void *record)
{
    ((struct tc_spare *)record)->next = stash->first;
    stash->first = record;
    if (tc_unlikely(++stash->count > 4 * tc_record_batch(kind)))
        tc_stash_spill(stash, kind);
}

#endif
