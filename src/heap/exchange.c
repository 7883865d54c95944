/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Refilling and flushing a bin in one step. */
#include "heap/exchange.h"

#include "arena/recast.h"
#include "heap/upkeep.h"

void *tc_refill_and_alloc(size_t size)
{
    struct tc_cache *cache = (struct tc_cache *)tc_thread_bins;
    if (size >= tc_load(&cache->bins.limit) || cache->bins.countdown <= 0 || !tc_gate_try())
        return NULL;
    cache->bins.countdown--;
    void *block = tc_cache_pop(cache, tc_class_of(size));
    if (tc_likely(block))
        *tc_mark_word(block) = 0;
    tc_upkeep_review(size);
    tc_gate_leave();
    return block;
}

bool tc_flush_and_free(void *p, uint64_t key)
{
    struct tc_cache *cache = (struct tc_cache *)tc_thread_bins;
    size_t cls = tc_class_of_key(key);
    uint64_t mark = tc_mark_for(p, key);
    if (!tc_load(&cache->bins.limit) || cache->bins.countdown <= 0 || *tc_mark_word(p) == mark ||
        !tc_gate_try())
        return false;
    *tc_mark_word(p) = mark;
    tc_cache_push(cache, cls, p);
    tc_upkeep_review(tc_classes[cls].size);
    tc_gate_leave();
    return true;
}

bool tc_free_by_slab(void *p, struct tc_sizes usable)
{
    struct tc_found_part seen;
    __builtin_prefetch(tc_mark_word(p), 1); /* while the records come; it cannot fault */
    return tc_slab_find_part(p, &seen) && seen.start == p && seen.part.state <= TC_PART_SURVIVOR &&
           tc_sizes_include(usable, seen.part.size) &&
           (tc_fast_push(&(struct tc_slab_entry){.key = seen.key}, p) ||
            tc_flush_and_free(p, seen.key));
}
