/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Parked places: those of the blocks that were freed last, each kept whole for the next block of
 * its class, which then needs no search. A shard parks them for the heap that it last turned to.
 *
 * A parked place keeps its stop and has lost its start (user/slab.h). So it is free to all that
 * look for blocks, and only the search for a gap passes it over.
 */
#ifndef TC_USER_PARKED_H
#define TC_USER_PARKED_H

#include "user/slab.h"

/* One word, so that the newest few of a class share a cache line. */
struct tc_parked_place {
    uintptr_t slab : TC_ADDRESS_BITS;
    uintptr_t start : 16;
};

TC_INLINE struct tc_user_slab *tc_parked_slab(struct tc_parked_place place)
{
    return (struct tc_user_slab *)(uintptr_t)place.slab; /* NOLINT(performance-no-int-to-ptr) */
}

TC_INLINE bool tc_has_room_to_park(const struct tc_user_shard *shard, size_t cls, size_t size)
{
    return shard->parked && shard->parked_count[cls] < TC_MOST_PARKED &&
           shard->parked_count[cls] * size < TC_MOST_PARKED_BYTES;
}

/* For a block that has just lost its start. */
TC_INLINE void tc_park(struct tc_user_shard *shard, size_t cls, struct tc_user_slab *slab,
                       size_t start)
{
    size_t count = shard->parked_count[cls];
    shard->parked[cls * TC_MOST_PARKED + count] =
        (struct tc_parked_place){(uintptr_t)slab, (uint16_t)start};
    shard->parked_classes |= (uint64_t)1 << cls;
    tc_compiler_barrier();
    shard->parked_count[cls] = (uint8_t)(count + 1);
}

/* Takes the newest of a class that has one off its list. Its slab is then the changing one. */
TC_INLINE struct tc_parked_place tc_parked_take(struct tc_user_shard *shard, size_t cls)
{
    size_t count = shard->parked_count[cls] - 1U;
    struct tc_parked_place place = shard->parked[cls * TC_MOST_PARKED + count];
    tc_user_announce(&shard->changing_slab, tc_parked_slab(place));
    shard->parked_count[cls] = (uint8_t)count;
    tc_compiler_barrier();
    return place;
}

#endif
