/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Thread start, exit and death. */
#include "cache/threads.h"

#include "base/shown.h"
#include "cache/budget.h"
#include "cache/gate.h"
#include "cache/takeback.h"
#include "span/purge.h"
#include "sys/clock.h"
#include "sys/futex.h"
#include "sys/memory.h"

#include <errno.h>
#include <string.h>

/* Caches kept for future threads: each saves three system calls and some page faults. */
#define MOST_SPARES 8
/* More than one, so that the dead are found faster than they can gather. */
#define LOOKS_PER_START 2

const struct tc_bins tc_no_bins;
TC_THREAD_LOCAL struct tc_bins *tc_thread_bins = (struct tc_bins *)&tc_no_bins;
static TC_THREAD_LOCAL bool has_exited;

static struct tc_lock lock;
static CDS_LIST_HEAD(caches);
static CDS_LIST_HEAD(spares);
static size_t cache_count;
static size_t spare_count;
static size_t fast_limit;

static size_t cache_size;
static struct tc_cache *first_cache; /* from the static metadata, so never unmapped */
static pthread_key_t exit_key;
static bool have_exit_key;
TC_SHOW_LIST(caches);
TC_SHOW_LIST(spares);
TC_SHOW(cache_count);
TC_SHOW(spare_count);
TC_SHOW(cache_size);

static void add_spare(struct tc_cache *cache)
{
    cds_list_add(&cache->link, &spares);
    tc_raise(&spare_count, 1);
}

static struct tc_cache *new_cache(void)
{
    struct tc_cache *cache = NULL;
    tc_lock_acquire(&lock, TC_RANK_CACHES);
    if (spare_count) {
        cache = cds_list_entry(spares.next, struct tc_cache, link);
        cds_list_del(&cache->link);
        tc_lower(&spare_count, 1);
    }
    tc_lock_release(&lock, TC_RANK_CACHES);
    if (!cache)
        return (struct tc_cache *)tc_memory_map(cache_size);
    return memset(cache, 0, sizeof *cache);
}

static void recycle(struct tc_cache *cache)
{
    bool keep = tc_load(&spare_count) < MOST_SPARES || cache == first_cache;
    if (!keep && tc_memory_unmap((char *)cache, cache_size))
        return;
    tc_lock_acquire(&lock, TC_RANK_CACHES);
    add_spare(cache);
    tc_lock_release(&lock, TC_RANK_CACHES);
}

static void hold_alive_mutex(struct tc_cache *cache)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    /* Where robust mutexes are refused, an ordinary one just never shows a death. */
    if (pthread_mutex_init(&cache->alive, &attributes) != 0)
        pthread_mutex_init(&cache->alive, NULL);
    pthread_mutexattr_destroy(&attributes);
    (void)pthread_mutex_trylock(&cache->alive);
}

void tc_cache_reopen(struct tc_cache *cache)
{
    tc_lock_acquire(&lock, TC_RANK_CACHES);
    if (cache->state != TC_CACHE_OPEN)
        tc_takeback_undo(cache);
    tc_store(&cache->bins.limit, fast_limit);
    tc_lock_release(&lock, TC_RANK_CACHES);
}

void tc_threads_set_fast_limit(size_t limit)
{
    struct tc_cache *cache;
    tc_lock_acquire(&lock, TC_RANK_CACHES);
    fast_limit = limit;
    cds_list_for_each_entry (cache, &caches, link) {
        if (cache->state == TC_CACHE_OPEN)
            tc_store(&cache->bins.limit, limit);
    }
    tc_lock_release(&lock, TC_RANK_CACHES);
}

/* The cache is out of the registry, and the caller holds its mutex. */
static void dispose(struct tc_cache *cache)
{
    pthread_mutex_unlock(&cache->alive);
    pthread_mutex_destroy(&cache->alive);
    if (cache->state != TC_CACHE_OPEN)
        tc_takeback_undo(cache);
    tc_cache_flush(cache);
    tc_arena_leave(cache->arena);
    tc_budget_count_awake(-1);
    recycle(cache);
}

/*
 * The key's value cannot be trusted: one that a dying thread set too late stays
 * in its descriptor, and glibc passes that on to the next thread on its stack.
 */
static void on_thread_exit(void *value)
{
    (void)value;
    struct tc_cache *cache = tc_thread_cache();
    has_exited = true;
    if (!cache)
        return;
    tc_thread_bins = (struct tc_bins *)&tc_no_bins;
    if (!tc_gate_try()) {
        pthread_mutex_unlock(&cache->alive); /* which leaves the cache to be reaped */
        return;
    }
    tc_lock_acquire(&lock, TC_RANK_CACHES);
    cds_list_del(&cache->link);
    cache_count--;
    tc_lock_release(&lock, TC_RANK_CACHES);
    dispose(cache);
    /* No call of this thread's is left to do it in slices. */
    if (tc_load(&tc_review_is_due))
        tc_purge_review(&TC_ENDLESS_SLICE);
    tc_gate_leave();
}

void tc_threads_init(void)
{
    cache_size =
        tc_round_up(sizeof(struct tc_cache) + tc_cache_slots() * sizeof(void *), tc_page_size);
    first_cache = tc_metadata_alloc(cache_size);
    if (first_cache)
        add_spare(first_cache);
    have_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
}

static struct tc_cache *register_cache(void)
{
    tc_threads_visit(LOOKS_PER_START, UINT32_MAX);
    struct tc_cache *cache = new_cache();
    if (!cache)
        return NULL;
    cache->arena = tc_arena_join();
    cache->tick_ms = tc_clock_ms();
    tc_budget_count_awake(1);
    tc_budget_update_share(cache);
    hold_alive_mutex(cache);
    tc_lock_acquire(&lock, TC_RANK_CACHES);
    cache->bins.limit = fast_limit;
    cds_list_add_tail(&cache->link, &caches);
    cache_count++;
    tc_lock_release(&lock, TC_RANK_CACHES);
    return cache;
}

