/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* MallocExtension's named figures, and its settings. */
#include "api/startup.h"
#include "cache/threads.h"
#include "compat/controls.h"
#include "compat/extension.h"
#include "compat/figures.h"
#include "stats/totals.h"
#include "sys/options.h"

#include <stdio.h>
#include <string.h>

#define CACHE_BUDGET "tcmalloc.max_total_thread_cache_bytes"
#define KEEP_NOTHING "tcmalloc.aggressive_memory_decommit"

static double release_rate = 1;

static size_t bytes_in_thread_caches(void)
{
    struct tc_cache_totals caches;
    tc_threads_count(&caches);
    size_t bytes = caches.medium_bytes;
    for (size_t cls = 0; cls < TC_CLASSES; cls++)
        bytes += caches.blocks[cls] * tc_classes[cls].size;
    return bytes;
}

bool tc_ext_get_property(TC_SELF, const char *name, size_t *value)
{
    struct tc_stats stats;
    tc_start();
    tc_stats_read(&stats);
    size_t resident = tc_bytes_unpurged(&stats);
    size_t in_threads = tc_min(bytes_in_thread_caches(), stats.cached);
    /* Pages that have been purged inside slabs count as given back. */
    size_t purged_in_slabs =
        tc_min(tc_excess(stats.mapped - stats.clean, resident), stats.slab_free);
    const struct {
        const char *name;
        size_t value;
    } properties[] = {
        {"generic.current_allocated_bytes", stats.live},
        {"generic.heap_size", stats.mapped},
        {"generic.total_physical_bytes", resident + stats.metadata},
        {CACHE_BUDGET, tc_load(&tc_options.cache_budget)},
        {"tcmalloc.current_total_thread_cache_bytes", in_threads},
        {"tcmalloc.thread_cache_free_bytes", in_threads},
        {"tcmalloc.transfer_cache_free_bytes", stats.cached - in_threads},
        {"tcmalloc.central_cache_free_bytes", stats.slab_free - purged_in_slabs},
        {"tcmalloc.pageheap_free_bytes", stats.dirty},
        {"tcmalloc.pageheap_unmapped_bytes", stats.clean + purged_in_slabs},
        {"tcmalloc.pageheap_committed_bytes", stats.mapped - stats.clean - purged_in_slabs},
        {"tcmalloc.slack_bytes", stats.dirty + stats.clean + purged_in_slabs},
        {KEEP_NOTHING, tc_load(&tc_options.decay_ms) == 0},
    };
    for (size_t i = 0; name && value && i < TC_COUNT_OF(properties); i++) {
        if (strcmp(name, properties[i].name) == 0) {
            *value = properties[i].value;
            return true;
        }
    }
    return false;
}

/* Puts this time in force, or else gives the choice back to the strategy if it was in force. */
static void switch_decay(size_t ms, bool on)
{
    tc_start();
    if (on || tc_load(&tc_options.decay_ms) == ms)
        tc_ctl_set_decay(on ? ms : TC_UNSET);
}

bool tc_ext_set_property(TC_SELF, const char *name, size_t value)
{
    char setting[64];
    if (name && strcmp(name, KEEP_NOTHING) == 0) {
        switch_decay(0, value);
        return true;
    }
    snprintf(setting, sizeof setting, "cache_budget=%zu", tc_min(value, PTRDIFF_MAX));
    return name && strcmp(name, CACHE_BUDGET) == 0 && tcalloc_set_option(setting) == 0;
}

double tc_ext_get_release_rate(TC_SELF)
{
    double rate;
    __atomic_load(&release_rate, &rate, __ATOMIC_RELAXED);
    return rate;
}

void tc_ext_set_release_rate(TC_SELF, double rate)
{
    __atomic_store(&release_rate, &rate, __ATOMIC_RELAXED);
    switch_decay(TC_DECAY_NEVER, rate <= 0);
}
