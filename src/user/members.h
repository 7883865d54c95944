/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A member ties a block of the main heap to a user heap: one of its slabs, or a block of the
 * program's that is large, sampled, guarded or from debug mode. Once it has left, the block is
 * freed like any other of its kind.
 *
 * A word outside the block, its slot, points to the member. Debug and guarded blocks have one in
 * their records. Any other is a span, which has no word to spare: so it takes the kind TC_IN_HEAP,
 * which also keeps it off the fast paths, and the member holds its true kind and its sample.
 *
 * The list can be followed forwards after each store. The functions need the heap's lock.
 */
#ifndef TC_USER_MEMBERS_H
#define TC_USER_MEMBERS_H

#include "user/heaps.h"

struct tc_member {
    struct tc_member *next, **back;
    struct tc_user_heap *heap; /* NULL in a spare */
    char *start;
    struct tc_member **slot;
    struct tc_sample sample;
    uint8_t kind;
    uint8_t record_kind;
};

_Static_assert(sizeof(struct tc_member) <= TC_CACHE_LINE, "a member's record is one cache line");

TC_INLINE bool tc_member_is_slab(const struct tc_member *member)
{
    return tc_load(&member->record_kind) != TC_MEMBER_RECORD;
}

/* The span that holds its slot, or NULL. */
TC_INLINE struct tc_span *tc_member_span(const struct tc_member *member)
{
    _Static_assert(offsetof(struct tc_span, member) == 0, "the slot is a span's first word");
    return member->kind <= TC_SAMPLED ? (struct tc_span *)member->slot : NULL;
}

/* If the span has just been freed, its next holder may be writing to the word. */
__attribute__((no_sanitize("thread"))) static inline struct tc_member *
tc_span_first_word(const struct tc_span *span)
{
    return *(struct tc_member *const volatile *)&span->member;
}

/* Takes no lock. Unless the caller holds a block in the span, the answer may be stale. */
TC_INLINE struct tc_member *tc_span_member(const struct tc_span *span)
{
    /* A span that left a heap and joined one meanwhile has another version. */
    uint32_t version = tc_load_acquire(&span->version);
    if (tc_likely(tc_load_acquire(&span->kind) != TC_IN_HEAP))
        return NULL;
    struct tc_member *member = tc_span_first_word(span);
    tc_loads_are_done();
    bool same = tc_load_acquire(&span->kind) == TC_IN_HEAP && tc_load(&span->version) == version;
    return same ? member : NULL;
}

/* `member` is a record of its `record_kind`, and `kind` is the block's. */
void tc_member_join(struct tc_user_heap *heap, struct tc_member *member, char *start,
                    enum tc_block_kind kind, struct tc_member **slot);

/* Restores the block. The record is then the caller's, to use again or to give back. */
void tc_member_leave(struct tc_member *member);

/* False only in a forked child, for one that was joining or leaving. */
bool tc_member_is_tied(const struct tc_member *member);

#endif