struct tc_cache *tc_thread_start(void)
{
    /* A thread must leave the gate as it came in: with a cache, or without. */
    if (has_exited || tc_gate_depth || !tc_gate_try())
        return NULL;
    int saved_errno = errno;
    struct tc_cache *cache = register_cache();
    tc_gate_leave();

    /* Setting the key may allocate, so the cache must be in place first. */
    if (cache) {
        tc_thread_bins = &cache->bins;
        if (have_exit_key)
            pthread_setspecific(exit_key, cache);
    }
    errno = saved_errno;
    return cache;
}

void tc_threads_visit(size_t looks, uint64_t idle_ms)
{
    CDS_LIST_HEAD(dead);
    struct tc_freed_twice found = {NULL, 0};
    struct tc_cache *cache;
    struct tc_cache *next;
    tc_assert(tc_gate_depth > 0);
    tc_lock_acquire(&lock, TC_RANK_CACHES);
    for (looks = tc_min(looks, cache_count); looks; looks--) {
        cache = cds_list_entry(caches.next, struct tc_cache, link);
        int error = pthread_mutex_trylock(&cache->alive);
        bool died = error == 0 || error == EOWNERDEAD;
        if (error == EOWNERDEAD)
            pthread_mutex_consistent(&cache->alive);
        /* Its bins may hold blocks of the side heap, whose slabs no arena has yet. */
        if (died && tc_gate_is_closed()) {
            pthread_mutex_unlock(&cache->alive);
            break;
        }
        if (!died)
            tc_takeback_advance(cache, idle_ms, &found);
        cds_list_del(&cache->link);
        cds_list_add_tail(&cache->link, died ? &dead : &caches);
        cache_count -= died;
    }
    tc_lock_release(&lock, TC_RANK_CACHES);
    if (tc_unlikely(found.block))
        tc_found_double_free(found.block, found.size);
    cds_list_for_each_entry_safe (cache, next, &dead, link)
        dispose(cache);
}

size_t tc_threads_with_caches(void)
{
    tc_lock_acquire(&lock, TC_RANK_CACHES);
    size_t count = cache_count;
    tc_lock_release(&lock, TC_RANK_CACHES);
    return count;
}

static bool any_inside(void)
{
    const struct tc_cache *cache;
    bool inside = tc_load_ordered(&tc_inside_without_cache);
    tc_lock_acquire(&lock, TC_RANK_CACHES);
    cds_list_for_each_entry (cache, &caches, link)
        inside |= tc_load_ordered(&cache->inside);
    tc_lock_release(&lock, TC_RANK_CACHES);
    return inside;
}

void tc_threads_await_outside(void)
{
    /* A sleep and not a yield, which would never let a thread of lower priority finish. */
    const struct timespec nap = {.tv_nsec = 20000};
    const uint32_t never_woken = 0;
    while (any_inside())
        tc_futex_wait(&never_woken, 0, &nap);
}

void tc_threads_count(struct tc_cache_totals *totals)
{
    const struct tc_cache *cache;
    memset(totals, 0, sizeof *totals);
    tc_lock_acquire(&lock, TC_RANK_CACHES);
    totals->caches = cache_count;
    totals->mapped_bytes = tc_excess(cache_count + spare_count, 1) * cache_size;
    cds_list_for_each_entry (cache, &caches, link) {
        totals->medium_bytes += tc_load(&cache->medium.bytes);
        for (size_t cls = 0; cls < TC_CLASSES; cls++)
            totals->blocks[cls] += tc_bin_peek(cache, cls);
    }
    tc_lock_release(&lock, TC_RANK_CACHES);
}

void tc_threads_walk(tc_range_visitor *visit, void *context)
{
    const struct tc_cache *cache;
    cds_list_for_each_entry (cache, &caches, link)
        visit((const char *)cache, cache_size, context);
    cds_list_for_each_entry (cache, &spares, link)
        visit((const char *)cache, cache_size, context);
}

void tc_threads_lock_step(enum tc_lock_step step)
{
    tc_lock_step(&lock, TC_RANK_CACHES, step);
}

/*
 * A lost thread may have been half way through a push or a pop, so its cached
 * blocks are left where they are, as if live. Reusing them would also copy
 * pages that the child can share with its parent.
 */
void tc_threads_after_fork(void)
{
    struct tc_cache *own = tc_thread_cache();
    struct tc_cache *cache;
    struct tc_cache *next;
    CDS_LIST_HEAD(lost);
    /* An earlier handler may have started a thread, which may be reading the statistics. */
    tc_lock_acquire(&lock, TC_RANK_CACHES);
    cds_list_for_each_entry_safe (cache, next, &caches, link) {
        if (cache != own)
            cds_list_move(&cache->link, &lost);
    }
    cache_count = own != NULL;
    tc_lock_release(&lock, TC_RANK_CACHES);
    cds_list_for_each_entry_safe (cache, next, &lost, link)
        recycle(cache);
    tc_budget_reset(own);
    tc_for_each_arena (arena)
        tc_store(&arena->threads, own && own->arena == arena);
    tc_thread_renew_mutex();
}

void tc_thread_drop_mutex(void)
{
    struct tc_cache *cache = tc_thread_cache();
    if (cache)
        pthread_mutex_unlock(&cache->alive);
}

void tc_thread_renew_mutex(void)
{
    struct tc_cache *cache = tc_thread_cache();
    if (!cache)
        return;
    /* This succeeds only if an earlier handler made the cache, and the mutex is on the list. */
    pthread_mutex_unlock(&cache->alive);
    hold_alive_mutex(cache);
}
