/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Taking a shard away from its owner. */
#include "user/bias.h"

#include "cache/registry.h"
#include "sys/clock.h"
#include "sys/fence.h"
#include "sys/futex.h"

/* From then on a run takes so long that one wait for each is little beside it. */
#define MOST_ENDS 4

bool tc_bias_withdraw(struct tc_bias *bias)
{
    if (!bias->owner || bias->owner == tc_thread_cache())
        return false;
    (void)tc_exchange(&bias->owner, NULL);
    bias->run = 0;
    return true;
}

void tc_bias_await_stores(void)
{
    if (tc_fence_all_threads())
        return;
    /* Signals may cut every sleep short. */
    const uint32_t never_woken = 0;
    const struct timespec bound = {.tv_nsec = TC_OWNER_SEEN_US * 1000L};
    uint64_t start = tc_clock_us();
    while (tc_futex_wait(&never_woken, 0, &bound) && tc_clock_us() <= start + TC_OWNER_SEEN_US)
        continue;
}

void tc_bias_await_owner(const struct tc_bias *bias)
{
    for (bool at_work = true; at_work;) {
        tc_lock_acquire(&tc_registry_lock, TC_RANK_CACHES);
        at_work = tc_threads_at_work_in(bias);
        tc_lock_release(&tc_registry_lock, TC_RANK_CACHES);
        if (at_work)
            tc_sleep_ms(1);
    }
}

void tc_bias_end(struct tc_bias *bias)
{
    if (tc_bias_withdraw(bias)) {
        bias->ends += bias->ends < MOST_ENDS;
        tc_bias_await_stores();
        tc_bias_await_owner(bias);
    }
}
