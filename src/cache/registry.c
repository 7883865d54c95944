/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The memory of caches, and what is done to all of them at once. */
#include "cache/registry.h"

#include "base/shown.h"
#include "cache/gate.h"
#include "cache/takeback.h"
#include "sys/futex.h"
#include "sys/memory.h"

#include <string.h>

struct tc_lock tc_registry_lock;
CDS_LIST_HEAD(tc_caches);
size_t tc_cache_count;
static CDS_LIST_HEAD(lost_caches);
static size_t lost_count;
static CDS_LIST_HEAD(spares);
static size_t spare_count;
static size_t fast_limit;

static size_t cache_size;
static struct tc_cache *first_cache; /* from the static metadata, so never unmapped */
TC_SHOW_LIST(tc_caches);
TC_SHOW_LIST(lost_caches);
TC_SHOW_LIST(spares);
TC_SHOW(lost_count);
TC_SHOW(tc_cache_count);
TC_SHOW(spare_count);
TC_SHOW(cache_size);

void tc_registry_init(void)
{
    cache_size =
        tc_round_up(sizeof(struct tc_cache) + tc_cache_slots() * sizeof(void *), tc_page_size);
    first_cache = tc_metadata_alloc(cache_size);
    if (first_cache)
        tc_registry_recycle(first_cache);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it misreads the atomic store */
static struct tc_cache *take_first(struct cds_list_head *list, size_t *count)
{
    struct tc_cache *cache = NULL;
    if (!tc_load(count))
        return NULL;
    tc_lock_acquire(&tc_registry_lock, TC_RANK_CACHES);
    if (*count) {
        cache = cds_list_entry(list->next, struct tc_cache, link);
        cds_list_del(&cache->link);
        tc_lower(count, 1);
    }
    tc_lock_release(&tc_registry_lock, TC_RANK_CACHES);
    return cache;
}

struct tc_cache *tc_registry_take_lost(void)
{
    return take_first(&lost_caches, &lost_count);
}

struct tc_cache *tc_registry_new_cache(bool may_map)
{
    struct tc_cache *cache = take_first(&spares, &spare_count);
    if (cache)
        return memset(cache, 0, sizeof *cache);
    return may_map ? (struct tc_cache *)tc_memory_map(cache_size) : NULL;
}

void tc_registry_recycle(struct tc_cache *cache)
{
    bool keep = tc_load(&spare_count) < TC_SPARE_CACHES || cache == first_cache;
    if (!keep && tc_memory_unmap((char *)cache, cache_size))
        return;
    tc_lock_acquire(&tc_registry_lock, TC_RANK_CACHES);
    cds_list_add(&cache->link, &spares);
    tc_raise(&spare_count, 1);
    tc_lock_release(&tc_registry_lock, TC_RANK_CACHES);
}

void tc_registry_add(struct tc_cache *cache)
{
    tc_lock_acquire(&tc_registry_lock, TC_RANK_CACHES);
    cache->bins.limit = fast_limit;
    cds_list_add_tail(&cache->link, &tc_caches);
    tc_raise(&tc_cache_count, 1);
    tc_lock_release(&tc_registry_lock, TC_RANK_CACHES);
}

/* It writes to only a few caches, however many there are: each write copies a page. */
void tc_registry_keep_only(struct tc_cache *own)
{
    /* An earlier handler may have started a thread, which may be reading the statistics. */
    tc_lock_acquire(&tc_registry_lock, TC_RANK_CACHES);
    size_t kept = own != NULL;
    if (tc_cache_count > kept) {
        if (own)
            cds_list_del(&own->link);
        cds_list_splice(&tc_caches, &lost_caches);
        CDS_INIT_LIST_HEAD(&tc_caches);
        if (own)
            cds_list_add(&own->link, &tc_caches);
        tc_raise(&lost_count, tc_cache_count - kept);
        tc_store(&tc_cache_count, kept);
    }
    tc_lock_release(&tc_registry_lock, TC_RANK_CACHES);
}

void tc_cache_reopen(struct tc_cache *cache)
{
    tc_lock_acquire(&tc_registry_lock, TC_RANK_CACHES);
    if (cache->state != TC_CACHE_OPEN)
        tc_takeback_undo(cache);
    tc_store(&cache->bins.limit, fast_limit);
    tc_lock_release(&tc_registry_lock, TC_RANK_CACHES);
}

void tc_threads_set_fast_limit(size_t limit)
{
    struct tc_cache *cache;
    tc_lock_acquire(&tc_registry_lock, TC_RANK_CACHES);
    fast_limit = limit;
    cds_list_for_each_entry (cache, &tc_caches, link) {
        if (cache->state == TC_CACHE_OPEN)
            tc_store(&cache->bins.limit, limit);
    }
    tc_lock_release(&tc_registry_lock, TC_RANK_CACHES);
}

size_t tc_threads_to_visit(void)
{
    return tc_load(&tc_cache_count) + tc_load(&lost_count);
}

static bool any_inside(void)
{
    const struct tc_cache *cache;
    bool inside = tc_load_ordered(&tc_inside_without_cache);
    tc_lock_acquire(&tc_registry_lock, TC_RANK_CACHES);
    cds_list_for_each_entry (cache, &tc_caches, link)
        inside |= tc_load_ordered(&cache->inside);
    tc_lock_release(&tc_registry_lock, TC_RANK_CACHES);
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

bool tc_threads_at_work_in(const void *object)
{
    const struct tc_cache *cache;
    cds_list_for_each_entry (cache, &tc_caches, link) {
        if (tc_load_ordered(&cache->at_work_in) == object)
            return true;
    }
    return false;
}

static void add_cache(struct tc_cache_totals *totals, const struct tc_cache *cache)
{
    totals->medium_bytes += tc_cache_bytes(cache, TC_CLASSES);
    for (size_t cls = 0; cls < TC_CLASSES; cls++)
        totals->blocks[cls] += tc_bin_peek(cache, cls);
}

void tc_threads_count(struct tc_cache_totals *totals)
{
    const struct tc_cache *cache;
    memset(totals, 0, sizeof *totals);
    tc_lock_acquire(&tc_registry_lock, TC_RANK_CACHES);
    totals->caches = tc_cache_count;
    totals->mapped_bytes = tc_excess(tc_cache_count + lost_count + spare_count, 1) * cache_size;
    cds_list_for_each_entry (cache, &tc_caches, link)
        add_cache(totals, cache);
    cds_list_for_each_entry (cache, &lost_caches, link)
        add_cache(totals, cache);
    tc_lock_release(&tc_registry_lock, TC_RANK_CACHES);
}

void tc_threads_walk(tc_range_visitor *visit, void *context)
{
    const struct tc_cache *cache;
    cds_list_for_each_entry (cache, &tc_caches, link)
        visit((const char *)cache, cache_size, context);
    cds_list_for_each_entry (cache, &lost_caches, link)
        visit((const char *)cache, cache_size, context);
    cds_list_for_each_entry (cache, &spares, link)
        visit((const char *)cache, cache_size, context);
}

void tc_threads_lock_step(enum tc_lock_step step)
{
    tc_lock_step(&tc_registry_lock, TC_RANK_CACHES, step);
}
