/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A user heap's slab: a span of 4 to 64 KiB, which holds blocks of any classes. For each unit of
 * 16 bytes, one bit says that a block starts there, and one that a block stops just before it.
 * Whatever lies between blocks is free, so free neighbours are merged with no work, and nothing
 * is ever written to a free block.
 *
 *   used = the units of its blocks        the units from `next` up to `limit` are free
 *
 * A block gets its start last and loses it first, and a stop with no start ends a parked place
 * (user/parked.h). A block's bits, and those in between, stay as they are while it lives, so
 * finding it takes no lock. All else needs the heap's.
 */
#ifndef TC_USER_SLAB_H
#define TC_USER_SLAB_H

#include "heap/block.h"
#include "user/members.h"

#define TC_USER_SLAB_MAX (64 * TC_KIB)

enum tc_edge { TC_START, TC_STOP };

struct tc_user_slab {
    struct tc_member member;
    struct tc_user_slab *after, *before; /* in its lane; NULL while it is in none */
    uint16_t used, units;
    uint16_t next, limit;
    uint16_t freed;  /* since `next` last began at zero */
    uint16_t purged; /* a bit for each page that has been given back */
    uint8_t lane;
    bool kept; /* empty, and counted in the heap's kept_bytes */
    uint64_t edges[][2];
};

/* Units from the slab's start. */
struct tc_run {
    size_t start, stop;
};

TC_INLINE struct tc_user_slab *tc_member_slab(const struct tc_member *member)
{
    return member && tc_member_is_slab(member) ? (struct tc_user_slab *)member : NULL;
}

TC_INLINE struct tc_span *tc_user_slab_span(const struct tc_user_slab *slab)
{
    return (struct tc_span *)slab->member.slot;
}

TC_INLINE bool tc_edge_is_at(const struct tc_user_slab *slab, enum tc_edge edge, size_t unit)
{
    return tc_load(&slab->edges[unit / 64][edge]) >> unit % 64 & 1;
}

TC_INLINE void tc_edge_flip(struct tc_user_slab *slab, enum tc_edge edge, size_t unit)
{
    uint64_t *word = &slab->edges[unit / 64][edge];
    tc_store_plain(word, *word ^ (uint64_t)1 << unit % 64);
    tc_compiler_barrier();
}

/* The first such edge from `unit` on; or, if there is none, a unit past the slab's end. */
TC_INLINE size_t tc_edge_next(const struct tc_user_slab *slab, enum tc_edge edge, size_t unit)
{
    for (size_t units = tc_load(&slab->units); unit <= units; unit = (unit | 63) + 1) {
        uint64_t bits = tc_load(&slab->edges[unit / 64][edge]) >> unit % 64;
        if (bits)
            return unit + tc_lowest_bit(bits);
    }
    return unit;
}

/* Where the block that starts here stops. Up to 1 KiB, no branch depends on its size. */
TC_INLINE size_t tc_stop_of_block_at(const struct tc_user_slab *slab, size_t start)
{
    uint64_t after = tc_load(&slab->edges[start / 64][TC_STOP]) >> start % 64 >> 1 |
                     tc_load(&slab->edges[start / 64 + 1][TC_STOP]) << (63 - start % 64);
    return tc_likely(after) ? start + 1 + tc_lowest_bit(after)
                            : tc_edge_next(slab, TC_STOP, start + 64);
}

/* The first block that starts at `unit` or later. It is empty if there is none. */
TC_INLINE struct tc_run tc_user_slab_next_block(const struct tc_user_slab *slab, size_t unit)
{
    size_t start = tc_edge_next(slab, TC_START, unit);
    size_t stop = tc_edge_next(slab, TC_STOP, start + 1);
    return (struct tc_run){start, stop <= tc_load(&slab->units) ? stop : start};
}

#define tc_for_each_user_block(run, slab)                                                 \
    for (struct tc_run(run) = tc_user_slab_next_block(slab, 0); (run).start < (run).stop; \
         (run) = tc_user_slab_next_block(slab, (run).stop))

TC_INLINE size_t tc_run_bytes(struct tc_run run)
{
    return (run.stop - run.start) * TC_ALIGNMENT;
}

/* The kind of record that a slab of this size needs. */
unsigned tc_user_slab_record_kind(size_t size);

/* Sets up a record of that kind as an empty slab. */
void tc_user_slab_init(struct tc_user_slab *slab, size_t size, size_t lane);

/* Describes the block around an address in the slab's span, or that there is none. */
void tc_user_slab_locate(const struct tc_user_slab *slab, const void *p, struct tc_block *block);

/* Moves `next` on to free units that hold `size` bytes. False if it has come to the end. */
bool tc_user_slab_seek(struct tc_user_slab *slab, size_t size, size_t alignment);

/* Purges the pages that hold no block, and returns their bytes. The caller is inside the gate. */
size_t tc_user_slab_purge(struct tc_user_slab *slab);

TC_INLINE size_t tc_user_slab_purged_bytes(const struct tc_user_slab *slab)
{
    return slab->purged ? (size_t)__builtin_popcount(slab->purged) * TC_PAGE : 0;
}

#endif
