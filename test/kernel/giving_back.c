/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What must hold while memory goes back to the kernel, and afterwards. */
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "kernel/kernel.h"
#include "span/bets.h"
#include "span/collapse.h"
#include "span/purge.h"
#include "span/regions.h"
#include "support/scenario.h"
#include "sys/options.h"

static char *region;
static int awaited_advice;
static pthread_t owner;
static atomic_bool advised, owner_may_start, owner_may_unmap;

static void *give_region_back(void *unused)
{
    while (!owner_may_start)
        usleep(100);
    tc_prepare_to_give_back(region, TC_REGION);
    owner_may_unmap = true;
    return unused;
}

/* Advice that came after the owner had unmapped the region could reach anyone's memory. */
static void let_owner_overtake(const char *start, size_t size, int advice)
{
    if (advice != awaited_advice || (size_t)(region - start) >= size ||
        atomic_exchange(&advised, true))
        return;
    owner_may_start = true;
    usleep(50000);
    CHECK(!owner_may_unmap);
}

static void race_with_owner(int advice)
{
    awaited_advice = advice;
    owner = start_thread(give_region_back, NULL);
    kernel_watch_advice(let_owner_overtake);
}

/* Argument: what ends the invitation, which is a neighbour or age. */
SCENARIO(owner_waits_for_a_withdrawal)
{
    char *start = tc_memory_map_aligned((2 * TC_INVITATIONS + 3) * TC_REGION, TC_REGION);

    CHECK(start != NULL);
    region = start + TC_REGION;
    tc_invite(start, 2 * TC_REGION);
    race_with_owner(MADV_NOHUGEPAGE);
    if (strcmp(arguments[0], "neighbour") == 0)
        tc_withdraw_invitations(start, TC_REGION);
    for (size_t i = 1; i <= TC_INVITATIONS && !advised; i++)
        tc_invite(region + 2 * i * TC_REGION, TC_REGION);
    CHECK(advised);
    join_thread(owner);
}

SCENARIO(owner_waits_for_a_collapse)
{
    enum { BLOCKS = 12 * MIB / KIB };

    for (size_t i = 0; i < BLOCKS; i++) {
        char *block = ALLOC(malloc)(KIB);
        CHECK(block != NULL);
        memset(block, 1, KIB);
        if (i == BLOCKS / 2)
            region = tc_align_down(block, TC_REGION);
    }
    if (!tc_huge_pages_are_on())
        skip_test("this process may not have huge pages");
    race_with_owner(MADV_HUGEPAGE);
    tc_collapse_note_refill(region, TC_REGION);
    for (int round = 0; round < 2; round++) {
        tc_collapse_begin_round();
        tc_collapse_due(&TC_ENDLESS_SLICE);
    }
    CHECK(advised);
    join_thread(owner);
}

/* Pages count as dirty whether they were touched or not. */
SCENARIO(cap_holds_after_a_purge_by_age)
{
    static void *blocks[1024];
    size_t live = 0;

    for (; live < COUNT_OF(blocks); live++)
        CHECK((blocks[live] = ALLOC(malloc)(MIB)) != NULL);
    while (live > 810)
        ALLOC(free)(blocks[--live]);
    tc_purge_end_period(0);
    tc_purge_end_period(0);
    CHECK(tc_purge_owed(&TC_ENDLESS_SLICE));
    while (live > 500) {
        ALLOC(free)(blocks[--live]);
        CHECK_AT_MOST(tc_bytes_dirty(), 33 * MIB + tc_bytes_in_use() / 4);
    }
}

/* The growth stands for any other thread's. */
SCENARIO(cap_holds_after_a_large_free_while_growth_is_pending)
{
    char *blocks[160];

    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = memset(ALLOC(malloc)(MIB), 1, MIB);
    char *large[6];
    for (size_t i = 0; i < COUNT_OF(large); i++)
        large[i] = memset(ALLOC(malloc)(30 * MIB), 1, 30 * MIB);
    for (size_t i = 0; i < COUNT_OF(blocks); i += 2)
        ALLOC(free)(blocks[i]);
    for (size_t i = 0; i < COUNT_OF(large); i++) {
        tc_resident.growth = TC_PAGE;
        ALLOC(free)(large[i]);
        CHECK_AT_MOST(tc_bytes_dirty(), 33 * MIB + tc_bytes_in_use() / 4);
    }
}

static atomic_bool purge_has_begun;

static void hold_up_purge(const char *start, size_t size, int advice)
{
    (void)start, (void)size;
    if (advice == MADV_DONTNEED && !atomic_exchange(&purge_has_begun, true))
        usleep(100000);
}

static void *trim_all(void *unused)
{
    ALLOC(malloc_trim)(0);
    return unused;
}

SCENARIO(a_request_is_not_hopeless_while_its_room_is_being_purged)
{
    struct rlimit limit;

    tc_options.trim_threshold = 1024 * MIB;
    ALLOC(free)(ALLOC(malloc)(400 * MIB));
    kernel_watch_advice(hold_up_purge);
    pthread_t trimmer = start_thread(trim_all, NULL);
    while (!purge_has_begun)
        usleep(100);
    CHECK(getrlimit(RLIMIT_AS, &limit) == 0);
    limit.rlim_cur = proc_number("/proc/self/status", "VmSize", 10) * KIB + 8 * MIB;
    CHECK(setrlimit(RLIMIT_AS, &limit) == 0 && ALLOC(malloc)(300 * MIB) != NULL);
    join_thread(trimmer);
}
