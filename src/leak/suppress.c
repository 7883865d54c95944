/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading and matching suppressions. */
#include "leak/suppress.h"

#include "sys/log.h"
#include "sys/options.h"
#include "trace/array.h"
#include "trace/self.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
/* Each line of a LeakSanitizer file starts with this. */
#define PREFIX "leak:"

static struct tc_array patterns; /* strings, end to end */
static size_t loaded_size;       /* 0 until all are read, since another thread may be checking */

static void add_line(char *line)
{
    /* Inside a word, # is part of a name: "{lambda()#2}". */
    for (char *mark = line; (mark = strchr(mark, '#')); mark++) {
        if (mark == line || strchr(BLANKS, mark[-1])) {
            *mark = '\0';
            break;
        }
    }
    line += strspn(line, BLANKS);
    if (strncasecmp(line, PREFIX, strlen(PREFIX)) == 0 && line[strlen(PREFIX)] != ':')
        line += strlen(PREFIX);
    line += strspn(line, BLANKS);
    size_t length = strlen(line);
    while (length && strchr(BLANKS, line[length - 1]))
        line[--length] = '\0';
    if (length)
        tc_array_append(&patterns, line, length + 1);
}

static void read_file(FILE *file)
{
    char *text = NULL;
    size_t capacity = 0;
    ssize_t length = getdelim(&text, &capacity, '\0', file);
    if (length > 0 && text[length - 1] == '\0') {
        tc_log("suppressions=%s is not UTF-8 text (UTF-16?); nothing is suppressed",
               tc_options.suppressions);
    } else if (length > 0) {
        char *rest = text + (strncmp(text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0);
        while (rest)
            add_line(strsep(&rest, "\r\n"));
    }
    free(text);
}

void tc_suppressions_load(void)
{
    static bool loaded;
    if (!tc_options.suppressions[0] || tc_exchange(&loaded, true))
        return;
    int saved_errno = errno;
    tc_self.inside++;
    FILE *file = fopen(tc_options.suppressions, "re");
    if (file)
        read_file(file);
    if (!file || ferror(file) || patterns.failed)
        tc_log("cannot read suppressions=%s: %s", tc_options.suppressions, strerror(errno));
    if (file)
        fclose(file);
    tc_store_release(&loaded_size, patterns.size);
    tc_self.inside--;
    errno = saved_errno;
}

/* Whether the pattern matches at the start of the name. */
static bool matches_here(const char *pattern, const char *name)
{
    const char *after_star = NULL;
    const char *retry = NULL;
    while (*pattern) {
        bool pins_end = strcmp(pattern, "$") == 0;
        if (pins_end && !*name)
            break;
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = name;
        } else if (*pattern == *name && !pins_end) {
            pattern++;
            name++;
        } else if (after_star && *retry) {
            pattern = after_star;
            name = ++retry;
        } else {
            return false;
        }
    }
    return true;
}

/* Matches any part of the name, unless ^ or $ pins an end. Only * is a wildcard. */
static bool matches(const char *pattern, const char *name)
{
    if (name && *pattern == '^')
        return matches_here(pattern + 1, name);
    for (; name && *name; name++) {
        if (matches_here(pattern, name))
            return true;
    }
    return false;
}

bool tc_is_suppressed(struct tc_symbols *symbols, tc_stack stack)
{
    const uintptr_t *frames;
    size_t depth = tc_load_acquire(&loaded_size) ? tc_stack_read(stack, &frames) : 0;
    for (size_t i = 0; i < depth; i++) {
        struct tc_symbol symbol = tc_symbols_find(symbols, stack, frames[i]);
        for (size_t at = 0; at < patterns.size;) {
            const char *pattern = (const char *)patterns.items + at;
            if (matches(pattern, symbol.function) || matches(pattern, symbol.file) ||
                matches(pattern, symbol.module))
                return true;
            at += strlen(pattern) + 1;
        }
    }
    return false;
}
