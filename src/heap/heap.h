/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Allocating, freeing and resizing in every tier. `cache` is this thread's, or
 * NULL if it has none. A failed allocation returns NULL and sets ENOMEM; nothing
 * else changes errno. The callers hold no lock.
 */
#ifndef TC_HEAP_HEAP_H
#define TC_HEAP_HEAP_H

#include "cache/medium.h"
#include "heap/block.h"
#include "span/audit.h"
#include "tcalloc.h"

/* No request above this can succeed, and no sum of a few such sizes can wrap. */
#define TC_SIZE_MAX ((size_t)1 << TC_ADDRESS_BITS)

struct tc_request {
    size_t size;
    size_t alignment; /* a power of two */
    bool zeroed;
    size_t spare; /* bytes to add if memory allows, for a block that is growing */
};

/* Sets up the layers below. Called once, before anything else. */
void tc_heap_init(void);

void *tc_heap_alloc(struct tc_cache *cache, const struct tc_request *request);

/* Takes a block as tc_heap_locate describes it. False if another thread has just freed it. */
bool tc_heap_free(struct tc_cache *cache, const struct tc_block *block);

/* Resizes a block without copying it, if that is possible and wise. Else NULL, with errno kept. */
void *tc_heap_resize(struct tc_cache *cache, const struct tc_block *block, size_t size);

/* For a block that found no memory to move to: itself, if it can stand for `size`; else NULL. */
void *tc_heap_keep(const struct tc_block *block, size_t size);

/*
 * A block that grows by small steps gets room for more, so that the bytes copied
 * stay in proportion to its final size. A program that takes large steps has a
 * policy of its own, and gets nothing extra.
 */
TC_INLINE size_t tc_heap_spare_for(size_t usable, size_t size)
{
    size_t roomy = usable + usable / (usable <= TC_CACHED_MAX ? 2 : 4);
    return size > usable ? tc_excess(roomy, size) : 0;
}

/* Whether a request of this size gets a mapping of its own. */
bool tc_heap_is_huge(size_t size);

tcalloc_limit_handler tc_heap_set_limit_handler(tcalloc_limit_handler handler);

/* Checks every invariant. It needs every lock. */
struct tc_damage tc_heap_audit(void);

/* A medium block from the cache, or NULL. For TC_SMALL_MAX < size <= TC_CACHED_MAX. */
TC_INLINE void *tc_heap_alloc_cached(struct tc_cache *cache, size_t size)
{
    struct tc_span *span = tc_medium_pop(&cache->medium, tc_medium_class_of(size));
    if (!span)
        return NULL;
    span->requested = size;
    tc_span_set_state(span, TC_SPAN_MEDIUM);
    return span->start;
}

/* `p` as a live, ordinary, medium or huge block; or NULL. */
TC_INLINE struct tc_span *tc_heap_live_span(const void *p)
{
    struct tc_span *span = tc_pagemap_get(p, 0);
    bool found = span && tc_span_state(span) >= TC_SPAN_MEDIUM && tc_load(&span->start) == p;
    return found && tc_load(&span->kind) == TC_ORDINARY ? span : NULL;
}

/* Caches `p` if it is a live, ordinary, medium block and there is room for it. */
TC_INLINE bool tc_heap_free_cached(struct tc_cache *cache, const void *p)
{
    struct tc_span *span = tc_heap_live_span(p);
    if (!span || tc_span_state(span) != TC_SPAN_MEDIUM || span->size > TC_CACHED_MAX ||
        !tc_medium_has_room(&cache->medium, span->size))
        return false;
    tc_medium_push(&cache->medium, span);
    return true;
}

/* What is only a little too large stays so: it may be spare room, or about to grow again. */
TC_INLINE bool tc_heap_span_suits(const struct tc_span *span, size_t size)
{
    return size <= span->size && size >= tc_min(span->requested, span->size - span->size / 4);
}

#endif
