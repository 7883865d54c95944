/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table of controls. What we cannot honour, be it a name or a value, gives ENOENT. */
#include "compat/controls.h"

#include "api/setting.h"
#include "cache/spans.h"
#include "compat/arenas.h"
#include "compat/export.h"
#include "compat/figures.h"
#include "leak/tasks.h"
#include "sample/dump.h"
#include "sample/profile.h"
#include "sys/futex.h"
#include "sys/options_jemalloc.h"

#include <sys/types.h>

static void discard(TC_UNUSED void *context, TC_UNUSED const char *bytes, TC_UNUSED size_t length)
{
}

static int toggle(struct tc_query *query, bool is_on, const char *off, const char *on)
{
    struct tc_text why = {.sink = discard};
    query->out = is_on;
    return query->writes && (bool)query->in != is_on && tc_set_option(is_on ? off : on, &why)
               ? EFAULT
               : 0;
}

static int version(struct tc_query *query)
{
    return tc_query_answer(query, (uintptr_t)TC_JEMALLOC_VERSION);
}

static int epoch(struct tc_query *query)
{
    if (query->writes)
        tc_epoch_advance();
    return tc_query_answer(query, tc_epoch());
}

static int option(struct tc_query *query)
{
    return tc_query_answer(query, tc_load((size_t *)((char *)&tc_options + query->detail)));
}

static int background_thread(struct tc_query *query)
{
    const unsigned patience_ms = 1000;
    bool was_on = tc_load(&tc_options.purge_thread);
    bool leaves_one_thread = query->writes && !query->in && was_on && tc_tasks_count() == 2;
    int error = toggle(query, was_on, "purge_thread=0", "purge_thread=1");
    if (!error && query->writes && query->in && !was_on)
        tc_store(&tc_jemalloc_owns_purge_thread, true);
    /* Programs turn it off before a call that needs them to have one thread, such as unshare. */
    for (unsigned ms = 0; leaves_one_thread && ms < patience_ms && tc_tasks_count() == 2; ms++)
        tc_sleep_ms(1);
    return error;
}

/* Threads and their caches. */

static int thread_arena(struct tc_query *query)
{
    if (query->writes && query->in >= tc_indices_automatic())
        return tc_index_heap(query->in) ? ENOENT : EFAULT;
    return tc_query_answer(query, 0);
}

static int has_caches(struct tc_query *query)
{
    return tc_query_keep(query, tc_load(&tc_options.cache_budget) != 0);
}

static int flush(TC_UNUSED struct tc_query *query)
{
    tcalloc_thread_flush();
    return 0;
}

static int create_cache(struct tc_query *query)
{
    return tc_cache_id_create(&query->out);
}

static int flush_cache(struct tc_query *query)
{
    return !query->writes ? EINVAL : tc_cache_id_exists(query->in) ? flush(query) : EFAULT;
}

static int destroy_cache(struct tc_query *query)
{
    int error = flush_cache(query);
    if (!error)
        tc_cache_id_destroy(query->in);
    return error;
}

/* Sizes and figures. */

static int page_size(struct tc_query *query)
{
    return tc_query_answer(query, tc_page_size);
}

static int class_size(struct tc_query *query)
{
    return tc_query_answer(query, tc_classes[query->cls].size);
}

static int class_blocks(struct tc_query *query)
{
    return tc_query_answer(query, tc_classes[query->cls].blocks);
}

static int class_slab_size(struct tc_query *query)
{
    return tc_query_answer(query, tc_classes[query->cls].slab_size);
}

static int total(struct tc_query *query)
{
    return tc_query_answer(query, tc_figure(query->detail, query->cls));
}

/* The heap profile. */

static int has_profile(struct tc_query *query)
{
    return tc_query_answer(query, tc_dump_prefix() != NULL);
}

static int profile_active(struct tc_query *query)
{
    return toggle(query, tc_profile_is_on(), "profile_active=0", "profile_active=1");
}

static int profile_interval(struct tc_query *query)
{
    size_t bytes = tc_profile_interval();
    return tc_is_power_of_two(bytes) ? tc_query_answer(query, tc_highest_bit(bytes)) : ENOENT;
}

static int profile_dump(struct tc_query *query)
{
    const char *path = (const char *)query->in;
    if (!tc_dump_prefix())
        return ENOENT;
    return tc_dump_write_for_jemalloc(path) ? EFAULT : 0;
}

static int profile_prefix(struct tc_query *query)
{
    const char *prefix = (const char *)query->in;
    return !prefix ? EINVAL : !*prefix || tc_dump_set_prefix(prefix, false) ? EFAULT : 0;
}

