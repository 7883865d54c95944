/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A space is a set of mapped address ranges, cut into spans, from which one or
 * more arenas take their pages.
 *
 *   mapped = used + dirty + the clean spans
 *
 * Free neighbours of one space are merged whenever tc_spans_merge allows. A free span is
 * registered in the page map at its first and last page, any other as a range.
 * All zeroes is an empty space.
 *
 * The lock guards all but the fields from `usage` on. No system call is made under it,
 * except to map more metadata. Other threads read the counters as hints.
 */
#ifndef TC_SPAN_SPACE_H
#define TC_SPAN_SPACE_H

#include "base/tuning.h"
#include "span/lists.h"
#include "span/usage.h"

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps readers off a busy line */
struct tc_space {
    struct tc_lock lock;
    size_t used;
    size_t dirty;
    size_t dirty_low; /* the least that `dirty` has been in this period */
    size_t review_at; /* past this much dirty memory, it asks for a review */
    struct tc_stash records;
    struct tc_lists dirty_spans;
    struct tc_lists clean_spans;
    size_t mapped;
    size_t most_mapped;
    size_t clean_kept; /* clean bytes that the last unmapping had to leave, and are still there */
    size_t huge_bytes;
    size_t huge_blocks;
    struct tc_usage usage;
    size_t grown;                 /* all that it has asked of the kernel itself */
    size_t padding, huge_padding; /* of staggered blocks, added up for the statistics */
    size_t owed;         /* dirty bytes that went unused for a period, and are yet to be purged */
    char *open_region;   /* the last that was taken whole for a huge page; its rest is dirty */
    bool opening_region; /* a thread has taken one, and has yet to free the rest of it */
    uint32_t shedding;   /* threads that are giving one of its free spans back to the kernel */
    uint64_t active_ms TC_LINE_ALIGNED; /* when a thread of its arenas last looked at the clock */
} TC_LINE_ALIGNED;

extern TC_HIDDEN struct tc_space tc_spaces[TC_MAX_ARENAS];
/* Spaces from this one up have never been used. It only grows. */
extern TC_HIDDEN size_t tc_spaces_in_use;

#define tc_for_each_space(space)                \
    for (struct tc_space * (space) = tc_spaces; \
         (space) < tc_spaces + tc_load_acquire(&tc_spaces_in_use); (space)++)

TC_INLINE uint8_t tc_space_index(const struct tc_space *space)
{
    return (uint8_t)(space - tc_spaces);
}

/* Whether no thread of the space's arenas has run since the clock last moved. */
TC_INLINE bool tc_space_is_idle(const struct tc_space *space, uint64_t now_ms)
{
    return tc_load(&space->active_ms) < now_ms;
}

TC_INLINE size_t tc_space_clean(const struct tc_space *space)
{
    return tc_excess(tc_load(&space->mapped), tc_load(&space->used) + tc_load(&space->dirty));
}

/* Has every space look at any sample in a range whose contents are about to go. */
TC_INLINE void tc_usages_before_loss(const char *start, size_t size)
{
    tc_for_each_space (space)
        tc_usage_before_loss(&space->usage, start, size);
}

TC_INLINE void tc_space_lock(struct tc_space *space)
{
    tc_lock_acquire(&space->lock, TC_RANK_SPACE);
}

TC_INLINE void tc_space_unlock(struct tc_space *space)
{
    tc_lock_release(&space->lock, TC_RANK_SPACE);
}

/* These four take the lock themselves. */

/* A BUSY record for a range that belongs to no space yet, or NULL. */
struct tc_span *tc_space_new_record(struct tc_space *space, char *start, size_t size);
void tc_space_drop_record(struct tc_space *space, struct tc_span *span);

/* Gives the space a span that has none. It may be free then, or in use. */
void tc_space_adopt(struct tc_space *space, struct tc_span *span, enum tc_span_state state);

/* Up to about `most` bytes of whole dirty regions, as a BUSY span that has left it; or NULL. */
struct tc_span *tc_space_give_regions(struct tc_space *space, size_t most);

/* The rest need the lock. */

TC_INLINE struct tc_lists *tc_space_lists(struct tc_space *space, enum tc_span_state state)
{
    return state == TC_SPAN_DIRTY ? &space->dirty_spans : &space->clean_spans;
}

/* Whether two free neighbours become one. What is known to be zero must stay so, for calloc. */
TC_INLINE bool tc_spans_merge(const struct tc_span *a, const struct tc_span *b)
{
    return a->state == b->state && (a->state == TC_SPAN_DIRTY || a->zero == b->zero);
}

/* The free span of this space that starts at an address, or NULL. */
struct tc_span *tc_space_free_span_at(const struct tc_space *space, const char *start);

/* Takes a range out of a free span, as a BUSY span. NULL if there are no records to split it. */
struct tc_span *tc_space_cut(struct tc_space *space, struct tc_span *free_span, char *start,
                             size_t size);

/* The same for up to about `most` bytes at its end, in whole aligned units, if it has any. */
struct tc_span *tc_space_cut_units(struct tc_space *space, struct tc_span *free_span, size_t unit,
                                   size_t most);
/* The same for whole regions, from one of the largest dirty spans. */
struct tc_span *tc_space_cut_regions(struct tc_space *space, size_t most);

/* Makes a span in use free, as CLEAN or DIRTY. Returns the span that it has merged into. */
struct tc_span *tc_space_put(struct tc_space *space, struct tc_span *span,
                             enum tc_span_state state);

/* Shortens a span in use, and frees the rest as dirty. False if there is no record for that. */
bool tc_space_shorten(struct tc_space *space, struct tc_span *span, size_t size, bool rest_is_zero);

/* Adds a BUSY span to the span in use that it follows. */
void tc_space_append(struct tc_space *space, struct tc_span *span, struct tc_span *piece);

/* Takes a span in use out of this space, and leaves it BUSY. */
void tc_space_disown(struct tc_space *space, struct tc_span *span);

#endif
