/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The heap profile's sums for each call stack, which is called a site here.
 *
 * A site with no live sample is idle. Only so many idle sites are kept: beyond that,
 * a new stack takes over the record of one, whose total then belongs to no site.
 *
 * The peak is the moment at which the live samples stood for the most bytes. A new peak only
 * gets a number. A site notes what it held then just before its next change.
 *
 * One lock guards every change. Reading takes
 * none, so a signal handler can read whatever it has interrupted: records are never
 * freed, and a version number shows when one is being taken over.
 */
#ifndef TC_SAMPLE_SITES_H
#define TC_SAMPLE_SITES_H

#include "base/urcu.h"
#include "trace/stacks.h"

/* A sample can stand for a fraction of a block, so counts are in units of 1/1024 block. */
#define TC_BLOCK_PARTS 1024

struct tc_tally {
    uint64_t parts, bytes;
};

/* What a profile says of a site. */
struct tc_site_line {
    struct tc_tally live, total;
    size_t depth;
    uintptr_t frames[TC_STACK_MOST];
};

struct tc_site {
    struct tc_site *older; /* in the list of all records, which only gains new heads */
    struct tc_site *next;  /* in its hash chain */
    struct cds_list_head idle;
    uint64_t hash;
    size_t holders;   /* its live samples */
    uint64_t version; /* odd while the record is being taken over */
    size_t interval;  /* at which its samples were taken; each interval has sites of its own */
    uint64_t peak;    /* the number of the peak at which it held `at_peak` */
    struct tc_tally at_peak;
    struct tc_site_line line;
};

enum tc_moment { TC_NOW, TC_AT_PEAK };

/* The live figures of all sites together. */
struct tc_tally tc_sites_live(enum tc_moment moment);
/* All that the samples have stood for, in bytes. */
size_t tc_sites_allocated(void);
/* It rises with each new peak. */
uint64_t tc_sites_peak_number(void);

/* For a new sample: finds or makes its site, and adds to its sums. NULL without memory. */
struct tc_site *tc_site_count(const uintptr_t *frames, size_t depth, size_t interval,
                              struct tc_tally tally);

/* For a sample that has ended. A site keeps its stack until all of its samples have. */
void tc_site_release(struct tc_site *site, struct tc_tally tally);

void tc_sites_lock_step(enum tc_lock_step step);

/* The head of the list of all. */
const struct tc_site *tc_sites_newest(void);

/* Fails if the record is being taken over. No live sample is missed then, since it was idle. */
bool tc_site_read(const struct tc_site *site, enum tc_moment moment, struct tc_site_line *line);

/*
 * Turns the sums of the figures that tc_site_read has just returned, in one pass over the list,
 * into the figures of the sites that have lost their records.
 */
void tc_sites_remainder(enum tc_moment moment, struct tc_site_line *listed);

/* A reader who sees this addition also sees the earlier ones of the same thread. */
TC_INLINE void tc_tally_add(struct tc_tally *sum, struct tc_tally tally)
{
    __atomic_add_fetch(&sum->parts, tally.parts, __ATOMIC_RELEASE);
    __atomic_add_fetch(&sum->bytes, tally.bytes, __ATOMIC_RELEASE);
}

#endif
