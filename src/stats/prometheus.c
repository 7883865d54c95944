/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The statistics in Prometheus's text format, version 0.0.4. */
#include "stats/formats.h"

#include <string.h>

/* A metric whose value is the size_t at `offset` in some struct. A list ends with a null name. */
struct metric {
    const char *name;
    size_t offset;
    const char *help;
};

#define TOTAL(field) offsetof(struct tc_figures, summary.stats.field)
#define FIGURE(field) offsetof(struct tc_figures, field)
#define OF_CLASS(field) offsetof(struct tcalloc_class_stats, field)
#define OF_ARENA(field) offsetof(struct tcalloc_arena_stats, field)

static const struct metric TOTALS[] = {
    {"live_bytes", TOTAL(live), "In use by the program."},
    {"cached_bytes", TOTAL(cached), "Freed, and kept for reuse by threads."},
    {"slab_free_bytes", TOTAL(slab_free), "Free inside slabs."},
    {"dirty_bytes", TOTAL(dirty), "Free, and not yet given back to the kernel."},
    {"clean_bytes", TOTAL(clean), "Free, and not resident."},
    {"mapped_bytes", TOTAL(mapped), "The sum of live, cached, slab_free, dirty and clean."},
    {"metadata_bytes", TOTAL(metadata), "Set aside for records."},
    {"huge_bytes", TOTAL(huge), "Live, in mappings of their own."},
    {"held_bytes", TOTAL(held), "Not purged, which is what the limits bound."},
    {"peak_bytes", TOTAL(peak), "The most that has been held."},
    {"purged_bytes_total", TOTAL(purged), "Given back to the kernel."},
    {"refaulted_bytes_total", TOTAL(refaulted), "Given back to the kernel, and taken again."},
    {"limit_bytes", FIGURE(limit), "The limit, or 0 for none."},
    {"soft_limit_bytes", FIGURE(soft_limit), "The soft limit, or 0 for none."},
    {"threads", TOTAL(threads), "Threads that have a cache."},
    {"guarded_blocks", FIGURE(summary.guarded), "Live blocks that have a guard."},
    {"unguarded_blocks_total", FIGURE(summary.unguarded), "Chosen for a guard, and given none."},
    {NULL, 0, NULL},
};

static const struct metric FOOTPRINT[] = {
    {"address_space_bytes", FIGURE(footprint.address_space), "Mapped, with the metadata."},
    {"resident_bytes", FIGURE(footprint.resident), "Resident in all, as the kernel shows."},
    {"resident_slabs_bytes", FIGURE(footprint.slabs), "Resident in slabs."},
    {"resident_large_bytes", FIGURE(footprint.large), "Resident in larger blocks."},
    {"resident_unused_bytes", FIGURE(footprint.unused), "Resident in dirty or clean memory."},
    {"resident_metadata_bytes", FIGURE(footprint.metadata), "Resident in records and caches."},
    {NULL, 0, NULL},
};

static const struct metric BY_CLASS[] = {
    {"class_live_blocks", OF_CLASS(live_blocks), "Blocks in use by the program."},
    {"class_live_bytes", OF_CLASS(live_bytes), "Their usable sizes."},
    {"class_cached_blocks", OF_CLASS(cached_blocks), "Blocks kept for reuse by threads."},
    {"class_free_blocks", OF_CLASS(free_blocks), "Blocks free in slabs."},
    {"class_slabs", OF_CLASS(slabs), "Slabs."},
    {"class_slab_bytes", OF_CLASS(slab_bytes), "The size of those slabs."},
    {NULL, 0, NULL},
};

static const struct metric BY_ARENA[] = {
    {"arena_threads", OF_ARENA(threads), "Threads that use the arena."},
    {"arena_contended_total", OF_ARENA(contended), "Times that a thread found it locked."},
    {"arena_mapped_bytes", OF_ARENA(mapped), "Mapped by it."},
    {"arena_used_bytes", OF_ARENA(used), "In its slabs and larger blocks."},
    {NULL, 0, NULL},
};

static size_t value_of(const struct metric *metric, const void *record)
{
    return *(const size_t *)((const char *)record + metric->offset);
}

/* By Prometheus's convention, the name tells the type. */
static void print_heading(struct tc_text *text, const char *name, const char *help)
{
    tc_text_add(text, "# HELP tcalloc_%s %s\n# TYPE tcalloc_%s %s\n", name, help, name,
                strstr(name, "_total") ? "counter" : "gauge");
}

static void print_unlabelled(struct tc_text *text, const struct metric *metrics,
                             const struct tc_figures *figures)
{
    for (const struct metric *metric = metrics; metric->name; metric++) {
        print_heading(text, metric->name, metric->help);
        tc_text_add(text, "tcalloc_%s %zu\n", metric->name, value_of(metric, figures));
    }
}

void tc_prometheus_write(struct tc_text *text, const struct tc_figures *figures)
{
    const struct tc_stats *stats = &figures->summary.stats;
    print_heading(text, "build_info", "The library's version.");
    tc_text_add(text, "tcalloc_build_info{version=\"%s\"} 1\n", PACKAGE_VERSION);
    print_unlabelled(text, TOTALS, figures);
    if (figures->have_footprint)
        print_unlabelled(text, FOOTPRINT, figures);
    for (const struct metric *metric = BY_CLASS; metric->name; metric++) {
        print_heading(text, metric->name, metric->help);
        for (size_t cls = 0; cls < TC_CENSUS_CLASSES; cls++) {
            const struct tcalloc_class_stats *row = &figures->classes[cls];
            if (!tc_class_is_empty(row))
                tc_text_add(text, "tcalloc_%s{size=\"%zu\"} %zu\n", metric->name, row->size,
                            value_of(metric, row));
        }
    }
    for (const struct metric *metric = BY_ARENA; metric->name; metric++) {
        print_heading(text, metric->name, metric->help);
        for (size_t i = 0; i < stats->arenas; i++)
            tc_text_add(text, "tcalloc_%s{arena=\"%zu\"} %zu\n", metric->name, i,
                        value_of(metric, &stats->by_arena[i]));
    }
}
