/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The lists of caches: those of the threads, those of threads that a fork has left behind, and a
 * few spare ones. One lock guards all three.
 */
#ifndef TC_CACHE_REGISTRY_H
#define TC_CACHE_REGISTRY_H

#include "cache/cache.h"

extern TC_HIDDEN struct tc_lock tc_registry_lock;
extern TC_HIDDEN struct cds_list_head tc_caches;
extern TC_HIDDEN size_t tc_cache_count;

void tc_registry_init(void);

/* An empty cache that is on no list, or NULL. It is a spare one, or a new one if `may_map`. */
struct tc_cache *tc_registry_new_cache(bool may_map);
void tc_registry_add(struct tc_cache *cache);
/* Takes the memory of one that has left the list. */
void tc_registry_recycle(struct tc_cache *cache);

/* In a forked child: every cache but this one, which may be NULL, is now lost. */
void tc_registry_keep_only(struct tc_cache *own);
/* Takes a lost cache off its list, or returns NULL. */
struct tc_cache *tc_registry_take_lost(void);

/* The threads' caches and the lost ones. */
size_t tc_threads_to_visit(void);

/* Sets the `limit` of every cache, now and to come. */
void tc_threads_set_fast_limit(size_t limit);

/* With the gate closed: waits until no thread is inside. */
void tc_threads_await_outside(void);

/* Whether any cache's `at_work_in` names this. It needs the registry's lock, or a new child. */
bool tc_threads_at_work_in(const void *object);

struct tc_cache_totals {
    size_t caches;
    size_t blocks[TC_CLASSES];
    size_t medium_bytes;
    size_t mapped_bytes; /* of the caches themselves */
};

/* Exact while the other threads are still. */
void tc_threads_count(struct tc_cache_totals *totals);

/* Visits the memory of every cache, spare ones too. Needs the registry's lock. */
void tc_threads_walk(tc_range_visitor *visit, void *context);

void tc_threads_lock_step(enum tc_lock_step step);

#endif
