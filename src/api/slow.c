/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The slow paths of the exported functions. */
#include "api/slow.h"

#include "api/startup.h"
#include "api/valgrind.h"
#include "debug/blocks.h"
#include "sample/guard.h"
#include "sample/profile.h"
#include "sample/sampler.h"

#include <errno.h>
#include <string.h>

static TC_SLOW void *allocate_or_sample(struct tc_cache *cache, const struct tc_request *request,
                                        enum tc_call call)
{
    enum tc_pick pick = tc_sampler_pick(cache, request->size + request->spare);
    if (tc_unlikely(!tc_load(&tc_fast_limit)))
        return tc_debug_alloc(request->size, request->alignment, request->zeroed, request->spare,
                              call);
    if (pick == TC_PICK_PROFILE)
        return tc_profile_alloc(cache, request);
    void *block = pick == TC_PICK_GUARD ? tc_guard_alloc(request, call) : NULL;
    return block ? block : tc_heap_alloc(cache, request);
}

static TC_SLOW void *allocate(size_t size, size_t alignment, bool zeroed, size_t spare,
                              enum tc_call call)
{
    struct tc_cache *cache = tc_started_cache();
    bool sampling = tc_sampler_is_wanted(cache);
    if (tc_unlikely(!tc_load(&tc_fast_limit)) && !sampling)
        return tc_debug_alloc(size, alignment, zeroed, spare, call);
    struct tc_request request = {size, alignment, zeroed, spare};
    return sampling ? allocate_or_sample(cache, &request, call) : tc_heap_alloc(cache, &request);
}

void *tc_slow_alloc(size_t size, enum tc_call call)
{
    struct tc_cache *cache = tc_thread_cache();
    if (size > TC_SMALL_MAX && size <= TC_CACHED_MAX && cache &&
        tc_load(&tc_fast_limit) > TC_SMALL_MAX && cache->bins.countdown > 0) {
        void *block = tc_heap_alloc_cached(cache, size);
        if (block) {
            cache->bins.countdown--;
            return block;
        }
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

TC_INLINE void forget_if_sampled(const void *p)
{
    struct tc_span *span = tc_sampled_span(p);
    if (span)
        tc_profile_forget(span);
}

static TC_SLOW void release(void *p, enum tc_call call)
{
    struct tc_cache *cache = tc_started_cache();
    if (tc_pool_holds(p)) {
        tc_guard_free(p, call);
        return;
    }
    forget_if_sampled(p);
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
    if (tc_pool_holds(p)) {
        tc_guard_free_sized(p, size, alignment, call);
        return;
    }
    forget_if_sampled(p);
    if (tc_debug_blocks_exist() && !tc_debug_is_ordinary(p)) {
        tc_debug_free_sized(p, size, alignment, call);
        return;
    }
    struct tc_block block;
    if (tc_unlikely(tc_block_find(p, &block) != TC_BLOCK_LIVE)) {
        if (tc_valgrind_takes(p))
            return;
        tc_block_expect(call, p, &block);
    }
    /* C++ programs that pass too small a size are common, and work on glibc. */
    bool lenient = call == TC_CALL_DELETE || call == TC_CALL_DELETE_ARRAY;
    if (lenient ? size > block.usable : !tc_block_has_size(&block, size, alignment))
        tc_misuse_size(call, &block, size, alignment);
    tc_heap_free(cache, &block, call);
}

/* On failure, NULL, and the block stays. */
TC_INLINE void *move(void *p, size_t usable, size_t size)
{
    void *result;
    size_t spare = tc_heap_spare_for(usable, size);
    if (!tc_fast_alloc(size + spare, &result))
        result = allocate(size, TC_ALIGNMENT, false, spare, TC_CALL_REALLOC);
    if (result) {
        memcpy(result, p, tc_min(size, usable));
        tc_free_for(p, TC_CALL_REALLOC);
    }
    return result;
}

/* It always moves, which exposes stale pointers. */
static TC_SLOW void *resize_guarded(void *p, size_t size)
{
    const struct tc_slot *slot = tc_guard_expect(TC_CALL_REALLOC, p);
    if (slot)
        return move(p, slot->size, size);
    errno = EINVAL;
    return NULL;
}

/* The profile is unbiased only if a sample lasts just as long as any other block goes unseen. */
static bool sample_stays(struct tc_span *span, size_t size)
{
    bool stays = span->sample.small_size ? tc_small_size_fits(size, span->sample.small_size)
                                         : tc_heap_span_suits(span, size);
    if (stays)
        span->requested = size;
    return stays;
}

static TC_SLOW void sample_if_wanted(struct tc_cache *cache, const void *resized)
{
    struct tc_span *span = tc_heap_live_span(resized);
    if (span && tc_sampler_wants_resized(cache, span->size))
        tc_profile_adopt(span);
}

/* A failed move has purged all that it could, which may leave room to grow without a copy. */
static TC_COLD void *resize_when_short(struct tc_cache *cache, const struct tc_block *block,
                                       size_t size)
{
    void *result = tc_heap_resize(cache, block, size);
    return result ? result : tc_heap_keep(block, size);
}

TC_INLINE void *resize(struct tc_cache *cache, void *p, size_t size)
{
    if (tc_debug_blocks_exist() && !tc_debug_is_ordinary(p))
        return tc_debug_realloc(p, size);
    struct tc_block block;
    tc_block_expect(TC_CALL_REALLOC, p, &block);
    void *result = tc_heap_resize(cache, &block, size);
    if (result && tc_unlikely(tc_load(&tc_sampler_stride)))
        sample_if_wanted(cache, result);
    if (!result)
        result = move(p, block.usable, size);
    return result ? result : resize_when_short(cache, &block, size);
}

static TC_SLOW void *resize_sampled(struct tc_cache *cache, struct tc_span *span, size_t size)
{
    if (sample_stays(span, size))
        return span->start;
    if (span->sample.small_size)
        return move(span->start, span->sample.small_size, size);
    struct tc_site *site = span->sample.site;
    size_t sampled_size = span->sample.size;
    tc_profile_forget(span);
    void *result = resize(cache, span->start, size);
    if (!result)
        tc_profile_enter(span, site, sampled_size, 0);
    return result;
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
    if (tc_pool_holds(p))
        return resize_guarded(p, size);
    struct tc_span *sampled = tc_sampled_span(p);
    if (sampled)
        return resize_sampled(cache, sampled, size);
    return resize(cache, p, size);
}

size_t tc_slow_usable_size(void *p)
{
    struct tc_block block;
    if (!p)
        return 0;
    if (tc_pool_holds(p)) {
        const struct tc_slot *slot = tc_guard_expect(TC_CALL_USABLE_SIZE, p);
        return slot ? slot->size : 0;
    }
    const struct tc_span *sampled = tc_sampled_span(p);
    if (sampled)
        return tc_sampled_usable_size(sampled);
    if (tc_debug_blocks_exist())
        return tc_debug_usable_size(p);
    tc_block_expect(TC_CALL_USABLE_SIZE, p, &block);
    return block.usable;
}
