/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The syntax of TCALLOC_OPTIONS. */
#include "sys/log.h"
#include "sys/options.h"

#include <errno.h>
#include <string.h>

#define QUOTES "\"'"
#define SEPARATORS ",:;" TC_BLANKS QUOTES

static struct tc_word take_until(const char **cursor, const char *stops)
{
    struct tc_word word = {*cursor, strcspn(*cursor, stops)};
    *cursor += word.length;
    return word;
}

static const char *skip(const char *cursor, const char *characters)
{
    return cursor + strspn(cursor, characters);
}

static const struct tc_option *nearest_option(struct tc_word name)
{
    const struct tc_option *best = tc_option_table;
    for (const struct tc_option *option = best + 1; option->name; option++) {
        if (tc_word_distance(name, option->name) < tc_word_distance(name, best->name))
            best = option;
    }
    return best;
}

/* Takes a value, with its quotes if any. Returns false if a quote is left open. */
static bool take_value(const char **cursor, enum tc_option_type type, struct tc_word *value)
{
    const char quote[] = {**cursor, '\0'};
    if (*quote && strchr(QUOTES, *quote)) {
        const char *end = strchr(*cursor + 1, *quote);
        if (!end) {
            *value = take_until(cursor, ",");
            return false;
        }
        *value = (struct tc_word){*cursor + 1, (size_t)(end - *cursor - 1)};
        *cursor = end + 1;
    } else if (type == TC_OPTION_PATH) {
        /* Only its end is trimmed: take_item knows an unquoted path by where it starts. */
        *value = take_until(cursor, ",");
        struct tc_word trimmed = tc_word_trim(*value);
        value->length = (size_t)(trimmed.start - value->start) + trimmed.length;
    } else {
        *value = take_until(cursor, SEPARATORS);
        /* A unit may stand apart from its number. */
        const char *end = skip(*cursor, " ");
        bool percent = tc_word_is(take_until(&end, SEPARATORS), "%");
        struct tc_word with_unit = {value->start, (size_t)(end - value->start)};
        size_t size;
        if ((type == TC_OPTION_SIZE || type == TC_OPTION_LIMIT) &&
            (tc_word_to_size(with_unit, &size) || percent)) {
            *value = with_unit;
            *cursor = end;
        }
    }
    return true;
}

/* "name:value" and "name value", as other allocators spell it; else a bare switch is on. */
static bool take_bare_value(const char **cursor, struct tc_setting *setting)
{
    enum tc_option_type type = setting->option->type;
    const char *end = skip(*cursor, ":" TC_BLANKS);
    struct tc_word value;
    if (type != TC_OPTION_PATH && take_value(&end, type, &value) &&
        tc_setting_take_value(setting, value)) {
        *cursor = end;
        return true;
    }
    setting->value = 1;
    return type == TC_OPTION_SWITCH;
}

/* In "a= b=1", the word after the blank is the next item and not a's value. */
static const char *start_of_value(const char *cursor)
{
    const char *start = skip(cursor, TC_BLANKS);
    return start[strcspn(start, "=" SEPARATORS)] == '=' ? cursor : start;
}

/* A path ends only at a comma, so it can swallow an option that was meant to follow it. */
static void warn_of_swallowed_option(const struct tc_option *option, struct tc_word path,
                                     struct tc_text *why)
{
    const char *end = path.start + path.length;
    for (const char *cursor = path.start; cursor < end;) {
        take_until(&cursor, ",:;" TC_BLANKS);
        cursor = skip(cursor, ":;" TC_BLANKS);
        struct tc_word name = take_until(&cursor, ",=:;" TC_BLANKS);
        const struct tc_option *other = nearest_option(name);
        if (cursor <= end && tc_word_is(name, other->name) &&
            (*cursor == '=' || (cursor == end && other->type == TC_OPTION_SWITCH))) {
            tc_text_add(
                why,
                "'%.*s' is taken as part of the path for %s; put a comma before it, or quote "
                "the path",
                TC_WORD(name), option->name);
            return;
        }
        cursor = name.start;
    }
}

/* Returns zero, ENOENT or EINVAL. `why` gets the reason for a failure, or a warning. */
static int take_item(const char **cursor, struct tc_setting *setting, struct tc_text *why)
{
    struct tc_word name = take_until(cursor, "=" SEPARATORS);
    const struct tc_option *option = nearest_option(name);
    bool known = tc_word_is(name, option->name);
    *setting = (struct tc_setting){.option = option};

    struct tc_word value = {*cursor, 0};
    const char *equals = skip(*cursor, TC_BLANKS);
    bool good;
    if (*equals == '=') {
        const char *start = *cursor = start_of_value(equals + 1);
        good = take_value(cursor, known ? option->type : TC_OPTION_SIZE, &value) && known &&
               tc_setting_take_value(setting, value);
        if (good && option->type == TC_OPTION_PATH && value.start == start)
            warn_of_swallowed_option(option, value, why);
    } else {
        good = known && take_bare_value(cursor, setting);
    }
    if (!name.length)
        tc_text_add(why, "unknown option ''; give name=value");
    else if (!known)
        tc_text_add(why, "unknown option '%.*s'; did you mean '%s'?", TC_WORD(name), option->name);
    else if (!good)
        tc_option_explain(option, value, why);
    return good ? 0 : known ? EINVAL : ENOENT;
}

void tc_options_parse(const char *text)
{
    for (text = skip(text, SEPARATORS); *text; text = skip(text, SEPARATORS)) {
        struct tc_message message;
        struct tc_setting setting;
        tc_message_begin(&message, tc_stderr_sink, "TCALLOC_OPTIONS");
        if (take_item(&text, &setting, &message.text) == 0)
            tc_setting_store(&setting);
        tc_message_end(&message);
    }
}

int tc_setting_parse(const char *text, struct tc_setting *setting, struct tc_text *why)
{
    text = skip(text, SEPARATORS);
    int error = take_item(&text, setting, why);
    const char *rest = skip(text, SEPARATORS);
    if (error || !*rest)
        return error;
    tc_text_add(why, "'%s' follows the setting of %s; give one name=value", rest,
                setting->option->name);
    return EINVAL;
}
