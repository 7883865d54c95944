/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading lists such as "narenas:4,background_thread:true". */
#include "sys/options_jemalloc.h"

#include "base/bits.h"
#include "base/shown.h"
#include "sys/abort.h"
#include "sys/log.h"
#include "sys/options.h"
#include "sys/options_jemalloc_table.h"

#include <string.h>

/* As `perturb`, these fill new blocks with 0xa5 and with zeroes. */
#define JUNK_FREED 0x5a
#define ZERO_FREED 0xff

/* Weak, so that the program's own takes its place. */
TC_EXPORT __attribute__((weak)) const char *malloc_conf;

size_t tc_jemalloc_narenas;
bool tc_jemalloc_format, tc_jemalloc_owns_purge_thread;
TC_SHOW(tc_jemalloc_format);

/* A list of items. */
struct source {
    const char *name, *list;
};

/* The last value of each setting that is honoured, since some act only together. */
struct reading {
    struct tc_jemalloc_item last[TC_JE_HONOURED];
    bool has_bad_item;
};

enum { SOURCES = 2 };

/* A later source wins. */
static struct source source_at(size_t index)
{
    return index ? (struct source){"MALLOC_CONF", tc_environment("MALLOC_CONF")}
                 : (struct source){"malloc_conf", malloc_conf};
}

/* Takes the next item off the list. False at its end. */
static bool next_item(struct source *source, struct tc_jemalloc_item *item)
{
    while (source->list && *source->list) {
        size_t length = strcspn(source->list, ",");
        struct tc_word text = tc_word_trim((struct tc_word){source->list, length});
        source->list += length + (source->list[length] == ',');
        if (text.length) {
            *item = tc_jemalloc_item_read(text);
            return true;
        }
    }
    return false;
}

static void complain(const char *source, const struct tc_jemalloc_item *item)
{
    if (item->verdict == TC_JE_NO_VALUE)
        tc_log("%s: '%.*s' has no value; write name:value", source, TC_WORD(item->text));
    else if (item->verdict == TC_JE_BAD_VALUE)
        tc_log("%s: bad value in '%.*s'", source, TC_WORD(item->text));
    else
        tc_log("%s: unknown setting in '%.*s'", source, TC_WORD(item->text));
}

static void read_all(struct reading *reading, bool complains)
{
    struct tc_jemalloc_item item;
    for (size_t i = 0; i < SOURCES; i++) {
        for (struct source source = source_at(i); next_item(&source, &item);) {
            if (item.verdict == TC_JE_GOOD && item.setting < TC_JE_HONOURED)
                reading->last[item.setting] = item;
            if (item.verdict < TC_JE_NO_VALUE)
                continue;
            reading->has_bad_item = true;
            if (complains)
                complain(source.name, &item);
        }
    }
}

static bool is_given(const struct tc_jemalloc_item *item)
{
    return item->text.length;
}

static void take(size_t *option, const struct tc_jemalloc_item *item)
{
    if (is_given(item))
        *option = item->number;
}

static void apply_profile(const struct tc_jemalloc_item *last)
{
    const size_t most_bits = 40;
    struct tc_word prefix = last[TC_JE_PROF_PREFIX].value;
    if (is_given(&last[TC_JE_LG_PROF_SAMPLE]))
        tc_options.profile_interval = (size_t)1
                                      << tc_min(last[TC_JE_LG_PROF_SAMPLE].number, most_bits);
    if (!last[TC_JE_PROF].number)
        return;
    if (!prefix.length)
        prefix = (struct tc_word){"jeprof", strlen("jeprof")};
    *(char *)mempcpy(tc_options.profile, prefix.start, prefix.length) = '\0';
    take(&tc_options.profile_active, &last[TC_JE_PROF_ACTIVE]);
    const struct tc_jemalloc_item *every = &last[TC_JE_LG_PROF_INTERVAL];
    if (is_given(every) && every->number != TC_DECAY_NEVER)
        tc_options.profile_every = (size_t)1 << tc_min(every->number, most_bits);
    tc_jemalloc_format = last[TC_JE_PROF_FINAL].number || tc_options.profile_every;
}

