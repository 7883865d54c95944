/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table of sites, and the reuse of idle ones. */
#include "sample/sites.h"

#include "base/bits.h"
#include "base/shown.h"
#include "meta/records.h"

/* Trades 5 MiB of records against detail on the memory that has been freed. */
#define MOST_IDLE 8192
/* Of this many sites that have been idle longest, the one with the least total is reused. */
#define CANDIDATES 8
#define BUCKETS 8191

static struct tc_lock lock;
static struct tc_site *buckets[BUCKETS];
static struct tc_site *newest;
static CDS_LIST_HEAD(idle_sites); /* oldest first */
static size_t idle_count;
static bool any_reused;
static struct {
    struct tc_tally total, live, at_peak;
    uint64_t peak;
} all_sites;
TC_SHOW(newest);
TC_SHOW(any_reused);
TC_SHOW(all_sites);

static struct tc_tally read_tally(const struct tc_tally *tally)
{
    return (struct tc_tally){tc_load_acquire(&tally->parts), tc_load_acquire(&tally->bytes)};
}

static void write_tally(struct tc_tally *tally, struct tc_tally value)
{
    tc_store_release(&tally->parts, value.parts);
    tc_store_release(&tally->bytes, value.bytes);
}

static void change_live(struct tc_site *site, struct tc_tally change)
{
    if (site->peak != all_sites.peak) {
        write_tally(&site->at_peak, site->line.live);
        tc_store_release(&site->peak, all_sites.peak);
    }
    tc_tally_add(&site->line.live, change);
    tc_tally_add(&all_sites.live, change);
    if (all_sites.live.bytes > all_sites.at_peak.bytes) {
        write_tally(&all_sites.at_peak, all_sites.live);
        tc_store_release(&all_sites.peak, all_sites.peak + 1);
    }
}

static struct tc_site *make_record(void)
{
    struct tc_site *site = tc_metadata_alloc(sizeof *site);
    if (!site)
        return NULL;
    site->version = 1;
    site->older = newest;
    tc_store_release(&newest, site);
    return site;
}

static struct tc_site *choose_idle(void)
{
    struct tc_site *least = NULL;
    for (size_t i = 0; i < CANDIDATES; i++) {
        struct tc_site *site = cds_list_entry(idle_sites.next, struct tc_site, idle);
        cds_list_del(&site->idle);
        cds_list_add_tail(&site->idle, &idle_sites);
        if (!least || site->line.total.bytes < least->line.total.bytes)
            least = site;
    }
    return least;
}

static struct tc_site *reuse_record(void)
{
    struct tc_site *site = choose_idle();
    struct tc_site **link = &buckets[site->hash % BUCKETS];
    while (*link != site)
        link = &(*link)->next;
    *link = site->next;
    cds_list_del(&site->idle);
    idle_count--;
    tc_store_release(&any_reused, true);
    tc_store_release(&site->version, site->version + 1);
    return site;
}

/* Release stores, so that a reader who sees one of them also sees the odd version. */
static void assign(struct tc_site *site, uint64_t hash, const uintptr_t *frames, size_t depth)
{
    write_tally(&site->line.total, (struct tc_tally){0});
    write_tally(&site->at_peak, (struct tc_tally){0});
    tc_store_release(&site->line.depth, depth);
    for (size_t i = 0; i < depth; i++)
        tc_store_release(&site->line.frames[i], frames[i]);
    tc_store_release(&site->version, site->version + 1);
    site->hash = hash;
    site->holders = 1;
    site->next = buckets[hash % BUCKETS];
    buckets[hash % BUCKETS] = site;
}

static void hold(struct tc_site *site)
{
    if (site->holders++)
        return;
    cds_list_del(&site->idle);
    idle_count--;
}

struct tc_site *tc_site_count(const uintptr_t *frames, size_t depth, size_t interval,
                              struct tc_tally tally)
{
    uint64_t hash = tc_stack_hash(frames, depth) + interval;
    tc_lock_acquire(&lock, TC_RANK_SITES);
    struct tc_site *site = buckets[hash % BUCKETS];
    while (site && site->hash != hash)
        site = site->next;
    if (site) {
        hold(site);
    } else {
        site = idle_count < MOST_IDLE ? make_record() : reuse_record();
        if (site) {
            site->interval = interval;
            assign(site, hash, frames, depth);
        }
    }
    if (site) {
        /* In this order, so that a reader never finds the sites' sum above the grand total. */
        tc_tally_add(&all_sites.total, tally);
        tc_tally_add(&site->line.total, tally);
        change_live(site, tally);
    }
    tc_lock_release(&lock, TC_RANK_SITES);
    return site;
}

void tc_site_release(struct tc_site *site, struct tc_tally tally)
{
    tc_lock_acquire(&lock, TC_RANK_SITES);
    change_live(site, (struct tc_tally){-tally.parts, -tally.bytes});
    if (!--site->holders) {
        cds_list_add_tail(&site->idle, &idle_sites);
        idle_count++;
    }
    tc_lock_release(&lock, TC_RANK_SITES);
}

void tc_sites_lock_step(enum tc_lock_step step)
{
    tc_lock_step(&lock, TC_RANK_SITES, step);
}

const struct tc_site *tc_sites_newest(void)
{
    return tc_load_acquire(&newest);
}

struct tc_tally tc_sites_live(enum tc_moment moment)
{
    return read_tally(moment == TC_NOW ? &all_sites.live : &all_sites.at_peak);
}

size_t tc_sites_allocated(void)
{
    return tc_load(&all_sites.total.bytes);
}

uint64_t tc_sites_peak_number(void)
{
    return tc_load_acquire(&all_sites.peak);
}

bool tc_site_read(const struct tc_site *site, enum tc_moment moment, struct tc_site_line *line)
{
    uint64_t version = tc_load_acquire(&site->version);
    line->live = read_tally(&site->line.live);
    if (moment == TC_AT_PEAK && tc_load_acquire(&site->peak) == tc_sites_peak_number())
        line->live = read_tally(&site->at_peak);
    line->total = read_tally(&site->line.total);
    line->depth = tc_load_acquire(&site->line.depth);
    for (size_t i = 0; i < line->depth; i++)
        line->frames[i] = tc_load_acquire(&site->line.frames[i]);
    return version % 2 == 0 && tc_load(&site->version) == version;
}

static struct tc_tally beyond(struct tc_tally all, struct tc_tally listed)
{
    return (struct tc_tally){tc_excess(all.parts, listed.parts),
                             tc_excess(all.bytes, listed.bytes)};
}

/* A site loses its record only when it holds nothing, but it may have held much at the peak. */
void tc_sites_remainder(enum tc_moment moment, struct tc_site_line *listed)
{
    const struct tc_tally none = {0};
    bool any = tc_load_acquire(&any_reused);
    listed->total = any ? beyond(read_tally(&all_sites.total), listed->total) : none;
    listed->live = any && moment == TC_AT_PEAK ? beyond(tc_sites_live(moment), listed->live) : none;
}
