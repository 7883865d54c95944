/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Evidence of density. */
#include "span/density.h"

#include "meta/tables.h"
#include "span/policy.h"
#include "sys/options.h"

/* A probe costs up to 16 system calls; faulting this much in costs a hundred times more. */
#define PROBE_EVERY TC_MIB
#define PAGES_PROBED 4
#define WORDS_PROBED 4

static bool page_holds_data(const char *page)
{
    /* An odd number of words, so that the probes meet different fields of a structure. */
    const size_t stride = 251 * sizeof(uint32_t);
    for (size_t word = 0; word < WORDS_PROBED; word++) {
        if (tc_memory_peek(page + word * stride))
            return true;
    }
    return false;
}

bool tc_range_looks_filled(const char *start, size_t size)
{
    size_t pages = size / TC_PAGE;
    unsigned empty = 0;
    for (size_t part = 0; part < PAGES_PROBED && empty < 2; part++) {
        size_t page = (part * pages + tc_scramble((uintptr_t)start + part) % pages) / PAGES_PROBED;
        empty += !page_holds_data(start + page * TC_PAGE);
    }
    return empty < 2;
}

void tc_density_note(struct tc_density *density, enum tc_use use, const char *start, size_t size,
                     size_t fresh)
{
    if (use == TC_USE_DENSE)
        tc_store(&density->dense, tc_load(&density->dense) + fresh);
    if (use != TC_USE_UNKNOWN)
        return;
    tc_store(&density->unproven, tc_load(&density->unproven) + fresh);
    if (size > tc_load(&density->witness_size)) {
        tc_store(&density->witness, start);
        tc_store(&density->witness_size, size);
    }
}

static void probe_witness(struct tc_density *density)
{
    size_t unproven = tc_load(&density->unproven);
    size_t witness_size = tc_load(&density->witness_size);
    if (unproven < PROBE_EVERY || !witness_size || !tc_options.huge_pages)
        return;
    bool filled = tc_range_looks_filled(tc_load(&density->witness), witness_size);
    tc_store(&density->dense, tc_dense_after_probe(tc_load(&density->dense), unproven, filled));
    tc_store(&density->unproven, 0);
    tc_store(&density->witness_size, 0);
}

void tc_density_settle(struct tc_density *density, const char *start)
{
    if (start == tc_load(&density->witness))
        probe_witness(density);
}

bool tc_density_wants_huge_pages(struct tc_density *density, size_t used, size_t request)
{
    if (!tc_options.huge_pages || tc_load(&tc_huge_pages_refused))
        return false;
    if (tc_options.strategy == TC_SPEED)
        return used + request >= TC_REGION;
    probe_witness(density);
    return tc_huge_pages_pay(tc_load(&density->dense), used + request, request);
}
