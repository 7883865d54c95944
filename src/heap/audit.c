/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checking the invariants of every layer at once. */
#include "arena/audit.h"

#include "heap/heap.h"

/* Other threads' caches change without a lock, so only the caller's can be checked. */
static void audit_cache(struct tc_damage *damage, const struct tc_cache *cache)
{
    size_t held = 0, held_for_spans = 0;
    for (size_t cls = 0; cls < TC_BINS; cls++) {
        const struct tc_bin *bin = &cache->bins.of[cls];
        size_t size = tc_bin_size(cache, cls);
        *(cls < TC_CLASSES ? &held : &held_for_spans) += (size_t)(bin->end - bin->base) * size;
        tc_audit(damage, bin->head == (bin->top ? bin->top[-1] : NULL),
                 "a bin's head is out of date", cache);
        tc_batch_audit(damage, cls, size, bin->base, (size_t)(bin->top - bin->base));
    }
    tc_audit(damage,
             held + held_for_spans == cache->held && held_for_spans == cache->held_for_spans,
             "a cache's counters and its blocks disagree", cache);
}

struct tc_damage tc_heap_audit(void)
{
    struct tc_damage damage = {NULL, NULL};
    tc_assert(tc_holds_every_lock);
    tc_spaces_audit(&damage);
    if (!damage.what)
        tc_arenas_audit(&damage);
    if (!damage.what && tc_thread_cache() && tc_thread_cache()->state == TC_CACHE_OPEN)
        audit_cache(&damage, tc_thread_cache());
    return damage;
}
