/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checking the invariants of every layer at once. */
#include "arena/audit.h"

#include "heap/heap.h"

/* Other threads' caches change without a lock, so only the caller's can be checked. */
static void audit_cache(struct tc_damage *damage, const struct tc_cache *cache)
{
    const struct tc_bins *bins = &cache->bins;
    size_t held = cache->medium.pool.keep;
    for (size_t cls = 0; cls < TC_CLASSES; cls++) {
        held += (size_t)(bins->end[cls] - bins->base[cls]) * tc_classes[cls].size;
        tc_audit(damage, bins->head[cls] == (bins->top[cls] ? bins->top[cls][-1] : NULL),
                 "a bin's head is out of date", cache);
        tc_batch_audit(damage, cls, bins->base[cls], (size_t)(bins->top[cls] - bins->base[cls]));
    }
    size_t bytes = 0;
    for (unsigned step = 0; step < TC_MEDIUM_STEPS; step++) {
        for (const struct tc_span *span = cache->medium.lists[step]; span; span = span->next) {
            bytes += tc_span_usable(span);
            if (!tc_audit(damage, span->state == TC_SPAN_CACHED && bytes <= cache->medium.bytes,
                          "a cached span is not free", span->start))
                return;
        }
    }
    tc_audit(damage, held == cache->held && bytes == cache->medium.bytes,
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
