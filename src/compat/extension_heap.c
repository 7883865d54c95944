/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* MallocExtension's methods for one block, for the calling thread, and for releasing memory. */
#include "api/slow.h"
#include "block/whole.h"
#include "compat/extension.h"
#include "compat/flags.h"
#include "heap/stats.h"

/* Damage is reported, and aborts the program. */
bool tc_ext_verify_all(TC_SELF)
{
    tcalloc_check_heap();
    return true;
}

/* A program's own operator new may hand out any address, so only freed memory is known as wrong. */
bool tc_ext_verify_block(TC_SELF, const void *p)
{
    struct tc_block block;
    tc_start();
    tc_block_find(p, &block);
    return block.state != TC_BLOCK_FREED;
}

size_t tc_ext_estimated_size(TC_SELF, size_t size)
{
    return tc_max(tc_size_for_flags(size, 0), size);
}

size_t tc_ext_allocated_size(TC_SELF, const void *p)
{
    return tc_slow_usable_size((void *)p);
}

enum tc_ownership tc_ext_ownership(TC_SELF, const void *p)
{
    struct tc_block block;
    tc_start();
    tc_block_locate(p, &block);
    return tc_block_exists(&block) ? TC_OWNED : TC_NOT_OWNED;
}

void tc_ext_mark_idle(TC_SELF)
{
    tcalloc_thread_flush();
}

void tc_ext_mark_busy(TC_SELF)
{
    tc_start();
}

size_t tc_ext_thread_cache_size(TC_SELF)
{
    const struct tc_cache *cache = tc_thread_cache();
    return cache ? tc_cache_bytes(cache, 0) : 0;
}

void tc_ext_release(TC_SELF, size_t size)
{
    struct tc_stats stats;
    struct tc_cache *cache = tc_start();
    tc_heap_stats(&stats);
    if (size)
        tc_trim(cache, tc_excess(stats.dirty, size));
}

void tc_ext_release_all(TC_SELF)
{
    tc_trim(tc_start(), 0);
}
