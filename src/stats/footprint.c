/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Asking the kernel what is resident. No counter could tell: a slab has purged pages and
 * an uncarved tail, and the program need not touch all of a block.
 */
#include "cache/threads.h"
#include "span/audit.h"
#include "stats/census.h"
#include "sys/kernel.h"
#include "sys/memory.h"

#include <errno.h>
#include <fcntl.h>

/* Pages in one call: fewer calls, against room on the stack. */
#define PAGES_AT_ONCE 1024

struct survey {
    struct tcalloc_footprint *footprint;
    bool refused;
    long pagemap; /* a descriptor of the kernel's page map, or negative */
    /* Neighbouring spans of one kind, not yet asked about. */
    const char *start, *end;
    size_t *figure;
};

/* Other threads write to metadata meanwhile, and either value will do. */
__attribute__((no_sanitize("thread"))) static bool is_zero(const char *start, const char *end)
{
    for (const tc_mark *word = (const tc_mark *)start; (const char *)word < end; word++) {
        if (*word)
            return false;
    }
    return true;
}

/*
 * A page that has only been read maps the kernel's shared page of zeroes, which mincore counts
 * and RSS does not. Most of a sparse table is like that, so there the contents decide.
 */
static size_t resident_in(struct survey *survey, const char *start, const char *end, bool sparse)
{
    unsigned char present[PAGES_AT_ONCE] = {0};
    size_t bytes = 0;
    for (const char *page = tc_align_down((char *)start, tc_page_size); page < end;) {
        size_t size = tc_min((size_t)(end - page), PAGES_AT_ONCE * tc_page_size);
        long result = tc_syscall3(SYS_mincore, (long)page, (long)size, (long)present);
        /* Another thread may be unmapping or moving a huge block. */
        survey->refused |= result != 0 && result != -ENOMEM;
        for (size_t i = 0; i * tc_page_size < size; i++, page += tc_page_size) {
            const char *from = page < start ? start : page;
            const char *to = page + tc_min(tc_page_size, (size_t)(end - page));
            if (result == 0 && present[i] & 1 && !(sparse && is_zero(from, to)))
                bytes += (size_t)(to - from);
        }
    }
    return bytes;
}

/* The bytes of a range that map the shared zeroes. Only Linux 6.7 and later can tell. */
static size_t shared_zeroes_in(long pagemap, const char *start, const char *end)
{
    const long pagemap_scan = 0xc0606610;
    const uint64_t is_shared_zero = 1 << 5;
    struct {
        uint64_t start, end, categories;
    } runs[32] = {{0}};
    struct {
        uint64_t size, flags, start, end, walk_end, runs, most_runs, most_pages;
        uint64_t inverted, required, any_of, returned;
    } scan = {.size = sizeof scan,
              .walk_end = (uintptr_t)tc_align_up((char *)start, tc_page_size),
              .end = (uintptr_t)tc_align_down((char *)end, tc_page_size),
              .runs = (uintptr_t)runs,
              .most_runs = TC_COUNT_OF(runs),
              .required = is_shared_zero,
              .returned = is_shared_zero};
    size_t bytes = 0;
    for (long count = 1; count > 0 && scan.walk_end < scan.end;) {
        scan.start = scan.walk_end;
        count = tc_syscall3(SYS_ioctl, pagemap, pagemap_scan, (long)&scan);
        for (long i = 0; i < count; i++)
            bytes += runs[i].end - runs[i].start;
    }
    return bytes;
}

static void settle(struct survey *survey)
{
    if (survey->figure)
        *survey->figure += tc_excess(resident_in(survey, survey->start, survey->end, false),
                                     shared_zeroes_in(survey->pagemap, survey->start, survey->end));
}

static void add_span(struct tc_span *span, void *context)
{
    struct survey *survey = context;
    struct tcalloc_footprint *footprint = survey->footprint;
    enum tc_span_state state = tc_span_state(span);
    size_t *figure = state == TC_SPAN_SLAB     ? &footprint->slabs
                     : state >= TC_SPAN_CACHED ? &footprint->large
                                               : &footprint->unused;
    if (figure != survey->figure || span->start != survey->end) {
        settle(survey);
        survey->start = span->start;
        survey->figure = figure;
    }
    survey->end = tc_span_end(span);
    footprint->address_space += span->size;
}

static void add_metadata(const char *start, size_t size, void *context)
{
    struct survey *survey = context;
    survey->footprint->address_space += size;
    survey->footprint->metadata += resident_in(survey, start, start + size, true);
}

static void add_cache(const char *start, size_t size, void *context)
{
    if ((uintptr_t)start - (uintptr_t)&tc_tables >= sizeof tc_tables)
        add_metadata(start, size, context);
}

bool tc_census_footprint(struct tcalloc_footprint *footprint)
{
    struct survey survey = {.footprint = footprint};
    *footprint = (struct tcalloc_footprint){0};
    survey.pagemap =
        tc_syscall3(SYS_openat, AT_FDCWD, (long)"/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    tc_spans_walk(add_span, &survey);
    settle(&survey);
    if (survey.pagemap >= 0)
        tc_syscall3(SYS_close, survey.pagemap, 0, 0);
    add_metadata((const char *)&tc_tables, sizeof tc_tables, &survey);
    tc_metadata_walk(add_metadata, &survey);
    tc_threads_walk(add_cache, &survey);
    footprint->resident =
        footprint->slabs + footprint->large + footprint->unused + footprint->metadata;
    return !survey.refused;
}
