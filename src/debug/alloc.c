/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Making debug blocks. One that is resized in place gets a new record, as a new block does. */
#include "debug/blocks.h"
#include "debug/quarantine.h"
#include "heap/fast.h"
#include "heap/upkeep.h"
#include "sys/log.h"

#include <signal.h>

/*
 * Up to here a change of size always moves a block, which exposes stale pointers. Above, it
 * stays if it can, or a buffer that grows by small steps would take quadratic time.
 */
#define ALWAYS_MOVED (4 * TC_KIB)

size_t tc_debug_nesting;

/* Writes the zones and then the record, which makes the block live. Returns its serial number. */
TC_INLINE uint64_t make_live(struct tc_block *block, struct tc_event event)
{
    /* Forces the pointer into a register, where a leak scan finds it once the block is live. */
    __asm__("" : "+r"(block->start));
    tc_assert(block->start - block->base >= (ptrdiff_t)TC_ALIGNMENT);
    tc_assert(block->start + block->size + TC_ZONE_LEAST <= block->base + block->room);
    tc_zones_write(block);
    uint64_t serial = tc_serial_next();
    uint64_t origin = TC_FIELD(tc_origin, serial, serial % ((uint64_t)1 << TC_SERIAL_BITS)) |
                      TC_FIELD(tc_origin, thread, event.thread) |
                      TC_FIELD(tc_origin, checked, tc_debug_is_on());
    uint64_t status =
        TC_FIELD(tc_status, size, tc_block_is_small(block) ? block->size : 0) |
        TC_FIELD(tc_status, state, TC_LIVE) | TC_FIELD(tc_status, call, event.call) |
        TC_FIELD(tc_status, front_log, tc_lowest_bit((size_t)(block->start - block->base))) |
        TC_FIELD(tc_status, place, tc_ledger_place(block->base)) |
        TC_FIELD(tc_status, stack, event.stack);
    if (tc_unlikely(!tc_block_is_small(block))) {
        tc_store(&tc_ledger_extent(block)->size, block->size);
        tc_store(&tc_ledger_extent(block)->room, block->room);
    }
    tc_store(&block->record->origin.word, origin);
    tc_store_release(&block->record->status.word, status);
    return serial;
}

static TC_COLD void *stop_debugger_at(void *start, size_t size)
{
    tc_log("break_at=%zu: allocating %p (%zu-byte block); raising SIGTRAP",
           tc_load(&tc_options.break_at), start, size);
    raise(SIGTRAP);
    return start;
}

/* The caller holds no lock. */
TC_INLINE void *hand_out(const struct tc_block *block, uint64_t serial)
{
    return tc_unlikely(serial == tc_load(&tc_options.break_at))
               ? stop_debugger_at(block->start, block->size)
               : block->start;
}

TC_INLINE bool open_record(struct tc_block *block)
{
    union tc_table table = tc_ledger_table(block->base);
    if (tc_unlikely(!table.word || table.cls != block->cls))
        table = tc_ledger_swap_table(block->base, block->cls);
    block->record = tc_ledger_record(table, block->base);
    return table.word;
}

static TC_COLD void *give_up(struct tc_cache *cache, char *base)
{
    struct tc_block block;
    *tc_mark_word(base) = 0;
    tc_heap_locate(base, &block);
    tc_heap_free(cache, &block);
    return NULL;
}

/* Whether a block came from a slab that was recast before the first debug block was made. */
TC_INLINE bool is_in_recast_slab(const char *base)
{
    const struct tc_slab *slab =
        tc_unlikely(!tc_fast_is_block(tc_slab_map_entry(base), base)) ? tc_slab_of(base) : NULL;
    return slab && tc_load_acquire(&slab->survivors);
}

/* A block that is turned down goes past the cache to its slab, which no refill draws on. */
static char *alloc_base(struct tc_cache *cache, const struct tc_request *request)
{
    char *base;
    while ((base = tc_heap_alloc(cache, request)) && is_in_recast_slab(base))
        give_up(NULL, base);
    return base;
}

