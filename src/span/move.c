/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Moving dirty regions into a new mapping. */
#include "span/move.h"

#include "span/bets.h"
#include "span/mappings.h"
#include "span/regions.h"
#include "span/resident.h"
#include "span/supply.h"
#include "sys/clock.h"

/* Set for good once a refusal has cost addresses, so that it cannot go on doing so. */
static bool stopped;

struct move {
    struct tc_space *space;
    struct tc_span *filled, *rest; /* records for the two parts of the new mapping */
    char *start;
    size_t size, done;
    bool refused;
};

/* Up to `most` bytes of whole dirty regions, as a BUSY span that no space owns; or NULL. */
static struct tc_span *take_regions_of(struct tc_space *lender, size_t most)
{
    tc_space_lock(lender);
    struct tc_span *piece = tc_space_cut_regions(lender, most);
    if (piece)
        tc_space_disown(lender, piece);
    tc_space_unlock(lender);
    return piece;
}

static struct tc_span *take_regions(struct tc_space *space, size_t most)
{
    struct tc_span *piece = take_regions_of(space, most);
    uint64_t now = tc_clock_ms();
    tc_for_each_space (lender) {
        if (!piece && lender != space && tc_space_has_spare(lender, TC_REGION, now))
            piece = take_regions_of(lender, most);
    }
    return piece;
}

/* Makes a span that no space owns a free one of this space. With no bytes, its record goes. */
static void put_range(struct tc_space *space, struct tc_span *span, char *start, size_t size,
                      enum tc_span_state state)
{
    if (size)
        tc_mappings_note_start(start);
    tc_space_lock(space);
    if (size) {
        tc_span_set_range(span, start, size);
        tc_space_adopt(space, span);
        tc_space_put(space, span, state);
    } else {
        tc_space_retire_record(space, span);
    }
    tc_space_unlock(space);
}

static bool map_destination(struct move *move)
{
    move->start = tc_memory_map_aligned(move->size, TC_REGION);
    if (!move->start)
        return false;
    if (tc_pagemap_prepare(move->start, move->size)) {
        tc_space_lock(move->space);
        if (tc_stash_reserve(&move->space->records, TC_SPAN_RECORD, 2)) {
            move->filled = tc_space_new_record(move->space, move->start, move->size);
            move->rest = tc_space_new_record(move->space, move->start, move->size);
        }
        tc_space_unlock(move->space);
    }
    if (!move->rest)
        tc_memory_unmap(move->start, move->size);
    return move->rest;
}

/*
 * A failed move may have left a hole in the destination, which another thread can map at once. If
 * we cannot map it, it is either theirs or still ours, so it is never touched again. Returns
 * whether it was a hole, which shows that no page has moved.
 */
static bool recover_destination(struct move *move)
{
    char *doubtful = move->start + move->done;
    move->refused = true;
    if (tc_memory_map_at(doubtful, TC_REGION))
        return true;
    tc_store(&stopped, true);
    if (move->done + TC_REGION < move->size)
        tc_memory_unmap(doubtful + TC_REGION, move->size - move->done - TC_REGION);
    move->size = move->done;
    return false;
}

/* A region at a time, since most kernels move no more than one mapping in a call. */
static void move_piece(struct move *move, struct tc_span *piece)
{
    char *from = piece->start;
    char *end = tc_span_end(piece);
    tc_usages_before_loss(from, piece->size);
    tc_withdraw_invitations(from, piece->size);
    /* The program's own advice on huge pages may have split the mapping inside a region. */
    tc_memory_allow_huge_pages(from, piece->size, false);
    tc_mappings_note_start(move->start + move->done);
    for (; from < end; from += TC_REGION) {
        char *to = move->start + move->done;
        if (tc_mappings_take_start(from))
            tc_mappings_note_start(to);
        if (from + TC_REGION == end)
            tc_mappings_note_hole(from, TC_REGION);
        if (!tc_memory_move(from, TC_REGION, to)) {
            /* A region of several mappings may have moved in part, and so have holes as well. */
            if (!recover_destination(move)) {
                tc_resident_write_off(TC_REGION, false);
                from += TC_REGION;
            }
            break;
        }
        move->done += TC_REGION;
    }
    put_range(move->space, piece, from, (size_t)(end - from), TC_SPAN_DIRTY);
}

struct tc_span *tc_move_regions_together(struct tc_space *space, size_t size)
{
    struct move move = {space, .size = tc_round_up(size, TC_REGION)};
    struct tc_span *piece =
        tc_load(&stopped) || !tc_mappings_allow(1) ? NULL : take_regions(space, move.size);
    if (!piece)
        return NULL;
    if (!map_destination(&move)) {
        put_range(space, piece, piece->start, piece->size, TC_SPAN_DIRTY);
        return NULL;
    }
    do
        move_piece(&move, piece);
    while (!move.refused && move.done < move.size && tc_mappings_allow(1) &&
           (piece = take_regions(space, move.size - move.done)));

    put_range(space, move.rest, move.start + move.done, move.size - move.done, TC_SPAN_CLEAN);
    move.filled->zero = false;
    if (move.refused) {
        put_range(space, move.filled, move.start, move.done, TC_SPAN_DIRTY);
        return NULL;
    }
    tc_space_lock(space);
    tc_span_set_range(move.filled, move.start, move.done);
    tc_space_adopt(space, move.filled);
    tc_pagemap_set_range(move.start, move.done, move.filled);
    tc_space_unlock(space);
    return move.filled;
}
