/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The parts of the fast paths that are behind a call. */
#include "heap/fast.h"

#include "arena/recast.h"

TC_SLOW bool tc_fast_push_called(const struct tc_slab_entry *entry, void *p)
{
    return tc_fast_push(entry, p);
}

bool tc_fast_free_by_slab(void *p, size_t least)
{
    struct tc_sighting seen;
    __builtin_prefetch(tc_mark_word(p), 1); /* while the records come; it cannot fault */
    return tc_slab_sight(p, &seen) && seen.start == p && seen.spot.state <= TC_SPOT_SURVIVOR &&
           least <= seen.spot.size && tc_fast_push(&(struct tc_slab_entry){.key = seen.key}, p);
}
