/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The controls of arenas. All draw on the same dirty memory, so to purge one is to purge all. */
#include "arena/idle.h"
#include "block/calls.h"
#include "block/heaps.h"
#include "block/whole.h"
#include "compat/arenas.h"
#include "compat/controls.h"
#include "compat/export.h"
#include "compat/figures.h"
#include "heap/purger.h"
#include "heap/upkeep.h"
#include "sys/options.h"

#include <sys/types.h>

static bool names_all(size_t index)
{
    return index == TC_ALL_INDICES || index == tc_indices_limit();
}

int tc_ctl_arena_limit(struct tc_query *query)
{
    return tc_query_answer(query, tc_indices_limit());
}

int tc_ctl_arena_initialized(struct tc_query *query)
{
    return tc_query_answer(query,
                           !query->arena || names_all(query->arena) || tc_index_heap(query->arena));
}

int tc_ctl_arena_create(struct tc_query *query)
{
    bool has_extent_hooks = query->in;
    return has_extent_hooks ? ENOENT : tc_index_create(&query->out);
}

int tc_ctl_arena_reset(struct tc_query *query)
{
    tcalloc_heap *heap = tc_index_heap(query->arena);
    if (heap)
        tcalloc_heap_reset(heap);
    return heap ? 0 : EFAULT;
}

int tc_ctl_arena_destroy(struct tc_query *query)
{
    return tc_index_destroy(query->arena);
}

int tc_ctl_arena_lookup(struct tc_query *query)
{
    struct tc_block block;
    if (!tc_block_find_live((void *)query->in, &block))
        return EINVAL;
    return tc_query_answer(query, tc_index_of(tc_heaps_owner(&block)));
}

int tc_ctl_arena_purge(TC_UNUSED struct tc_query *query)
{
    tc_trim(tc_thread_cache(), 0);
    return 0;
}

int tc_ctl_arena_decay(TC_UNUSED struct tc_query *query)
{
    tc_upkeep_finish();
    return 0;
}

static ssize_t decay_ms(void)
{
    size_t ms = tc_load(&tc_options.decay_ms);
    if (ms == TC_UNSET)
        return 2 * (ssize_t)tc_idle_policy().period_ms;
    return ms == TC_DECAY_NEVER ? -1 : (ssize_t)ms;
}

static int check_decay(const struct tc_query *query)
{
    bool exists = query->arena < tc_indices_automatic() || tc_index_heap(query->arena);
    return !exists || (query->writes && (ssize_t)query->in < -1) ? EFAULT : 0;
}

void tc_ctl_set_decay(size_t ms)
{
    tc_store(&tc_options.decay_ms, ms);
    tc_purger_wake();
    if (ms != TC_DECAY_NEVER)
        tc_trim(tc_thread_cache(), 0);
}

/* There is one time for the process, which a created arena must not change. */
int tc_ctl_arena_dirty_decay(struct tc_query *query)
{
    int error = check_decay(query);
    if (error || tc_index_heap(query->arena))
        return error ? error : tc_query_keep(query, (uint64_t)decay_ms());
    query->out = (uint64_t)decay_ms();
    if (query->writes)
        tc_ctl_set_decay(tc_min(query->in, TC_DECAY_NEVER));
    return 0;
}

/* No page is ever muzzy: a purge gives it back outright. */
int tc_ctl_arena_muzzy_decay(struct tc_query *query)
{
    int error = check_decay(query);
    return error ? error : tc_query_keep(query, 0);
}

int tc_ctl_arena_figure(struct tc_query *query)
{
    if (names_all(query->arena))
        return tc_query_answer(query, tc_figure(query->detail, query->cls));
    return tc_arena_figure(query->arena, query->detail, query->cls, &query->out) ? 0 : ENOENT;
}
