/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The slow paths of the exported functions. */
#include "api/slow.h"

#include "api/startup.h"
#include "api/valgrind.h"
#include "block/find.h"
#include "block/kinds.h"
#include "block/whole.h"
#include "sys/options.h"
#include "trace/self.h"

#include <errno.h>
#include <string.h>

static TC_COLD void count_towards_check(enum tc_call call)
{
    static size_t calls;
    if (!tc_self.inside && tc_atomic_add(&calls, 1) % tc_options.check_every == 0)
        tc_validate_blocks(tc_call_name(call));
}

/* Returns the thread's cache, or NULL. */
TC_INLINE struct tc_cache *begin_call(enum tc_call call)
{
    struct tc_cache *cache = tc_started_cache();
    if (tc_unlikely(tc_options.check_every))
        count_towards_check(call);
    return cache;
}

static TC_SLOW void *allocate(size_t size, size_t alignment, bool zeroed, enum tc_call call)
{
    struct tc_request request = {size, alignment, zeroed, 0};
    return tc_block_alloc(begin_call(call), &request, (struct tc_event){.call = call});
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
    return allocate(size, TC_ALIGNMENT, false, call);
}

void *tc_slow_alloc_zeroed(size_t size)
{
    return allocate(size, TC_ALIGNMENT, true, TC_CALL_MALLOC);
}

void *tc_slow_alloc_aligned(size_t size, size_t alignment, enum tc_call call)
{
    return allocate(size, alignment, false, call);
}

static TC_COLD void report_pointer(enum tc_call call, void *p, const struct tc_block *around)
{
    struct tc_history history = tc_kinds[around->kind].history(around);
    tc_fault_pointer(call, p, &history);
}

TC_INLINE bool find_live(void *p, struct tc_block *block)
{
    tc_block_find(p, block);
    return tc_likely(block->state == TC_BLOCK_LIVE && block->start == p);
}

/* Finds the live block at `p`. Anything else is reported; false then says to go on without it. */
TC_INLINE bool expect_live(enum tc_call call, void *p, struct tc_block *block)
{
    if (find_live(p, block))
        return true;
    report_pointer(call, p, block);
    return false;
}

TC_INLINE void release(struct tc_block *block, struct tc_event event)
{
    if (tc_unlikely(!tc_kinds[block->kind].free(block, event))) {
        block->state = TC_BLOCK_FREED;
        report_pointer(event.call, block->start, block);
    }
}

static TC_SLOW void free_any(void *p, enum tc_call call)
{
    struct tc_block block;
    begin_call(call);
    if (expect_live(call, p, &block))
        release(&block, tc_kinds[block.kind].check(&block, call));
}

void tc_slow_free(void *p, enum tc_call call)
{
    if (!p)
        return;
    struct tc_cache *cache = tc_thread_cache();
    if (!cache || !tc_heap_free_cached(cache, p))
        free_any(p, call);
}

void tc_slow_free_sized(void *p, size_t size, size_t alignment, enum tc_call call)
{
    if (!p)
        return;
    struct tc_block block;
    begin_call(call);
    if (!find_live(p, &block)) {
        if (!tc_valgrind_takes(p))
            report_pointer(call, p, &block);
        return;
    }
    const struct tc_kind *kind = &tc_kinds[block.kind];
    if (tc_unlikely(!kind->has_size(&block, size, alignment, call))) {
        struct tc_history history = kind->history(&block);
        tc_fault_size(call, &history, size, alignment);
    }
    release(&block, kind->check(&block, call));
}

/* On failure, NULL, and the block stays. */
TC_INLINE void *move(struct tc_cache *cache, struct tc_block *block, size_t size,
                     struct tc_event event)
{
    void *moved;
    struct tc_request request = {size, TC_ALIGNMENT, false, tc_heap_spare_for(block->size, size)};
    if (!tc_fast_alloc(size + request.spare, &moved))
        moved = tc_block_alloc(cache, &request, event);
    if (moved) {
        memcpy(moved, block->start, tc_min(size, block->size));
        release(block, event);
    }
    return moved;
}

void *tc_slow_realloc(void *p, size_t size)
{
    if (!p)
        return tc_alloc_for(size, TC_CALL_MALLOC);
    if (!size) {
        tc_free_for(p, TC_CALL_REALLOC);
        return NULL;
    }
    struct tc_cache *cache = begin_call(TC_CALL_REALLOC);
    struct tc_block block;
    if (!expect_live(TC_CALL_REALLOC, p, &block)) {
        errno = EINVAL;
        return NULL;
    }
    const struct tc_kind *kind = &tc_kinds[block.kind];
    struct tc_event event = kind->check(&block, TC_CALL_REALLOC);
    void *result = kind->resize(&block, size, event);
    if (!result)
        result = move(cache, &block, size, event);
    return result ? result : kind->resize_when_short(&block, size, event);
}

size_t tc_slow_usable_size(void *p)
{
    struct tc_block block;
    return p && expect_live(TC_CALL_USABLE_SIZE, p, &block) ? block.size : 0;
}
