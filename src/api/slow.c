/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The slow paths of the exported functions. */
#include "api/slow.h"

#include "api/startup.h"
#include "debug/blocks.h"

#include <string.h>

static TC_SLOW void *allocate(size_t size, size_t alignment, bool zeroed, size_t spare,
                              enum tc_call call)
{
    struct tc_cache *cache = tc_started_cache();
    if (tc_unlikely(!tc_load(&tc_fast_limit)))
        return tc_debug_alloc(size, alignment, zeroed, spare, call);
    struct tc_request request = {size, alignment, zeroed, spare};
    return tc_heap_alloc(cache, &request);
}

void *tc_slow_alloc(size_t size, enum tc_call call)
{
    struct tc_cache *cache = tc_thread_cache();
    if (size > TC_SMALL_MAX && size <= TC_CACHED_MAX && cache && tc_load(&tc_fast_limit) &&
        --cache->bins.countdown >= 0) {
        void *block = tc_heap_alloc_cached(cache, size);
        if (block)
            return block;
    }
    return allocate(size, TC_ALIGNMENT, false, 0, call);
}

void *tc_slow_alloc_zeroed(size_t size)
{
    return allocate(size, TC_ALIGNMENT, true, 0, TC_CALL_MALLOC);
}

void *tc_slow_alloc_aligned(size_t size, size_t alignment, enum tc_call call)
{
    return allocate(size, alignment, false, 0, call);
}

static TC_SLOW void release(void *p, enum tc_call call)
{
    struct tc_cache *cache = tc_started_cache();
    if (tc_debug_blocks_exist()) {
        tc_debug_free(p, call);
        return;
    }
    struct tc_block block;
    tc_block_expect(call, p, &block);
    tc_heap_free(cache, &block, call);
}

void tc_slow_free(void *p, enum tc_call call)
{
    if (!p)
        return;
    struct tc_cache *cache = tc_thread_cache();
    if (!cache || !tc_heap_free_cached(cache, p))
        release(p, call);
}

void tc_slow_free_sized(void *p, size_t size, size_t alignment, enum tc_call call)
{
    if (!p)
        return;
    struct tc_cache *cache = tc_started_cache();
    if (tc_debug_blocks_exist() && !tc_debug_is_ordinary(p)) {
        tc_debug_free_sized(p, size, alignment, call);
        return;
    }
    struct tc_block block;
    tc_block_expect(call, p, &block);
    /* C++ programs that pass too small a size are common, and work on glibc. */
    bool lenient = call == TC_CALL_DELETE || call == TC_CALL_DELETE_ARRAY;
    if (lenient ? size > block.usable : !tc_block_has_size(&block, size, alignment))
        tc_misuse_size(call, &block, size, alignment);
    tc_heap_free(cache, &block, call);
}

void *tc_slow_realloc(void *p, size_t size)
{
    if (!p)
        return tc_alloc_for(size, TC_CALL_MALLOC);
    if (!size) {
        tc_free_for(p, TC_CALL_REALLOC);
        return NULL;
    }
    struct tc_cache *cache = tc_started_cache();
    if (tc_debug_blocks_exist() && !tc_debug_is_ordinary(p))
        return tc_debug_realloc(p, size);
    struct tc_block block;
    tc_block_expect(TC_CALL_REALLOC, p, &block);
    void *result = tc_heap_resize(cache, &block, size);
    if (result)
        return result;

    size_t spare = tc_heap_spare_for(block.usable, size);
    if (!tc_fast_alloc(size + spare, &result))
        result = allocate(size, TC_ALIGNMENT, false, spare, TC_CALL_REALLOC);
    if (!result)
        return tc_heap_keep(&block, size);
    memcpy(result, p, tc_min(size, block.usable));
    tc_free_for(p, TC_CALL_REALLOC);
    return result;
}

size_t tc_slow_usable_size(void *p)
{
    struct tc_block block;
    if (!p)
        return 0;
    if (tc_debug_blocks_exist())
        return tc_debug_usable_size(p);
    tc_block_expect(TC_CALL_USABLE_SIZE, p, &block);
    return block.usable;
}
