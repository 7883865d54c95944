/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* glibc's functions for tuning and inspecting the heap. */
#include "api/mode.h"
#include "api/names.h"
#include "api/startup.h"
#include "block/whole.h"
#include "stats/figures.h"
#include "stats/glibc.h"
#include "stats/totals.h"
#include "sys/options.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>

const char tc_anchor_control;

/* The layouts are glibc's. They stand here because other C libraries lack them. */
#define MALLINFO_FIELDS \
    arena, ordblks, smblks, hblks, hblkhd, usmblks, fsmblks, uordblks, fordblks, keepcost
struct mallinfo {
    int MALLINFO_FIELDS;
};
struct mallinfo2 {
    size_t MALLINFO_FIELDS;
};

TC_EXPORT int TC_NAME(mallopt)(int parameter, int value)
{
    tc_start();
    bool accepted = tc_options_set_glibc(parameter, value);
    tc_apply_options();
    return accepted;
}

TC_EXPORT int TC_NAME(malloc_trim)(size_t pad)
{
    return tc_trim(tc_start(), pad) != 0;
}

static struct mallinfo2 read_mallinfo(void)
{
    struct tc_stats stats;
    tc_start();
    tc_stats_read(&stats);
    return (struct mallinfo2){
        .arena = stats.mapped - stats.huge,
        .ordblks = stats.free_blocks,
        .smblks = stats.cached_blocks,
        .hblks = stats.huge_blocks,
        .hblkhd = stats.huge,
        .fsmblks = stats.cached,
        .uordblks = stats.live - stats.huge,
        .fordblks = stats.mapped - stats.live,
        .keepcost = stats.dirty,
    };
}

TC_EXPORT struct mallinfo2 TC_NAME(mallinfo2)(void)
{
    return read_mallinfo();
}

static int saturated(size_t n)
{
    return (int)tc_min(n, INT_MAX);
}

TC_EXPORT struct mallinfo TC_NAME(mallinfo)(void)
{
    struct mallinfo2 wide = read_mallinfo();
    return (struct mallinfo){
        saturated(wide.arena),    saturated(wide.ordblks),  saturated(wide.smblks),
        saturated(wide.hblks),    saturated(wide.hblkhd),   saturated(wide.usmblks),
        saturated(wide.fsmblks),  saturated(wide.uordblks), saturated(wide.fordblks),
        saturated(wide.keepcost),
    };
}

TC_EXPORT void TC_NAME(malloc_stats)(void)
{
    struct tc_stream stream = {.file = stderr};
    tc_start();
    tc_print_malloc_stats(&(struct tc_text){.sink = tc_stream_sink, .context = &stream});
}

TC_EXPORT int TC_NAME(malloc_info)(int options, FILE *file)
{
    if (options != 0) {
        errno = EINVAL;
        return EINVAL; /* as glibc does, whatever its manual says */
    }
    struct tc_stream stream = {.file = file};
    tc_start();
    tc_print_malloc_info(&(struct tc_text){.sink = tc_stream_sink, .context = &stream});
    return stream.failed ? -1 : 0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's names */
TC_ALIAS(__libc_mallinfo, mallinfo);
TC_ALIAS(__libc_mallopt, mallopt);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

TC_GPERFTOOLS_ALIAS(tc_mallinfo, mallinfo);
TC_GPERFTOOLS_ALIAS(tc_mallopt, mallopt);
TC_GPERFTOOLS_ALIAS(tc_malloc_stats, malloc_stats);
