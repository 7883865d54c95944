/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * gperftools' C functions, from its tcmalloc.h and malloc_extension_c.h. Those that are a standard
 * function under another name stand beside it in api/, as TC_GPERFTOOLS_ALIAS.
 */
#include "api/slow.h"
#include "api/startup.h"
#include "block/find.h"
#include "block/whole.h"
#include "cache/threads.h"
#include "compat/export.h"
#include "compat/figures.h"
#include "compat/flags.h"
#include "stats/figures.h"
#include "stats/totals.h"
#include "sys/options.h"

#include <stdio.h>
#include <string.h>

enum ownership { OWNED = 1, NOT_OWNED };

const char tc_anchor_gperftools;

TC_COMPAT const char *tc_version(int *major, int *minor, const char **patch)
{
    if (major)
        *major = 2;
    if (minor)
        *minor = 10;
    if (patch)
        *patch = TC_VERSION_SUFFIX;
    return "gperftools 2.10" TC_VERSION_SUFFIX;
}

TC_COMPAT size_t tc_nallocx(size_t size, int flags)
{
    return tc_size_for_flags(size, flags);
}

TC_COMPAT size_t MallocExtension_GetEstimatedAllocatedSize(size_t size)
{
    return tc_max(tc_size_for_flags(size, 0), size);
}

TC_COMPAT size_t MallocExtension_GetAllocatedSize(const void *p)
{
    return tc_slow_usable_size((void *)p);
}

TC_COMPAT enum ownership MallocExtension_GetOwnership(const void *p)
{
    struct tc_block block;
    tc_start();
    tc_block_locate(p, &block);
    return tc_block_exists(&block) ? OWNED : NOT_OWNED;
}

/* Damage is reported, and aborts the program. */
TC_COMPAT int MallocExtension_VerifyAllMemory(void)
{
    tcalloc_check_heap();
    return true;
}

static size_t bytes_in_thread_caches(void)
{
    struct tc_cache_totals caches;
    tc_threads_count(&caches);
    size_t bytes = caches.medium_bytes;
    for (size_t cls = 0; cls < TC_CLASSES; cls++)
        bytes += caches.blocks[cls] * tc_classes[cls].size;
    return bytes;
}

#define CACHE_BUDGET "tcmalloc.max_total_thread_cache_bytes"

TC_COMPAT int MallocExtension_GetNumericProperty(const char *name, size_t *value)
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
    };
    for (size_t i = 0; name && value && i < TC_COUNT_OF(properties); i++) {
        if (strcmp(name, properties[i].name) == 0) {
            *value = properties[i].value;
            return true;
        }
    }
    return false;
}

TC_COMPAT int MallocExtension_SetNumericProperty(const char *name, size_t value)
{
    char setting[64];
    snprintf(setting, sizeof setting, "cache_budget=%zu", tc_min(value, PTRDIFF_MAX));
    return name && strcmp(name, CACHE_BUDGET) == 0 && tcalloc_set_option(setting) == 0;
}

struct buffer {
    char *next;
    size_t room;
};

static void to_buffer(void *context, const char *bytes, size_t length)
{
    struct buffer *buffer = context;
    length = tc_min(length, buffer->room);
    buffer->next = mempcpy(buffer->next, bytes, length);
    buffer->room -= length;
    *buffer->next = '\0';
}

TC_COMPAT void MallocExtension_GetStats(char *text, int size)
{
    if (size <= 0)
        return;
    *text = '\0';
    struct buffer buffer = {text, (size_t)size - 1};
    tc_start();
    tc_figures_print(&(struct tc_text){.sink = to_buffer, .context = &buffer}, TCALLOC_TEXT);
}

TC_COMPAT void MallocExtension_ReleaseFreeMemory(void)
{
    tc_trim(tc_start(), 0);
}

TC_COMPAT void MallocExtension_ReleaseToSystem(size_t size)
{
    struct tc_stats stats;
    struct tc_cache *cache = tc_start();
    tc_heap_stats(&stats);
    if (size)
        tc_trim(cache, tc_excess(stats.dirty, size));
}

TC_COMPAT void MallocExtension_MarkThreadIdle(void)
{
    tcalloc_thread_flush();
}

TC_COMPAT void MallocExtension_MarkThreadTemporarilyIdle(void)
{
    tcalloc_thread_flush();
}

TC_COMPAT void MallocExtension_MarkThreadBusy(void)
{
    tc_start();
}