bool tc_options_has_jemalloc(void)
{
    for (size_t i = 0; i < SOURCES; i++) {
        const char *list = source_at(i).list;
        if (list && *list)
            return true;
    }
    return false;
}

void tc_options_load_jemalloc(void)
{
    struct reading reading = {0};
    const struct tc_jemalloc_item *last = reading.last;
    read_all(&reading, true);
    tc_jemalloc_narenas = last[TC_JE_NARENAS].number;
    if (tc_jemalloc_narenas)
        tc_options.arenas = tc_min(tc_jemalloc_narenas, TC_MAX_ARENAS);
    take(&tc_options.purge_thread, &last[TC_JE_BACKGROUND_THREAD]);
    tc_jemalloc_owns_purge_thread = last[TC_JE_BACKGROUND_THREAD].number;
    take(&tc_options.decay_ms, &last[TC_JE_DIRTY_DECAY_MS]);
    take(&tc_options.stats, &last[TC_JE_STATS_PRINT]);
    if (is_given(&last[TC_JE_TCACHE]) && !last[TC_JE_TCACHE].number)
        tc_options.cache_budget = 0;
    if (!tc_word_is(last[TC_JE_THP].value, "default"))
        take(&tc_options.huge_pages, &last[TC_JE_THP]);
    if (last[TC_JE_JUNK].number || last[TC_JE_ZERO].number)
        tc_options.perturb = last[TC_JE_ZERO].number ? ZERO_FREED : JUNK_FREED;
    struct tc_word letters = last[TC_JE_STATS_PRINT_OPTS].value;
    if (letters.length && memchr(letters.start, 'J', letters.length))
        tc_options.stats_format = TC_STATS_JSON;
    apply_profile(last);
}

/* Whether the rest of this source, or a later one, gives the item's setting another value. */
static bool is_overruled(const struct tc_jemalloc_item *item, struct source rest, size_t index)
{
    struct tc_jemalloc_item later;
    for (;; rest = source_at(index)) {
        while (next_item(&rest, &later)) {
            if (later.verdict < TC_JE_NO_VALUE && later.setting == item->setting)
                return item->setting != TC_JE_UNLISTED;
        }
        if (++index == SOURCES)
            return false;
    }
}

static void name_items_without_effect(size_t index)
{
    struct source source = source_at(index);
    struct tc_jemalloc_item item;
    struct tc_message message;
    const char *before = "no effect here: ";
    tc_message_begin(&message, tc_log_sink, source.name);
    while (next_item(&source, &item)) {
        if (item.verdict == TC_JE_NO_EFFECT && !is_overruled(&item, source, index)) {
            tc_text_add(&message.text, "%s%.*s", before, TC_WORD(item.text));
            before = ", ";
        }
    }
    tc_message_end(&message);
}

void tc_options_review_jemalloc(void)
{
    struct reading reading = {0};
    for (size_t i = 0; i < SOURCES; i++)
        name_items_without_effect(i);
    read_all(&reading, false);
    if (reading.has_bad_item && reading.last[TC_JE_ABORT_CONF].number)
        tc_fatal("abort_conf: one of jemalloc's settings is bad; correct it or leave it out");
}

void tc_options_help_jemalloc(struct tc_text *text)
{
    struct tc_jemalloc_item item;
    for (size_t i = 0; i < SOURCES; i++) {
        for (struct source source = source_at(i); next_item(&source, &item);) {
            if (item.verdict != TC_JE_GOOD)
                tc_text_add(text, "  ignored in %s: %.*s\n", source.name, TC_WORD(item.text));
        }
    }
}

void tc_options_jemalloc_after_fork(void)
{
    if (tc_jemalloc_owns_purge_thread)
        tc_store(&tc_options.purge_thread, false);
}
