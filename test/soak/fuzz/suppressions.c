/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Fuzzes the reader and the matcher of suppressions. The input's first line is a function's name,
 * and the rest is the file.
 */
#include <fnmatch.h>
#include <stdlib.h>

#include "soak/fuzz/fuzz.h"

/* The library reads one file in a process's life, so only its statics allow a second. */
#include "leak/suppress.c" /* NOLINT(bugprone-suspicious-include) */

TC_THREAD_LOCAL struct tc_self tc_self;

static char *function;

size_t tc_stack_read(tc_stack stack, const uintptr_t **frames)
{
    static const uintptr_t frame = 1;

    (void)stack;
    *frames = &frame;
    return 1;
}

const struct tc_plugin *tc_stack_plugin(tc_stack stack, uintptr_t return_address)
{
    (void)stack, (void)return_address;
    return NULL;
}

bool tc_symbols_any_name(struct tc_symbols *symbols, tc_stack stack, uintptr_t return_address,
                         tc_name_test *test)
{
    (void)symbols, (void)stack, (void)return_address;
    return test(function);
}

const char *tc_call_name(enum tc_call call)
{
    (void)call;
    return function;
}

/* Returns the patterns, each with a newline after it. */
static char *read_patterns(const char *text, size_t size)
{
    char *copy = memcpy(calloc(size + 1, 1), text, size);

    patterns.size = 0;
    reset_options();
    add_lines(copy, size);
    loaded_size = patterns.size;
    free(copy);

    char *lines = calloc(patterns.size + 1, 1);
    for (size_t i = 0; i < patterns.size; i++) {
        char c = ((char *)patterns.items)[i];
        assert(c != '\n' && c != '\r');
        lines[i] = (char)(c ? c : '\n');
    }
    return lines;
}

/* The rule of the manual, by way of the C library's matcher. A lone $ names nothing. */
static bool should_match(const char *pattern)
{
    if (strcmp(pattern, "$") == 0)
        return false;
    char *glob = calloc(2 * strlen(pattern) + 3, 1);
    char *end = glob;

    if (*pattern == '^')
        pattern++;
    else
        *end++ = '*';
    for (; *pattern && strcmp(pattern, "$") != 0; pattern++) {
        if (*pattern != '*')
            *end++ = '\\';
        *end++ = *pattern;
    }
    if (!*pattern)
        *end = '*';
    bool matched = fnmatch(glob, function, 0) == 0;
    free(glob);
    return matched;
}

static void check_patterns(char *lines, const char *text)
{
    struct tc_suppressor suppressor = {0};
    bool expected = false;

    while (*lines) {
        const char *pattern = strsep(&lines, "\n");
        assert(*pattern && strstr(text, pattern));
        assert(!strchr(" \t", *pattern) && !strchr(" \t", pattern[strlen(pattern) - 1]));
        expected = expected || should_match(pattern);
    }
    assert(!*function || tc_stack_is_suppressed(&suppressor, 1) == expected);
    tc_array_drop(&suppressor.verdicts);
}

/* Takes the variant, and frees it. */
static void check_reads_as(char *variant, const char *lines, const char *more)
{
    char *found = read_patterns(variant, strlen(variant));
    size_t length = strlen(lines);

    assert(strncmp(found, lines, length) == 0 && strcmp(found + length, more) == 0);
    free(found);
    free(variant);
}

static void check_variants(const char *text, const char *lines)
{
    char *old_mac = strdup(text);

    for (char *c = old_mac; (c = strchr(c, '\n'));)
        *c = '\r';
    check_reads_as(format("%s\n# comment\r\n\nleak:last", text), lines, "last\n");
    if (strncmp(text, "\xef\xbb\xbf", 3) != 0)
        check_reads_as(format("\xef\xbb\xbf%s", text), lines, "");
    check_reads_as(old_mac, lines, "");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *newline = memchr(data, '\n', size);

    if (!newline || newline + 1 == data + size)
        return 0;
    function = strndup((const char *)data, (size_t)(newline - data));
    size -= (size_t)(newline + 1 - data);
    char *text = memcpy(calloc(size + 1, 1), newline + 1, size);
    char *lines = read_patterns(text, size);

    if (strlen(text) < size) {
        assert(message_count == 1 && !*lines);
    } else {
        check_variants(text, lines);
        check_patterns(lines, text);
    }
    free(lines);
    free(text);
    free(function);
    return 0;
}
