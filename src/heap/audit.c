/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checking the invariants of every layer at once. */
#include "arena/audit.h"

#include "heap/heap.h"

/* Other threads' caches change without a lock, so only the caller's can be checked. */
static void audit_cache(struct tc_damage *damage, const struct tc_cache *cache)
{
    const struct tc_bins *bins = &cache->bins;
    size_t held = cache->span_pool.keep;
    for (size_t cls = 0; cls < TC_CLASSES; cls++) {
        held += (size_t)(bins->of[cls].end - bins->of[cls].base) * tc_classes[cls].size;
        tc_audit(damage, bins->of[cls].head == (bins->of[cls].top ? bins->of[cls].top[-1] : NULL),
                 "a bin's head is out of date", cache);
        tc_batch_audit(damage, cls, bins->of[cls].base,
                       (size_t)(bins->of[cls].top - bins->of[cls].base));
    }
    size_t bytes = 0;
    for (const struct tc_bin *bin = bins->of + TC_CLASSES; bin < bins->of + TC_BINS; bin++) {
        for (void **slot = bin->base; slot != bin->top; slot++) {
            const struct tc_span *span = *slot;
            bytes += tc_span_usable(span);
            if (!tc_audit(damage, span->state == TC_SPAN_CACHED && bytes <= cache->bins.span_bytes,
                          "a cached span is not free", span->start))
                return;
        }
    }
    tc_audit(damage, held == cache->held && bytes == cache->bins.span_bytes,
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
