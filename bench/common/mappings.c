/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The out-of-line half of mappings.h. */
#include "common/mappings.h"

#include "common/status.h"
#include "common/util.h"

size_t mapping_count(void)
{
    char text[4096];
    size_t lines = 0;
    int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (maps < 0)
        die("cannot open /proc/self/maps");
    for (ssize_t got; (got = read(maps, text, sizeof text)) > 0;)
        for (ssize_t i = 0; i < got; i++)
            lines += text[i] == '\n';
    close(maps);
    return lines;
}

anonymous_memory anonymous_now(void)
{
    char text[PROC_TEXT_BYTES];
    read_proc("/proc/self/smaps_rollup", text);
    long all = field_kib(text, "Anonymous:");
    long huge = field_kib(text, "AnonHugePages:");
    if (all < 0 || huge < 0)
        die("cannot read /proc/self/smaps_rollup");
    return (anonymous_memory){(double)all / 1024, (double)huge / 1024};
}
