/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* malloc_stats_print: jemalloc's totals, where its readers look for them, and then our figures. */
#include "api/startup.h"
#include "compat/export.h"
#include "compat/figures.h"
#include "stats/figures.h"
#include "sys/log.h"

#include <string.h>

typedef void writer(void *context, const char *text);

struct output {
    writer *write;
    void *context;
};

const char tc_anchor_print;

TC_COMPAT writer *malloc_message;

static void to_output(void *context, const char *bytes, size_t length)
{
    const struct output *output = context;
    char piece[sizeof(struct tc_text)];
    if (!output->write) {
        tc_stderr_sink(NULL, bytes, length);
    } else if (length) {
        *(char *)mempcpy(piece, bytes, length) = '\0';
        output->write(output->context, piece);
    }
}

TC_COMPAT void TC_NAME(malloc_stats_print)(writer *write, void *context, const char *letters)
{
    struct output output = {write ? write : malloc_message, context};
    struct tc_text text = {.sink = to_output, .context = &output};
    bool json = letters && strchr(letters, 'J');
    bool brief = letters && strchr(letters, 'b') && strchr(letters, 'l');
    tc_start();
    tc_epoch_advance();
    tc_text_add(&text,
                json ? "{\"jemalloc\":{\"version\":\"%s\",\"stats\":{\"allocated\":%zu,"
                       "\"active\":%zu,\"metadata\":%zu,\"metadata_thp\":0,\"resident\":%zu,"
                       "\"mapped\":%zu,\"retained\":%zu}},\"libtcalloc\":"
                     : "Version: \"%s\"\nAllocated: %zu, active: %zu, metadata: %zu (n_thp 0), "
                       "resident: %zu, mapped: %zu, retained: %zu\n",
                TC_JEMALLOC_VERSION, tc_figure(TC_ALLOCATED, 0), tc_figure(TC_ACTIVE, 0),
                tc_figure(TC_METADATA, 0), tc_figure(TC_RESIDENT, 0), tc_figure(TC_MAPPED, 0),
                tc_figure(TC_RETAINED, 0));
    tc_figures_print(&text, json ? TCALLOC_JSON : brief ? TCALLOC_SUMMARY : TCALLOC_TEXT);
    if (json)
        tc_text_add(&text, "}\n");
    tc_text_flush(&text);
}
