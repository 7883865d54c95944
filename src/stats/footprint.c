/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Asking the kernel what is resident. No counter could tell: a slab has purged pages and
 * an uncarved tail, and the program need not touch all of a block.
 */
#include "cache/gate.h"
#include "cache/threads.h"
#include "span/audit.h"
#include "stats/census.h"
#include "sys/memory.h"
#include "sys/presence.h"
#include "sys/subject.h"
#include "trace/array.h"
#include "user/slab.h"

#include <errno.h>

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
 * A page that has only been read maps the kernel's shared page of zeroes, which is present
 * but not in RSS. Most of a sparse table is like that, so there the contents decide.
 */
static size_t resident_in(struct survey *survey, const char *start, const char *end, bool sparse)
{
    bool present[TC_PAGES_AT_ONCE] = {0};
    size_t bytes = 0;
    for (const char *page = tc_align_down((char *)start, tc_page_size); page < end;) {
        size_t pages = tc_min(((size_t)(end - page) - 1) / tc_page_size + 1, TC_PAGES_AT_ONCE);
        long result = tc_presence_read(survey->pagemap, page, pages, present);
        /* Another thread may be unmapping or moving a huge block. */
        survey->refused |= result != 0 && result != -ENOMEM;
        for (size_t i = 0; i < pages; i++, page += tc_page_size) {
            const char *from = page < start ? start : page;
            const char *to = page + tc_min(tc_page_size, (size_t)(end - page));
            if (result == 0 && present[i] && !(sparse && is_zero(from, to)))
                bytes += (size_t)(to - from);
        }
    }
    return bytes;
}

static void settle(struct survey *survey)
{
    if (survey->figure)
        *survey->figure +=
            tc_excess(resident_in(survey, survey->start, survey->end, false),
                      tc_presence_shared_zeroes(survey->pagemap, survey->start, survey->end));
}

static void add_span(struct tc_span *span, void *context)
{
    struct survey *survey = context;
    struct tcalloc_footprint *footprint = survey->footprint;
    enum tc_span_state state = tc_span_state(span);
    bool is_slab = state == TC_SPAN_SLAB || tc_member_slab(tc_span_member(span));
    size_t *figure = is_slab                   ? &footprint->slabs
                     : state >= TC_SPAN_CACHED ? &footprint->large
                                               : &footprint->unused;
    const char *start = tc_load(&span->start);
    size_t size = tc_load(&span->size);
    if (figure != survey->figure || start != survey->end) {
        settle(survey);
        survey->start = start;
        survey->figure = figure;
    }
    survey->end = start + size;
    footprint->address_space += size;
}

static void add_metadata(const char *start, size_t size, void *context)
{
    struct survey *survey = context;
    survey->footprint->address_space += size;
    survey->footprint->metadata += resident_in(survey, start, start + size, true);
}

static const char *tables(void)
{
    return tc_subject ? tc_subject->tables : (const char *)&tc_tables;
}

struct range {
    const char *start;
    size_t size;
};

static void list_cache(const char *start, size_t size, void *list)
{
    if ((uintptr_t)start - (uintptr_t)tables() >= sizeof tc_tables)
        tc_array_append(list, &(struct range){start, size}, sizeof(struct range));
}

/*
 * The kernel is asked after the registry's lock has been let go, since with many threads that takes
 * milliseconds. A cache may be unmapped by then, so its contents are not read.
 */
static void add_caches(struct survey *survey)
{
    struct tc_array list = {0};
    bool locked = tc_holds_every_lock;
    if (!locked) {
        tc_gate_notice_child(false);
        tc_threads_lock_step(TC_LOCK_ALL);
    }
    tc_threads_walk(list_cache, &list);
    if (!locked)
        tc_threads_lock_step(TC_UNLOCK_ALL);
    const struct range *caches = list.items;
    survey->figure = &survey->footprint->metadata;
    for (size_t i = 0; i < list.size / sizeof *caches; i++) {
        survey->start = caches[i].start;
        survey->end = caches[i].start + caches[i].size;
        survey->footprint->address_space += caches[i].size;
        settle(survey);
    }
    survey->refused |= list.failed;
    tc_array_drop(&list);
}

bool tc_census_footprint(struct tcalloc_footprint *footprint)
{
    struct survey survey = {.footprint = footprint};
    *footprint = (struct tcalloc_footprint){0};
    survey.pagemap = tc_presence_open();
    tc_spans_walk(add_span, &survey);
    settle(&survey);
    add_metadata(tables(), sizeof tc_tables, &survey);
    tc_metadata_walk(add_metadata, &survey);
    add_caches(&survey);
    tc_presence_close(survey.pagemap);
    footprint->resident =
        footprint->slabs + footprint->large + footprint->unused + footprint->metadata;
    return !survey.refused;
}