static TC_SLOW void *alloc_any(struct tc_cache *cache, const struct tc_request *request,
                               struct tc_event event)
{
    size_t size = request->size;
    size_t front = tc_max(request->alignment, TC_ALIGNMENT);
    struct tc_request whole = {
        .size = tc_min(front, TC_SIZE_MAX) + tc_min(size, TC_SIZE_MAX) + TC_ZONE_LEAST,
        .alignment = front,
        .zeroed = request->zeroed,
        .spare = size > ALWAYS_MOVED || !tc_debug_is_on() ? request->spare : 0};
    char *base = alloc_base(cache, &whole);
    if (!base && whole.size < TC_SIZE_MAX && tc_quarantine_drain(tc_call_name(event.call)))
        base = alloc_base(cache, &whole);
    if (!base)
        return NULL;
    struct tc_block block;
    tc_heap_locate(base, &block);
    if (!open_record(&block))
        return give_up(cache, base);
    block.start = base + front;
    block.size = size;
    if (!request->zeroed)
        tc_fill_new(block.start, size);
    if (block.span)
        tc_store(&block.span->kind, TC_DEBUG);
    return hand_out(&block, make_live(&block, event));
}

/* tc_cache_pop, with its common case in line. */
TC_INLINE char *take_small(struct tc_cache *cache, size_t cls)
{
    char *base = tc_likely(cache) ? cache->bins.of[cls].head : NULL;
    if (tc_unlikely(!base))
        return tc_cache_pop(cache, cls);
    tc_bin_set_top(&cache->bins.of[cls], cache->bins.of[cls].top - 1);
    return base;
}

void *tc_debug_alloc(struct tc_cache *cache, const struct tc_request *request,
                     struct tc_event event)
{
    const size_t zones = TC_ALIGNMENT + TC_ZONE_LEAST;
    size_t size = request->size;
    if (tc_unlikely(!tc_load_acquire(&tc_recasting_is_off)))
        tc_arenas_stop_recasting();
    if (tc_unlikely(size > TC_SMALL_MAX - zones || request->alignment > TC_ALIGNMENT ||
                    request->spare))
        return alloc_any(cache, request, event);

    size_t cls = tc_class_of(size + zones);
    tc_upkeep_count(cache, size);
    char *base = take_small(cache, cls);
    if (base && tc_unlikely(is_in_recast_slab(base)))
        base = give_up(NULL, base);
    if (tc_unlikely(!base))
        return alloc_any(cache, request, event);
    struct tc_block block = {base + TC_ALIGNMENT, size, base, tc_classes[cls].size, .cls = cls};
    if (tc_unlikely(!open_record(&block)))
        return give_up(cache, base);
    /* Whole words, since the tail zone is written next. */
    if (request->zeroed)
        tc_pattern_fill(block.start, tc_round_up(size, TC_ZONE_LEAST), 0);
    else
        tc_fill_new(block.start, tc_round_up(size, TC_ZONE_LEAST));
    return hand_out(&block, make_live(&block, event));
}

static size_t most_in_place(const struct tc_block *block)
{
    return block->room - (size_t)(block->start - block->base) - TC_ZONE_LEAST;
}

static void *set_size(const struct tc_block *block, size_t size, struct tc_event event)
{
    struct tc_block resized = *block;
    resized.size = size;
    struct tc_lock *lock = tc_quarantine_lock_own();
    uint64_t serial = make_live(&resized, event);
    tc_lock_release(lock, TC_RANK_SHARD);
    tc_fill_new(block->start + block->size, tc_excess(size, block->size));
    return hand_out(&resized, serial);
}

void *tc_debug_resize(const struct tc_block *block, size_t size, struct tc_event event)
{
    size_t most = most_in_place(block);
    bool may_stay = size > ALWAYS_MOVED || size == block->size || !tc_origin_of(block).checked;
    if (!may_stay || size > most || (size < most / 2 && size < block->size))
        return NULL;
    return set_size(block, size, event);
}

void tc_debug_stretch(const struct tc_block *block, size_t least, size_t most,
                      struct tc_event event)
{
    if (least <= most_in_place(block))
        set_size(block, tc_min(most, most_in_place(block)), event);
}
