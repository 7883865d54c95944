/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Our heap profile, through MallocExtension and through <gperftools/heap-profiler.h>. */
#include "api/slow.h"
#include "api/startup.h"
#include "compat/extension.h"
#include "sample/dump.h"
#include "sample/lines.h"
#include "sample/profile.h"
#include "trace/array.h"

#include <string.h>

/* pprof and jeprof show such a line to their user. */
#define NO_SAMPLES "%warn This profile is empty; run with TCALLOC_OPTIONS=profile=PREFIX.\n"

/* A linked libtcmalloc asks for a dump at every exit, which must not add to our own options' files.
 */
static bool was_started_here;

static void append(void *array, const char *bytes, size_t length)
{
    if (length)
        tc_array_append(array, bytes, length);
}

/* The text is gathered outside the heap, so that it does not show itself. */
static bool gather_profile(struct tc_array *text)
{
    tc_start();
    return tc_dump_print(append, text) == 0 && !text->failed;
}

void tc_ext_heap_sample(TC_SELF, void *string)
{
    struct tc_array text = {0};
    if (tc_load(&tc_profile_state) == TC_PROFILE_UNUSED)
        append(&text, NO_SAMPLES, strlen(NO_SAMPLES));
    if (gather_profile(&text))
        tc_cxx_string_append(string, text.items, text.size);
    tc_array_drop(&text);
}

static void add_trace(const struct tc_site_line *line, void *words)
{
    const uintptr_t head[] = {line->live.parts / TC_BLOCK_PARTS, line->live.bytes, line->depth};
    if (!line->live.parts)
        return;
    tc_array_append(words, head, sizeof head);
    append(words, (const char *)line->frames, line->depth * sizeof *line->frames);
}

/* Each entry is a count of blocks, their bytes, a depth and the frames. A count of zero ends them.
 */
void **tc_ext_growth_traces(TC_SELF)
{
    struct tc_site_line room;
    struct tc_array words = {0};
    tc_start();
    tc_lines_visit(TC_NOW, &room, add_trace, &words);
    tc_array_append(&words, &(uintptr_t){0}, sizeof(uintptr_t));
    void **traces = words.failed ? NULL : tc_cxx_array_copy(words.items, words.size);
    tc_array_drop(&words);
    return traces;
}

/* The figures are already scaled, as if every byte had been sampled. */
void **tc_ext_stack_traces(void *self, int *period)
{
    if (period)
        *period = 1;
    return tc_ext_growth_traces(self);
}

static bool is_running(void)
{
    return tc_load(&was_started_here) && tc_profile_is_on();
}

TC_COMPAT void HeapProfilerStart(const char *prefix)
{
    if (!is_running() && tcalloc_profile_start(prefix) == 0)
        tc_store(&was_started_here, true);
}

TC_COMPAT void HeapProfilerStop(void)
{
    if (tc_exchange(&was_started_here, false))
        tcalloc_profile_stop();
}

TC_COMPAT int IsHeapProfilerRunning(void)
{
    return is_running();
}

TC_COMPAT void HeapProfilerDump(TC_UNUSED const char *reason)
{
    if (is_running())
        tc_dump_write();
}

/* The caller frees the text. */
TC_COMPAT char *GetHeapProfile(void)
{
    struct tc_array text = {0};
    bool whole = gather_profile(&text) && tc_array_append(&text, "", 1);
    char *copy = whole ? tc_alloc_for(text.size, TC_CALL_MALLOC) : NULL;
    if (copy)
        memcpy(copy, text.items, text.size);
    tc_array_drop(&text);
    return copy;
}
