/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The quarantine's shards, and the way back to the heap. */
#include "debug/quarantine.h"

#include "base/shown.h"
#include "debug/queue.h"
#include "heap/heap.h"
#include "heap/upkeep.h"
#include "sys/options.h"

/* More shards mean less waiting, and a shorter stay for each thread's blocks. */
#define SHARDS 16
/* Blocks that leave under one hold of the lock. */
#define BATCH 16
/* A full shard sheds a little more than it must, so that blocks leave in batches. */
#define SLACK TC_KIB
#define BOOKKEEPING (sizeof(struct tc_waiting) + sizeof(struct tc_record))
/* The oldest blocks have left the processor's cache; fetch them this many turns ahead. */
#define PREFETCH_DISTANCE 16

static struct shard {
    struct tc_lock lock;
    struct tc_queue queue;
} TC_LINE_ALIGNED all_shards[1 + SHARDS];
TC_SHOW(all_shards);

/* The first holds the last block that was too large for a share. The rest are the threads'. */
static struct shard *const oversize = all_shards;
static struct shard *const shards = all_shards + 1;

static TC_THREAD_LOCAL uint8_t own_shard;
static size_t moves TC_LINE_ALIGNED; /* of threads to another shard */

TC_INLINE size_t share(void)
{
    size_t others = tc_load(&moves);
    return others ? tc_load(&tc_options.quarantine) / tc_min(others + 1, SHARDS)
                  : tc_load(&tc_options.quarantine);
}

TC_INLINE size_t class_of(struct tc_waiting entry)
{
    size_t room = entry.cost - BOOKKEEPING;
    return tc_likely(room <= TC_SMALL_MAX) ? tc_class_of(room) : TC_NO_CLASS;
}

static TC_SLOW void release_span(const char *base)
{
    struct tc_block block;
    tc_heap_locate(base, &block);
    tc_store(&block.span->kind, TC_ORDINARY);
    tc_heap_free(tc_thread_cache(), &block);
}

/* tc_cache_push, with its common case in line. */
TC_INLINE void release_small(size_t cls, char *base)
{
    struct tc_bins *bins = tc_thread_bins;
    if (tc_likely(bins->of[cls].top != bins->of[cls].end)) {
        tc_bin_push(&bins->of[cls], bins->of[cls].top, base);
    } else {
        tc_cache_push(tc_thread_cache(), cls, base);
        tc_upkeep_review(0);
    }
}

/* A report names the function `when`, or if that is NULL, `call`: the free that displaced it. */
TC_INLINE void release(struct tc_waiting entry, enum tc_call call, const char *when)
{
    struct tc_block block;
    tc_ledger_describe(entry.base, class_of(entry), entry.record, &block);
    tc_assert(tc_status_of(&block).state == TC_FREED);
    if ((bool)tc_origin_of(&block).checked && tc_load(&tc_options.validate) &&
        tc_unlikely(!tc_freed_block_holds(&block, entry.freed)))
        tc_report_damage(block, entry.freed, when ? when : tc_call_name(call));
    tc_store_release(&block.record->status.word, tc_status_in(tc_status_of(&block), TC_GONE));
    if (tc_unlikely(block.cls == TC_NO_CLASS)) {
        release_span(block.base);
    } else {
        *tc_mark_word(block.base) = tc_zone_mark(&block);
        release_small(block.cls, block.base);
    }
}

TC_INLINE void prefetch(const struct tc_waiting *entry)
{
    if (!entry->base)
        return;
    __builtin_prefetch(entry->record, 1);
    __builtin_prefetch(entry->base, 1);
    size_t last = entry->cost - BOOKKEEPING - 1;
    __builtin_prefetch(entry->base + tc_min(last, TC_CACHE_LINE), 1);
    __builtin_prefetch(entry->base + tc_min(last, 2 * TC_CACHE_LINE), 1);
    __builtin_prefetch(entry->base + last, 1);
    __builtin_prefetch(entry + PREFETCH_DISTANCE);
}

/* Releases the oldest blocks until no more than `limit` bytes are left, and drops the lock. */
static void shed(struct shard *shard, size_t limit, enum tc_call call, const char *when)
{
    for (;;) {
        struct tc_waiting leaving[BATCH];
        size_t count = 0;
        for (; count < BATCH && shard->queue.bytes > limit; count++) {
            leaving[count] = tc_queue_pop(&shard->queue);
            prefetch(tc_queue_peek(&shard->queue, PREFETCH_DISTANCE));
        }
        tc_lock_release(&shard->lock, TC_RANK_SHARD);
        for (size_t i = 0; i < count; i++)
            release(leaving[i], call, when);
        if (count < BATCH)
            return;
        tc_lock_acquire(&shard->lock, TC_RANK_SHARD);
    }
}

