/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Thread start, exit and death. */
#include "cache/threads.h"

#include "arena/idle.h"
#include "cache/budget.h"
#include "cache/gate.h"
#include "cache/takeback.h"
#include "span/resident.h"
#include "sys/clock.h"

#include <errno.h>

const struct tc_bins tc_no_bins;
TC_THREAD_LOCAL struct tc_bins *tc_thread_bins = (struct tc_bins *)&tc_no_bins;
static TC_THREAD_LOCAL bool has_exited;

static pthread_key_t exit_key;
static bool have_exit_key;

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
    tc_registry_recycle(cache);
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
    tc_lock_acquire(&tc_registry_lock, TC_RANK_CACHES);
    cds_list_del(&cache->link);
    tc_lower(&tc_cache_count, 1);
    tc_lock_release(&tc_registry_lock, TC_RANK_CACHES);
    dispose(cache);
    /* No call of this thread's is left to do it in slices. */
    if (tc_load(&tc_review_is_due))
        tc_idle_review(&TC_ENDLESS_SLICE);
    tc_gate_leave();
}

void tc_threads_init(void)
{
    tc_registry_init();
    have_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
}

static struct tc_cache *register_cache(void)
{
    /* The caches of dead threads are used up before the number of caches grows. */
    struct tc_cache *cache = tc_registry_new_cache(false);
    if (!cache) {
        tc_threads_visit(TC_CANDIDATES, UINT32_MAX);
        cache = tc_registry_new_cache(true);
    }
    if (!cache)
        return NULL;
    cache->arena = tc_arena_join();
    cache->tick_ms = tc_clock_ms();
    tc_budget_count_awake(1);
    tc_budget_update_share(cache);
    hold_alive_mutex(cache);
    tc_registry_add(cache);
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

/* Returns how many it has reclaimed. */
static size_t reclaim_lost(size_t most, struct tc_freed_twice *found)
{
    size_t count = 0;
    for (struct tc_cache *cache; count < most && (cache = tc_registry_take_lost()); count++) {
        tc_takeback_lost(cache, found);
        tc_registry_recycle(cache);
    }
    return count;
}

bool tc_threads_visit(size_t most, uint64_t idle_ms)
{
    bool any_closed = false;
    CDS_LIST_HEAD(dead);
    struct tc_freed_twice found = {NULL, 0};
    struct tc_cache *cache;
    struct tc_cache *next;
    tc_assert(tc_gate_depth > 0);
    most -= reclaim_lost(most, &found);
    tc_lock_acquire(&tc_registry_lock, TC_RANK_CACHES);
    for (most = tc_min(most, tc_cache_count); most; most--) {
        cache = cds_list_entry(tc_caches.next, struct tc_cache, link);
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
        any_closed |= !died && cache->state == TC_CACHE_CLOSED && cache->held;
        cds_list_del(&cache->link);
        cds_list_add_tail(&cache->link, died ? &dead : &tc_caches);
        tc_lower(&tc_cache_count, died);
    }
    tc_lock_release(&tc_registry_lock, TC_RANK_CACHES);
    if (tc_unlikely(found.block))
        tc_found_double_free(found.block, found.size);
    cds_list_for_each_entry_safe (cache, next, &dead, link)
        dispose(cache);
    return any_closed;
}

/* The lost caches wait for a visit: many children only call exec, and need not pay for them. */
void tc_threads_after_fork(void)
{
    struct tc_cache *own = tc_thread_cache();
    tc_registry_keep_only(own);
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
