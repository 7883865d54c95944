/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading and matching suppressions. */
#include "leak/suppress.h"

#include "sys/kernel.h"
#include "sys/log.h"
#include "sys/options.h"
#include "sys/self.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#define BLANKS " \t"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
/* Each line of a LeakSanitizer file starts with this. */
#define PREFIX "leak:"
/* The frames whose verdicts are remembered during one check. */
#define VERDICTS 32749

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

/* The text has a null byte after its `size`. */
static void add_lines(char *text, size_t size)
{
    if (strlen(text) < size) {
        tc_log("suppressions=%s is not UTF-8 text (UTF-16?); nothing is suppressed",
               tc_options.suppressions);
        return;
    }
    char *rest = text + (strncmp(text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0);
    while (rest)
        add_line(strsep(&rest, "\r\n"));
}

/* Not with stdio: stale pointers to its freed buffers would hide the next blocks to leak. */
static long read_whole(const char *path, struct tc_array *text)
{
    char bytes[1024];
    long size;
    long file = tc_syscall3(SYS_openat, AT_FDCWD, (long)path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return file;
    do
        size = tc_syscall3(SYS_read, file, (long)bytes, sizeof bytes);
    while (size > 0 && tc_array_append(text, bytes, (size_t)size) &&
           !memchr(bytes, '\0', (size_t)size));
    tc_syscall3(SYS_close, file, 0, 0);
    if (size < 0)
        return size;
    return tc_array_append(text, "", 1) && !text->failed ? 0 : -ENOMEM;
}

void tc_suppressions_load(void)
{
    int saved_errno = errno;
    struct tc_array text = {0};
    long result = read_whole(tc_options.suppressions, &text);
    if (!result)
        add_lines(text.items, text.size - 1);
    tc_self.inside++; /* strerror may allocate */
    if (result || patterns.failed)
        tc_log("cannot read suppressions=%s: %s", tc_options.suppressions,
               strerror(result ? (int)-result : ENOMEM));
    tc_self.inside--;
    tc_array_drop(&text);
    tc_store_release(&loaded_size, patterns.size);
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

static bool is_listed(const char *name)
{
    size_t size = tc_load_acquire(&loaded_size);
    for (size_t at = 0; at < size;) {
        const char *pattern = (const char *)patterns.items + at;
        if (matches(pattern, name))
            return true;
        at += strlen(pattern) + 1;
    }
    return false;
}

bool tc_call_is_suppressed(enum tc_call call)
{
    /* LeakSanitizer's names for the operators have their parameters. */
    return is_listed(tc_call_name(call)) ||
           (call == TC_CALL_NEW && is_listed("operator new(unsigned long)")) ||
           (call == TC_CALL_NEW_ARRAY && is_listed("operator new[](unsigned long)"));
}

struct verdict {
    uintptr_t return_address;
    const struct tc_plugin *plugin;
    bool suppressed;
};

/* Most frames are in many stacks, and finding a frame's names can take milliseconds. */
static bool frame_is_suppressed(struct tc_suppressor *suppressor, tc_stack stack,
                                uintptr_t return_address)
{
    const struct tc_plugin *plugin = tc_stack_plugin(stack, return_address);
    struct verdict uncached = {0};
    struct verdict *verdict = &uncached;
    if (tc_array_reserve(&suppressor->verdicts, VERDICTS * sizeof *verdict))
        verdict = (struct verdict *)suppressor->verdicts.items + return_address % VERDICTS;
    if (verdict->return_address != return_address || verdict->plugin != plugin)
        *verdict = (struct verdict){
            return_address, plugin,
            tc_symbols_any_name(suppressor->symbols, stack, return_address, is_listed)};
    return verdict->suppressed;
}

bool tc_stack_is_suppressed(struct tc_suppressor *suppressor, tc_stack stack)
{
    const uintptr_t *frames;
    size_t depth = tc_load_acquire(&loaded_size) ? tc_stack_read(stack, &frames) : 0;
    for (size_t i = 0; i < depth; i++) {
        if (frame_is_suppressed(suppressor, stack, frames[i]))
            return true;
    }
    return false;
}
