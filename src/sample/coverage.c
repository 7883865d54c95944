/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Counting guarded and unguarded blocks. */
#include "sample/coverage.h"

#include "base/shown.h"
#include "sample/pool.h"
#include "sys/log.h"
#include "sys/options.h"

static struct tc_coverage totals;
static bool said;
TC_SHOW(totals);

struct tc_coverage tc_coverage_read(void)
{
    return (struct tc_coverage){tc_load(&totals.blocks), tc_load(&totals.bytes),
                                tc_load(&totals.slack), tc_load(&totals.unguarded)};
}

void tc_coverage_add(const struct tc_block *block)
{
    tc_atomic_add(&totals.blocks, 1);
    tc_atomic_add(&totals.bytes, block->size);
    tc_atomic_add(&totals.slack, block->room - block->size);
}

void tc_coverage_remove(const struct tc_block *block)
{
    tc_atomic_sub(&totals.blocks, 1);
    tc_atomic_sub(&totals.bytes, block->size);
    tc_atomic_sub(&totals.slack, block->room - block->size);
}

/*
 * guard=1 promises every block. A sample is still one without its large or profiled blocks, but
 * not once the smallest slots, which most blocks need, have run out.
 */
static bool is_worth_saying(size_t size, size_t alignment, enum tc_miss why)
{
    return tc_load(&tc_options.guard) == 1 ||
           (why == TC_MISS_NO_SLOT && tc_max(size, alignment) <= tc_page_size);
}

void tc_coverage_miss(size_t size, size_t alignment, enum tc_miss why)
{
    static const char *const no_slot[] = {
        [TC_GUARD_POOL_GROWING] = "the pool cannot grow to hold it",
        [TC_GUARD_POOL_FIXED_BY_OPTIONS] = "the pool, which guard_pool limits, has no slot for it",
        [TC_GUARD_POOL_FIXED_BY_KERNEL] =
            "the pool has no slot for it, and cannot grow without MADV_GUARD_INSTALL (Linux 6.13)",
        [TC_GUARD_POOL_FIXED_BY_LIMITS] =
            "the pool has no slot for it, and limits on virtual memory keep it from growing",
    };
    tc_atomic_add(&totals.unguarded, 1);
    if (is_worth_saying(size, alignment, why) && !tc_exchange(&said, true))
        tc_log("guard: a %zu-byte block goes unguarded: %s; stats=1 counts such blocks", size,
               why == TC_MISS_PROFILED ? "the heap profile has sampled it"
                                       : no_slot[tc_guard_pool.kind]);
}
