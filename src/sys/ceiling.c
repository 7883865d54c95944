/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Finding the cgroup's memory limit. /proc names the cgroup by its path in the hierarchy, but a
 * container may have only a part of that mounted, and anywhere; so the mounts are searched.
 */
#include "sys/ceiling.h"

#include "base/bits.h"
#include "sys/kernel.h"
#include "sys/words.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/sysinfo.h>

/* A longer line is passed over. Those of overlay mounts can be, and say nothing of cgroups. */
#define LONGEST_LINE 1024
/* Below any limit, so that it wins wherever the least is taken. */
#define UNKNOWN 0

struct lines {
    long file;
    size_t start, end; /* of what has been read and not yet returned */
    char buffer[LONGEST_LINE];
};

/* A file that cannot be opened has no lines. */
static void open_lines(struct lines *lines, const char *folder, const char *name)
{
    long parent = tc_syscall3(SYS_openat, AT_FDCWD, (long)folder, O_PATH | O_CLOEXEC);
    lines->start = lines->end = 0;
    lines->file = parent;
    if (parent >= 0) {
        lines->file = tc_syscall3(SYS_openat, parent, (long)name, O_RDONLY | O_CLOEXEC);
        tc_syscall3(SYS_close, parent, 0, 0);
    }
}

/* Passes on the limit that the lines gave, unless there may be some that could not be read. */
static size_t close_lines(const struct lines *lines, size_t limit)
{
    if (lines->file >= 0)
        tc_syscall3(SYS_close, lines->file, 0, 0);
    return lines->file == -EMFILE || lines->file == -ENFILE ? UNKNOWN : limit;
}

/* NULL at the end. The line lasts until the next call. */
static char *next_line(struct lines *lines)
{
    for (bool too_long = false; lines->file >= 0;) {
        char *line = lines->buffer + lines->start;
        size_t length = lines->end - lines->start;
        char *newline = memchr(line, '\n', length);
        if (newline) {
            *newline = '\0';
            lines->start += (size_t)(newline + 1 - line);
            if (!too_long)
                return line;
            too_long = false;
            continue;
        }
        too_long |= length == sizeof lines->buffer;
        length = too_long ? 0 : length;
        memmove(lines->buffer, line, length);
        long more = tc_syscall3(SYS_read, lines->file, (long)(lines->buffer + length),
                                (long)(sizeof lines->buffer - length));
        lines->start = 0;
        lines->end = length + (more > 0 ? (size_t)more : 0);
        if (more <= 0) {
            lines->buffer[length] = '\0';
            lines->end = 0;
            return length ? lines->buffer : NULL;
        }
    }
    return NULL;
}

/* The number after `key` at the start of a line; SIZE_MAX if there is none, as for "max". */
static size_t read_limit(const char *folder, const char *name, const char *key)
{
    struct lines lines;
    size_t limit = SIZE_MAX;
    open_lines(&lines, folder, name);
    for (const char *line; (line = next_line(&lines));) {
        size_t number;
        if (strncmp(line, key, strlen(key)) == 0 &&
            tc_word_to_number((struct tc_word){line + strlen(key), strlen(line) - strlen(key)},
                              &number))
            limit = number;
    }
    return close_lines(&lines, limit);
}

/* The first `top` bytes of `folder` are the mount point. */
static size_t least_on_the_way_up(char *folder, size_t top, bool version_1)
{
    /* In version 1, this covers the cgroups above the mount too. */
    size_t least =
        version_1 ? read_limit(folder, "memory.stat", "hierarchical_memory_limit ") : SIZE_MAX;
    for (char *end = strchr(folder, '\0'); end; end = strrchr(folder + top, '/')) {
        *end = '\0';
        least = tc_min(least,
                       read_limit(folder, version_1 ? "memory.limit_in_bytes" : "memory.max", ""));
    }
    return least;
}

static bool lists_memory(char *list)
{
    while (list) {
        if (strcmp(strsep(&list, ","), "memory") == 0)
            return true;
    }
    return false;
}

/* Takes the field that follows `skipped` others, and undoes the kernel's escapes, such as \040. */
static char *take_field(char **line, size_t skipped)
{
    while (skipped--)
        strsep(line, " ");
    char *field = strsep(line, " ");
    for (char *c = field; c && (c = strchr(c, '\\')) && strspn(c + 1, "01234567") >= 3; c++) {
        *c = (char)((c[1] - '0') << 6 | (c[2] - '0') << 3 | (c[3] - '0'));
        memmove(c + 1, c + 4, strlen(c + 4) + 1);
    }
    return field;
}

/* A line has: ID PARENT DEVICE ROOT MOUNT_POINT OPTIONS [TAG...] - TYPE SOURCE MORE_OPTIONS */
static size_t limit_through_mount(char *line, const char *group, bool version_1)
{
    char *tail = strstr(line, version_1 ? " - cgroup " : " - cgroup2 ");
    if (!tail)
        return SIZE_MAX;
    *tail++ = '\0';
    const char *root = take_field(&line, 3);
    const char *point = take_field(&line, 0);
    if (!point || (version_1 && !lists_memory(take_field(&tail, 3))))
        return SIZE_MAX;

    size_t shared = strcmp(root, "/") == 0 ? 0 : strlen(root);
    if (strncmp(group, root, shared) != 0)
        return SIZE_MAX;
    /* A cgroup outside the process's cgroup namespace has a path that starts by going up. */
    const char *rest = group + shared;
    if ((*rest && *rest != '/') || strncmp(rest, "/../", 4) == 0 || strcmp(rest, "/..") == 0)
        return SIZE_MAX;
    char folder[2 * LONGEST_LINE];
    memcpy(mempcpy(folder, point, strlen(point)), rest, strlen(rest) + 1);
    return least_on_the_way_up(folder, strlen(point), version_1);
}

static size_t limit_of_group(const char *process, const char *group, bool version_1)
{
    struct lines mounts;
    size_t least = SIZE_MAX;
    open_lines(&mounts, process, "mountinfo");
    for (char *line; (line = next_line(&mounts));)
        least = tc_min(least, limit_through_mount(line, group, version_1));
    return close_lines(&mounts, least);
}

/* Not inlined, so that only a percentage needs this much stack. */
TC_SLOW size_t tc_memory_ceiling(const char *process)
{
    struct sysinfo system = {0};
    struct lines groups;
    size_t least = SIZE_MAX;
    if (tc_syscall3(SYS_sysinfo, (long)&system, 0, 0) == 0)
        least = system.totalram * system.mem_unit;
    /* A line has ID:CONTROLLERS:PATH, with no controllers in version 2. */
    open_lines(&groups, process, "cgroup");
    for (char *line; (line = next_line(&groups));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        bool version_1 = line && *controllers;
        if (line && (!version_1 || lists_memory(controllers)))
            least = tc_min(least, limit_of_group(process, line, version_1));
    }
    least = close_lines(&groups, least);
    return least == UNKNOWN ? SIZE_MAX : least;
}
