/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The statistics' functions in <tcalloc.h>. */
#include "api/startup.h"
#include "sample/coverage.h"
#include "stats/census.h"
#include "stats/figures.h"
#include "stats/totals.h"

#include <errno.h>
#include <string.h>

/* Fills a struct of the caller's release from one of ours. Returns the bytes that both have. */
static size_t hand_over(void *theirs, size_t their_size, const void *ours, size_t our_size)
{
    size_t common = tc_min(their_size, our_size);
    if (their_size) {
        memset(theirs, 0, their_size);
        memcpy(theirs, ours, common);
    }
    return common;
}

static void hand_over_array(void *theirs, size_t their_size, const void *ours, size_t our_size,
                            size_t count)
{
    for (size_t i = 0; i < count; i++)
        hand_over((char *)theirs + i * their_size, their_size, (const char *)ours + i * our_size,
                  our_size);
}

TC_EXPORT size_t tcalloc_get_stats(struct tcalloc_stats *stats, size_t size)
{
    struct tc_stats all;
    tc_start();
    tc_stats_read(&all);
    struct tc_coverage guards = tc_coverage_read();
    struct tcalloc_stats ours = {.live = all.live,
                                 .cached = all.cached,
                                 .slab_free = all.slab_free,
                                 .dirty = all.dirty,
                                 .clean = all.clean,
                                 .mapped = all.mapped,
                                 .metadata = all.metadata,
                                 .huge = all.huge,
                                 .threads = all.threads,
                                 .arenas = all.arenas,
                                 .guarded = guards.blocks,
                                 .unguarded = guards.unguarded,
                                 .peak = all.peak,
                                 .purged = all.purged,
                                 .refaulted = all.refaulted};
    return hand_over(stats, size, &ours, sizeof ours);
}

TC_EXPORT size_t tcalloc_get_footprint(struct tcalloc_footprint *footprint, size_t size)
{
    struct tcalloc_footprint ours;
    tc_start();
    bool known = tc_census_footprint(&ours);
    return hand_over(footprint, size, &ours, known ? sizeof ours : 0);
}

TC_EXPORT size_t tcalloc_get_classes(struct tcalloc_class_stats *classes, size_t count, size_t size)
{
    struct tcalloc_class_stats ours[TC_CENSUS_CLASSES];
    if (!count)
        return TC_CENSUS_CLASSES;
    tc_start();
    tc_census_classes(ours);
    hand_over_array(classes, size, ours, sizeof *ours, tc_min(count, TC_CENSUS_CLASSES));
    return TC_CENSUS_CLASSES;
}

TC_EXPORT size_t tcalloc_get_arenas(struct tcalloc_arena_stats *arenas, size_t count, size_t size)
{
    struct tc_stats all;
    tc_start();
    tc_stats_read(&all);
    hand_over_array(arenas, size, all.by_arena, sizeof *all.by_arena, tc_min(count, all.arenas));
    return all.arenas;
}

TC_EXPORT int tcalloc_print_stats(FILE *stream, enum tcalloc_format format)
{
    struct tc_stream sink = {.file = stream};
    struct tc_text text = {.sink = tc_stream_sink, .context = &sink};
    if (!stream || (unsigned)format > TCALLOC_PROMETHEUS)
        return EINVAL;
    int saved_errno = errno;
    tc_start();
    errno = 0;
    tc_figures_print(&text, format);
    int result = 0;
    if (fflush(stream) != 0 || sink.failed)
        result = errno ? errno : EIO;
    errno = saved_errno;
    return result;
}
