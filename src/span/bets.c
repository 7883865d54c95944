/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Placing bets, and keeping the list of invitations. */
#include "span/bets.h"

#include "span/collapse.h"
#include "span/regions.h"
#include "sys/futex.h"
#include "sys/options.h"

/* Milliseconds to wait for a held entry. In a child, its holder may not exist. */
#define MOST_WAITS 1000

/*
 * Regions by number, so that one atomic operation changes a whole entry. Zero is none. An entry is
 * held while a thread gives advice on regions that are not its own, and their owners wait for that:
 * advice that came after they had unmapped them could reach anyone's memory.
 */
union invitation {
    uint64_t word;
    struct {
        uint32_t first, end : 31, held : 1;
    };
};

static uint64_t invitations[TC_INVITATIONS];
static uint64_t held_region;

bool tc_huge_pages_are_on(void)
{
    return tc_load(&tc_options.huge_pages) && !tc_load(&tc_huge_pages_refused);
}

struct tc_bet tc_bet_on(struct tc_space *space, size_t block_size)
{
    size_t used = tc_load(&space->used) + tc_load(&space->huge_bytes);
    size_t stake = block_size ? tc_usage_stake(&space->usage, block_size, used) : 0;
    return (struct tc_bet){stake, stake >= TC_REGION && tc_huge_pages_are_on()};
}

static union invitation regions_between(size_t first, size_t end)
{
    return (union invitation){.first = (uint32_t)first, .end = end & INT32_MAX};
}

static union invitation regions_under(const char *start, size_t size)
{
    return regions_between((uintptr_t)start / TC_REGION,
                           ((uintptr_t)start + size + TC_REGION - 1) / TC_REGION);
}

static bool overlap(union invitation a, union invitation b)
{
    return a.first < b.end && b.first < a.end;
}

static uint64_t as_held(union invitation range)
{
    range.held = true;
    return range.word;
}

/* Empties an entry if it overlaps the range. */
/* NOLINTNEXTLINE(readability-non-const-parameter): it misreads the atomic operation */
static void withdraw(uint64_t *entry, union invitation range)
{
    unsigned waits = 0;
    for (union invitation old; old.word = tc_load_ordered(entry), overlap(old, range);) {
        if (old.held && waits++ < MOST_WAITS) {
            tc_sleep_ms(1);
        } else if (tc_compare_swap(entry, &old.word, as_held(old))) {
            /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
            tc_memory_allow_huge_pages((char *)(old.first * TC_REGION),
                                       (old.end - old.first) * TC_REGION, false);
            tc_compare_swap(entry, &(uint64_t){as_held(old)}, 0);
            return;
        }
    }
}

/* Joins a neighbour if there is one, and otherwise takes the place of the oldest. */
static void remember(const char *start, size_t size)
{
    static size_t next;
    union invitation range = regions_under(start, size);
    for (size_t i = 0; i < TC_INVITATIONS; i++) {
        union invitation old = {tc_load(&invitations[i])};
        union invitation both =
            regions_between(tc_min(old.first, range.first), tc_max(old.end, range.end));
        if (!old.held && old.first <= range.end && range.first <= old.end &&
            tc_compare_swap(&invitations[i], &old.word, both.word))
            return;
    }
    uint64_t *oldest = &invitations[tc_atomic_add(&next, 1) % TC_INVITATIONS];
    while (!tc_compare_swap(oldest, &(uint64_t){0}, range.word))
        withdraw(oldest, regions_between(0, INT32_MAX));
}

void tc_invite(char *start, size_t size)
{
    tc_memory_allow_huge_pages(start, size, true);
    remember(start, size);
}

void tc_hold_region(const char *region)
{
    (void)tc_exchange(&held_region, region ? as_held(regions_under(region, TC_REGION)) : 0);
}

void tc_withdraw_invitations(const char *start, size_t size)
{
    union invitation range = regions_under(start, size);
    /* It writes, so that a thread that holds a region later sees what the caller has taken. */
    __atomic_fetch_add(&held_region, 0, __ATOMIC_SEQ_CST);
    /* This comes first, since the holder may add an invitation. */
    withdraw(&held_region, range);
    for (size_t i = 0; i < TC_INVITATIONS; i++)
        withdraw(&invitations[i], range);
}

void tc_prepare_to_give_back(char *start, size_t size)
{
    tc_withdraw_invitations(start, size);
    tc_memory_split_around(start, size);
}

/* Huge pages are left for the program's first touch to bring, since one can take milliseconds. */
void tc_bet_place(struct tc_space *space, struct tc_span *span, size_t size, struct tc_bet bet)
{
    char *end = tc_span_end(span);
    char *first_region = tc_align_up(span->start, TC_REGION);
    size_t reach = tc_excess(span->size, (size_t)(first_region - span->start));
    size_t invited = bet.huge_pages ? tc_min(reach, bet.stake) / TC_REGION * TC_REGION : 0;
    if (invited) {
        tc_memory_invite_huge_pages(first_region, invited);
        remember(first_region, invited);
        if (first_region + invited > span->start + size)
            tc_store(&space->open_region, first_region + invited - TC_REGION);
        end = first_region;
    }
    char *start = tc_align_up(span->start, tc_page_size);
    size_t small_pages = tc_excess((uintptr_t)tc_align_down(end, tc_page_size), (uintptr_t)start);
    /* Small pages come several times faster by one call than one by one. */
    if (small_pages && small_pages <= bet.stake / TC_UNTOUCHED_SHARE)
        tc_memory_populate(start, small_pages);
    if (small_pages && bet.huge_pages)
        tc_collapse_note_refill(start, small_pages);
}

void tc_bet_on_first(struct tc_span *span, size_t block_size)
{
    static bool has_trusted;
    struct tc_usage *usage = &tc_spaces[span->space].usage;
    char *start = tc_align_up(span->start + TC_UNTRUSTED_END, TC_REGION);
    char *end = tc_align_down(tc_span_end(span) - TC_UNTRUSTED_END, TC_REGION);
    if (start >= end || !span->zero || !tc_huge_pages_are_on() ||
        !tc_usage_is_first(usage, span->start, block_size))
        return;
    bool trusted = block_size <= TC_MEDIUM_MAX && !tc_exchange(&has_trusted, true);
    size_t stake = trusted ? block_size : tc_usage_filled_nearby(usage, block_size);
    size_t invited = tc_min((size_t)(end - start), stake) / TC_REGION * TC_REGION;
    if (!invited)
        return;
    /* The kernel joins the parts of a mapping again only if it was written to before the split. */
    *(volatile char *)span->start = 0;
    tc_memory_invite_huge_pages(start, invited);
    remember(start, invited);
}
