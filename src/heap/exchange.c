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

/* With no cache, the block goes straight to its slab. */
TC_INLINE bool free_in_gate(struct tc_cache *cache, void *p, uint64_t key)
{
    size_t cls = tc_class_of_key(key);
    uint64_t mark = tc_mark_for(p, key);
    if (!tc_load(&tc_thread_bins->limit) || *tc_mark_word(p) == mark || !tc_gate_try())
        return false;
    *tc_mark_word(p) = mark;
    tc_cache_push(cache, cls, p);
    tc_upkeep_review(tc_classes[cls].size);
    tc_gate_leave();
    return true;
}

bool tc_flush_and_free(void *p, uint64_t key)
{
    return tc_thread_bins->countdown > 0 && free_in_gate((struct tc_cache *)tc_thread_bins, p, key);
}

/* The key for any small block that is out and starts at this address, or zero. */
static TC_SLOW uint64_t look_up_key(const void *p)
{
    struct tc_block block;
    tc_heap_locate(p, &block);
    return block.state == TC_BLOCK_LIVE && block.start == p && tc_block_is_small(&block) ? block.key
                                                                                         : 0;
}

TC_INLINE size_t size_for_key(uint64_t key)
{
    return tc_classes[tc_class_of_key(key)].size;
}

TC_INLINE bool free_to_bin(void *p, uint64_t key)
{
    return tc_fast_push(&(struct tc_slab_entry){.key = key}, p) || tc_flush_and_free(p, key);
}

/*
 * A survivor, or a block in a slab with purged pages, goes straight to its slab, and so helps to
 * make that an ordinary one again. A bin would hand it out again and again, each time to be freed
 * this way. A slab that has no entry would gain nothing.
 */
static TC_SLOW bool free_by_look_up(void *p, struct tc_sizes usable)
{
    uint64_t key = look_up_key(p);
    return key && tc_sizes_include(usable, size_for_key(key)) &&
           (tc_slab_map_find(p) ? free_in_gate(NULL, p, key) : free_to_bin(p, key));
}

bool tc_free_by_slab(const struct tc_slab_entry *entry, void *p, struct tc_sizes usable)
{
    __builtin_prefetch(tc_mark_word(p), 1); /* while the records come; it cannot fault */
    uint64_t key = tc_recast_find_key(entry, p);
    if (tc_unlikely(!key))
        return free_by_look_up(p, usable);
    return tc_sizes_include(usable, size_for_key(key)) && free_to_bin(p, key);
}

size_t tc_live_size_by_slab(const struct tc_slab_entry *entry, void *p)
{
    uint64_t key = tc_recast_find_key(entry, p);
    if (tc_unlikely(!key))
        key = look_up_key(p);
    return key && *tc_mark_word(p) != tc_mark_for(p, key) ? size_for_key(key) : 0;
}