static TC_SLOW void move_on(enum tc_call call)
{
    size_t turn = tc_atomic_add(&moves, 1);
    own_shard = (uint8_t)(turn % SHARDS);
    /* A new shard makes every share smaller. Trim the others now, as their threads may be gone. */
    for (size_t i = 0; turn < SHARDS && i < turn; i++) {
        tc_lock_acquire(&shards[i].lock, TC_RANK_SHARD);
        shed(&shards[i], share(), call, NULL);
    }
}

struct tc_lock *tc_quarantine_lock_own(void)
{
    struct tc_lock *lock = &shards[own_shard].lock;
    tc_lock_acquire(lock, TC_RANK_SHARD);
    return lock;
}

static TC_SLOW void add_with_care(char *base, size_t cost, struct tc_record *record,
                                  union tc_free_record freed, bool hold)
{
    struct tc_waiting entry = {base, freed, record, cost};
    if (tc_unlikely(tc_lock_is_held(&shards[own_shard].lock)) &&
        !tc_lock_is_held(&oversize->lock)) /* as it is during a check of the whole heap */
        move_on(freed.call);
    struct shard *shard = &shards[own_shard];
    size_t limit = share();
    if (tc_unlikely(entry.cost > limit)) {
        hold = hold && limit;
        if (hold) {
            shard = oversize;
            limit = entry.cost;
        }
    }
    tc_lock_acquire(&shard->lock, TC_RANK_SHARD);
    hold = hold && tc_queue_push(&shard->queue, base, freed, record, cost);
    shed(shard, limit, freed.call, NULL);
    if (!hold)
        release(entry, freed.call, NULL);
}

void tc_quarantine_add(char *base, size_t room, struct tc_record *record,
                       union tc_free_record freed, bool hold)
{
    size_t cost = room + BOOKKEEPING;
    struct shard *shard = &shards[own_shard];
    size_t limit = share();
    if (tc_likely(hold && cost + SLACK <= limit && tc_lock_try(&shard->lock, TC_RANK_SHARD))) {
        bool held = tc_queue_push(&shard->queue, base, freed, record, cost);
        if (shard->queue.bytes > limit)
            shed(shard, limit - SLACK, freed.call, NULL);
        else
            tc_lock_release(&shard->lock, TC_RANK_SHARD);
        if (tc_likely(held))
            return;
    }
    add_with_care(base, cost, record, freed, hold);
}

bool tc_quarantine_drain(const char *when)
{
    bool any = false;
    for (struct shard *shard = all_shards; shard < shards + SHARDS; shard++) {
        tc_lock_acquire(&shard->lock, TC_RANK_SHARD);
        any |= shard->queue.bytes != 0;
        shed(shard, 0, TC_CALL_FREE, when);
    }
    return any;
}

union tc_free_record tc_quarantine_find(const char *base)
{
    union tc_free_record found = {0};
    for (struct shard *shard = all_shards; shard < shards + SHARDS; shard++) {
        tc_lock_acquire(&shard->lock, TC_RANK_SHARD);
        for (struct tc_queue rest = shard->queue; rest.bytes && !found.word;) {
            struct tc_waiting entry = tc_queue_pop(&rest);
            if (entry.base == base)
                found = entry.freed;
        }
        tc_lock_release(&shard->lock, TC_RANK_SHARD);
    }
    return found;
}

bool tc_quarantine_find_damage(struct tc_evidence *evidence)
{
    for (struct shard *shard = all_shards; shard < shards + SHARDS; shard++) {
        for (struct tc_queue rest = shard->queue; rest.bytes;) {
            struct tc_waiting entry = tc_queue_pop(&rest);
            struct tc_block block;
            tc_ledger_describe(entry.base, class_of(entry), entry.record, &block);
            if (!tc_freed_block_holds(&block, entry.freed)) {
                tc_evidence_take(evidence, &block, entry.freed);
                return true;
            }
        }
    }
    return false;
}

/*
 * The oversize shard is locked first and unlocked last. A thread that finds its own shard locked
 * can thus tell a check of the whole heap from contention.
 */
void tc_quarantine_lock_step(enum tc_lock_step step)
{
    for (size_t i = 0; i <= SHARDS; i++)
        tc_lock_step(&all_shards[step == TC_LOCK_ALL ? i : SHARDS - i].lock, TC_RANK_SHARD, step);
}