#define ACTS 0, 0, false
#define READS(type) sizeof(type), 0, false
#define WRITES(type) 0, sizeof(type), false
#define BOTH(type) sizeof(type), sizeof(type), false
#define OPTION(field) option, offsetof(struct tc_options, field)

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
const struct tc_control tc_controls[] = {
    {"version", READS(char *), version},
    {"epoch", BOTH(uint64_t), epoch},
    {"background_thread", BOTH(bool), background_thread},
    {"config.debug", READS(bool), NULL, TC_TESTING},
    {"config.fill", READS(bool), NULL, true},
    {"config.prof", READS(bool), NULL, true},
    {"config.stats", READS(bool), NULL, true},
    {"opt.background_thread", READS(bool), OPTION(purge_thread)},
    {"opt.dirty_decay_ms", READS(ssize_t), tc_ctl_arena_dirty_decay},
    {"opt.muzzy_decay_ms", READS(ssize_t), tc_ctl_arena_muzzy_decay},
    {"opt.narenas", READS(unsigned), OPTION(arenas)},
    {"opt.stats_print", READS(bool), OPTION(stats)},
    {"opt.tcache", READS(bool), has_caches},
    {"opt.prof", READS(bool), has_profile},
    {"opt.prof_active", READS(bool), OPTION(profile_active)},
    {"opt.lg_prof_sample", READS(size_t), profile_interval},
    {"thread.arena", BOTH(unsigned), thread_arena},
    {"thread.idle", ACTS, flush},
    {"thread.tcache.enabled", BOTH(bool), has_caches},
    {"thread.tcache.flush", ACTS, flush},
    {"tcache.create", sizeof(unsigned), 0, true, create_cache},
    {"tcache.flush", WRITES(unsigned), flush_cache},
    {"tcache.destroy", WRITES(unsigned), destroy_cache},
    {"arena.@.initialized", READS(bool), tc_ctl_arena_initialized},
    {"arena.@.decay", ACTS, tc_ctl_arena_decay},
    {"arena.@.purge", ACTS, tc_ctl_arena_purge},
    {"arena.@.reset", ACTS, tc_ctl_arena_reset},
    {"arena.@.destroy", ACTS, tc_ctl_arena_destroy},
    {"arena.@.dirty_decay_ms", BOTH(ssize_t), tc_ctl_arena_dirty_decay},
    {"arena.@.muzzy_decay_ms", BOTH(ssize_t), tc_ctl_arena_muzzy_decay},
    {"arenas.narenas", READS(unsigned), tc_ctl_arena_limit},
    {"arenas.create", sizeof(unsigned), sizeof(void *), true, tc_ctl_arena_create},
    {"arenas.lookup", sizeof(unsigned), sizeof(void *), false, tc_ctl_arena_lookup},
    {"arenas.dirty_decay_ms", BOTH(ssize_t), tc_ctl_arena_dirty_decay},
    {"arenas.muzzy_decay_ms", BOTH(ssize_t), tc_ctl_arena_muzzy_decay},
    {"arenas.quantum", READS(size_t), NULL, TC_ALIGNMENT},
    {"arenas.page", READS(size_t), page_size},
    {"arenas.tcache_max", READS(size_t), NULL, TC_CACHED_MAX},
    {"arenas.nbins", READS(unsigned), NULL, TC_CLASSES},
    {"arenas.bin.#.size", READS(size_t), class_size},
    {"arenas.bin.#.nregs", READS(uint32_t), class_blocks},
    {"arenas.bin.#.slab_size", READS(size_t), class_slab_size},
    {"prof.active", BOTH(bool), profile_active},
    {"prof.dump", WRITES(char *), profile_dump},
    {"prof.prefix", WRITES(char *), profile_prefix},
    {"prof.lg_sample", READS(size_t), profile_interval},
    {"stats.allocated", READS(size_t), total, TC_ALLOCATED},
    {"stats.active", READS(size_t), total, TC_ACTIVE},
    {"stats.metadata", READS(size_t), total, TC_METADATA},
    {"stats.metadata_thp", READS(size_t), NULL, 0},
    {"stats.resident", READS(size_t), total, TC_RESIDENT},
    {"stats.mapped", READS(size_t), total, TC_MAPPED},
    {"stats.retained", READS(size_t), total, TC_RETAINED},
    {"stats.arenas.@.nthreads", READS(unsigned), tc_ctl_arena_figure, TC_THREADS},
    {"stats.arenas.@.pactive", READS(size_t), tc_ctl_arena_figure, TC_ACTIVE_PAGES},
    {"stats.arenas.@.pdirty", READS(size_t), tc_ctl_arena_figure, TC_DIRTY_PAGES},
    {"stats.arenas.@.pmuzzy", READS(size_t), NULL, 0},
    {"stats.arenas.@.mapped", READS(size_t), tc_ctl_arena_figure, TC_MAPPED},
    {"stats.arenas.@.resident", READS(size_t), tc_ctl_arena_figure, TC_RESIDENT},
    {"stats.arenas.@.retained", READS(size_t), tc_ctl_arena_figure, TC_RETAINED},
    {"stats.arenas.@.small.allocated", READS(size_t), tc_ctl_arena_figure, TC_SMALL_BYTES},
    {"stats.arenas.@.large.allocated", READS(size_t), tc_ctl_arena_figure, TC_LARGE_BYTES},
    {"stats.arenas.@.bins.#.curregs", READS(size_t), tc_ctl_arena_figure, TC_LIVE_BLOCKS},
    {"stats.arenas.@.bins.#.curslabs", READS(size_t), tc_ctl_arena_figure, TC_SLABS},
};

const size_t tc_control_count = TC_COUNT_OF(tc_controls);
