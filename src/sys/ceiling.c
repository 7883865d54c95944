/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Finding the cgroup's memory limit. /proc names the cgroup by its path in the hierarchy, but a
 * container may have only a part of that mounted, and anywhere; so the mounts are searched.
 */
#include "sys/ceiling.h"

#include "base/bits.h"
#include "sys/files.h"
#include "sys/kernel.h"
#include "sys/words.h"

#include <string.h>
#include <sys/sysinfo.h>

/* Below any limit, so that it wins wherever the least is taken. */
#define UNKNOWN 0
/* How far a mount is searched for the root of our namespace. Each level takes some stack. */
#define DEEPEST_SEARCH 16

/* A cgroup that is being looked for, and how its limit is to be read. */
struct search {
    enum tc_ceiling kind;
    bool version_1;
    const char *group; /* its path, as /proc gives it */
    char folder[2 * TC_LONGEST_LINE];
};

/* Passes on the limit that the lines gave, unless there may be some that could not be read. */
static size_t close_lines(const struct tc_lines *lines, size_t limit)
{
    return tc_lines_close(lines) ? limit : UNKNOWN;
}

static bool is_number(const char *text, size_t *number)
{
    return tc_word_to_number((struct tc_word){text, strlen(text)}, number);
}

/* The number after `key` at the start of a line; SIZE_MAX if there is none, as for "max". */
static size_t read_limit(const char *folder, const char *name, const char *key)
{
    struct tc_lines lines;
    size_t limit = SIZE_MAX;
    tc_lines_open(&lines, folder, name);
    for (const char *line; (line = tc_lines_next(&lines));) {
        size_t number;
        if (strncmp(line, key, strlen(key)) == 0 && is_number(line + strlen(key), &number))
            limit = number;
    }
    return close_lines(&lines, limit);
}

static size_t limit_of_folder(const struct search *search)
{
    if (search->version_1)
        return read_limit(search->folder, "memory.limit_in_bytes", "");
    size_t high =
        search->kind == TC_THROTTLED ? read_limit(search->folder, "memory.high", "") : SIZE_MAX;
    return tc_min(high, read_limit(search->folder, "memory.max", ""));
}

/* The first `top` bytes of the folder are the mount point. */
static size_t least_on_the_way_up(struct search *search, size_t top)
{
    char *folder = search->folder;
    /* In version 1, this covers the cgroups above the mount too. */
    size_t least = search->version_1
                       ? read_limit(folder, "memory.stat", "hierarchical_memory_limit ")
                       : SIZE_MAX;
    for (char *end = strchr(folder, '\0'); end; end = strrchr(folder + top, '/')) {
        *end = '\0';
        least = tc_min(least, limit_of_folder(search));
    }
    return least;
}

static bool append(struct search *search, const char *separator, const char *name)
{
    char *end = strchr(search->folder, '\0');
    if (end + strlen(separator) + strlen(name) >= search->folder + sizeof search->folder)
        return false;
    memcpy(stpcpy(end, separator), name, strlen(name) + 1);
    return true;
}

static TC_SLOW bool has_this_process(const char *folder)
{
    struct tc_lines lines;
    size_t self = (size_t)tc_syscall3(SYS_getpid, 0, 0, 0);
    size_t id = 0;
    tc_lines_open(&lines, folder, "cgroup.procs");
    for (const char *line; id != self && (line = tc_lines_next(&lines));)
        is_number(line, &id);
    tc_lines_close(&lines);
    return id == self;
}

/* Extends the folder by so many unknown names and then by `rest`, to where this process is. */
/* NOLINTNEXTLINE(misc-no-recursion): to DEEPEST_SEARCH at most */
static bool descend(struct search *search, size_t unknown_levels, const char *rest)
{
    if (!unknown_levels)
        return append(search, "", rest) && has_this_process(search->folder);
    struct tc_folder children;
    char *end = strchr(search->folder, '\0');
    bool found = false;
    tc_folder_open(&children, search->folder);
    for (const char *name; !found && (name = tc_folder_next(&children));) {
        *end = '\0';
        found = append(search, "/", name) && descend(search, unknown_levels - 1, rest);
    }
    tc_folder_close(&children);
    return found;
}

/* Takes the steps up off the start of a path, and counts them. What is left may be empty. */
static size_t take_steps_up(const char **path)
{
    size_t steps = 0;
    for (; strncmp(*path, "/..", 3) == 0 && strchr("/", (*path)[3]); *path += 3)
        steps++;
    *path += strcmp(*path, "/") == 0;
    return steps;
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

/*
 * A line has: ID PARENT DEVICE ROOT MOUNT_POINT OPTIONS [TAG...] - TYPE SOURCE MORE_OPTIONS
 *
 * ROOT and the cgroup's path both start from the root of our cgroup namespace. A mount from before
 * that was made has a ROOT such as "/../..", which does not name the folders that lead down to us.
 */
static size_t limit_through_mount(char *line, struct search *search)
{
    char *tail = strstr(line, search->version_1 ? " - cgroup " : " - cgroup2 ");
    if (!tail)
        return SIZE_MAX;
    *tail++ = '\0';
    const char *root = take_field(&line, 3);
    const char *point = take_field(&line, 0);
    if (!point || (search->version_1 && !lists_memory(take_field(&tail, 3))))
        return SIZE_MAX;

    const char *group = search->group;
    size_t unknown_levels = take_steps_up(&root) - take_steps_up(&group);
    size_t shared = strlen(root);
    if (unknown_levels > (shared ? 0 : DEEPEST_SEARCH) || strncmp(group, root, shared) != 0 ||
        !strchr("/", group[shared]))
        return SIZE_MAX;
    memcpy(search->folder, point, strlen(point) + 1);
    bool found = unknown_levels ? descend(search, unknown_levels, group)
                                : append(search, "", group + shared);
    return found ? least_on_the_way_up(search, strlen(point)) : SIZE_MAX;
}

static size_t limit_of_group(const char *process, struct search *search)
{
    struct tc_lines mounts;
    size_t least = SIZE_MAX;
    tc_lines_open(&mounts, process, "mountinfo");
    for (char *line; (line = tc_lines_next(&mounts));)
        least = tc_min(least, limit_through_mount(line, search));
    return close_lines(&mounts, least);
}

/* Not inlined, so that only a percentage needs this much stack. */
TC_SLOW size_t tc_memory_ceiling(const char *process, enum tc_ceiling kind)
{
    struct sysinfo system = {0};
    struct tc_lines groups;
    size_t least = SIZE_MAX;
    if (tc_syscall3(SYS_sysinfo, (long)&system, 0, 0) == 0)
        least = system.totalram * system.mem_unit;
    /* A line has ID:CONTROLLERS:PATH, with no controllers in version 2. */
    tc_lines_open(&groups, process, "cgroup");
    for (char *line; (line = tc_lines_next(&groups));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        struct search search = {kind, .version_1 = line && *controllers, .group = line};
        if (line && (!search.version_1 || lists_memory(controllers)))
            least = tc_min(least, limit_of_group(process, &search));
    }
    least = close_lines(&groups, least);
    return least == UNKNOWN ? SIZE_MAX : least;
}
