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
    char *start;
    size_t size, done;
    bool refused;
};

/* Up to `most` bytes of whole dirty regions, as a BUSY span that no space owns; or NULL. */
static struct tc_span *take_regions(struct tc_space *space, size_t most)
{
    if (!most || !tc_mappings_allow(1))
        return NULL;
    struct tc_span *piece = tc_space_give_regions(space, most);
    uint64_t now = tc_clock_ms();
    tc_for_each_space (lender) {
        if (!piece && lender != space && tc_space_has_spare(lender, TC_REGION, now))
            piece = tc_space_give_regions(lender, most);
    }
    return piece;
}

/* Gives the space a range, with a record that belongs to none. With no bytes, the record goes. */
static void put_range(struct tc_space *space, struct tc_span *span, char *start, size_t size,
                      enum tc_span_state state)
{
    if (size) {
        tc_span_set_range(span, start, size);
        tc_span_enter(space, span, state);
    } else {
        tc_space_drop_record(space, span);
    }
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
static void move_piece(struct tc_space *space, struct move *move, struct tc_span *piece)
{
    char *from = piece->start;
    char *end = tc_span_end(piece);
    tc_usages_before_loss(from, piece->size);
    tc_withdraw_invitations(from, piece->size);
    /* The program's own advice on huge pages may have split the mapping inside a region. */
    tc_memory_allow_huge_pages(from, piece->size, false);
    tc_mappings_note_start(move->start + move->done, true);
    for (; from < end; from += TC_REGION) {
        char *to = move->start + move->done;
        if (tc_mappings_note_start(from, false))
            tc_mappings_note_start(to, true);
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
    put_range(space, piece, from, (size_t)(end - from), TC_SPAN_DIRTY);
}

struct tc_span *tc_move_regions_together(struct tc_space *space, size_t size)
{
    size = tc_round_up(size, TC_REGION);
    struct tc_span *piece = tc_load(&stopped) ? NULL : take_regions(space, size);
    /* The new mapping needs two records: for the part that gets filled, and for the rest. */
    struct tc_span *rest = piece ? tc_space_new_record(space, piece->start, size) : NULL;
    struct tc_span *filled = rest ? tc_span_map(space, size, TC_REGION) : NULL;
    if (!filled) {
        if (rest)
            tc_space_drop_record(space, rest);
        if (piece)
            tc_space_adopt(space, piece, TC_SPAN_DIRTY);
        return NULL;
    }
    struct move move = {.start = filled->start, .size = size};
    do
        move_piece(space, &move, piece);
    while (!move.refused && (piece = take_regions(space, size - move.done)));
    put_range(space, rest, move.start + move.done, move.size - move.done, TC_SPAN_CLEAN);
    filled->zero = false;
    put_range(space, filled, move.start, move.done, move.refused ? TC_SPAN_DIRTY : TC_SPAN_BUSY);
    return move.refused ? NULL : filled;
}
