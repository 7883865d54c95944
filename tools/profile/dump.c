/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * --dump and --peak. A process's file goes where the process would have put it. The process has
 * chosen that path, so root writes there only as its user, and inside its root directory.
 */
#include "profile/take.h"

#include "commands.h"
#include "common.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct naming {
    const char *prefix, *ending;
    long process;
    size_t number;
};

static char *name_for(const struct naming *naming, const char *ending)
{
    return text_of("%s.%ld.%zu%s", naming->prefix, naming->process, naming->number, ending);
}

/* As the library does it: names that exist are passed over, and a file is named once it is whole.
 */
static int write_next_file(struct naming *naming, const struct taken_profile *taken)
{
    for (;; naming->number++) {
        const char *name = name_for(naming, naming->ending);
        const char *temporary = text_of("%s.tmp", name);
        if (access(name, F_OK) == 0)
            continue;
        FILE *file = fopen(temporary, "wxe");
        if (!file && errno == EEXIST)
            continue;
        if (!file)
            return errno;
        bool whole = fwrite(taken->text, 1, taken->length, file) == taken->length;
        int error = fclose(file) == 0 && whole && rename(temporary, name) == 0 ? 0 : errno;
        if (error)
            unlink(temporary);
        return error;
    }
}

/* Of the real, effective, saved and file system ids, the last. Fails with -1. */
static unsigned last_id_in(const char *ids)
{
    const char *last = strrchr(ids, '\t');
    return last ? (unsigned)strtoul(last, NULL, 10) : (unsigned)-1;
}

static bool become_like(const struct target *target)
{
    gid_t *groups = NULL;
    size_t count = 0;
    uid_t user = last_id_in(status_of(target, "Uid"));
    gid_t group = last_id_in(status_of(target, "Gid"));
    const char *mask = status_of(target, "Umask");
    const char *root = path_in_proc(target, "root");
    for (const char *at = status_of(target, "Groups"); *(at += strspn(at, " \t\n"));
         at += strcspn(at, " \t\n"))
        *append(groups, count) = (gid_t)strtoul(at, NULL, 10);
    if (*mask)
        umask((mode_t)strtoul(mask, NULL, 8));
    if (chdir(root) != 0 || (chroot(".") != 0 && !is_same_file(".", "/")))
        return false;
    return (user == 0 && group == getegid()) ||
           (setgroups(count, groups) == 0 && setgid(group) == 0 && setuid(user) == 0);
}

static int write_as_process(const struct target *target, struct naming *naming,
                            const struct taken_profile *taken)
{
    struct naming *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return errno;
    *shared = *naming;
    pid_t child = fork();
    if (!child)
        _exit(become_like(target) ? write_next_file(shared, taken) : errno);
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child)
        return errno;
    naming->number = shared->number;
    return WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
}

static const char *write_under_prefix(const struct target *target,
                                      const struct taken_profile *taken, const char *ending)
{
    long inside = target->directory ? id_inside(target) : 0;
    struct naming naming = {last_part_of(taken->prefix), ending, inside ? inside : target->process,
                            taken->next_number};
    /* A library that could not learn its directory has kept a relative prefix. */
    bool is_the_process_s = target->directory && *taken->prefix == '/';
    bool as_process = is_the_process_s && geteuid() == 0;
    if (is_the_process_s)
        naming.prefix = taken->prefix;
    const char *directory =
        text_of("%.*s", (int)(last_part_of(naming.prefix) - naming.prefix), naming.prefix);
    const char *outside =
        text_of("%s%s", is_the_process_s ? path_from_outside(target, directory) : "",
                last_part_of(naming.prefix));
    if (!as_process)
        naming.prefix = outside;
    int error =
        as_process ? write_as_process(target, &naming, taken) : write_next_file(&naming, taken);
    if (error)
        fail(STATUS_FAILED,
             "cannot write the heap profile %s.PID.N%s: %s; --%s=FILE names another place",
             naming.prefix, ending, strerror(error),
             strcmp(ending, ".heap") == 0 ? "dump" : "peak");
    naming.prefix = outside;
    return name_for(&naming, ending);
}

int dump_profile(struct target *target, bool at_peak, const char *path)
{
    struct taken_profile taken = take_profile(target, at_peak ? TC_AT_PEAK : TC_NOW);
    if (!taken.text)
        fail(STATUS_FAILED, "%s has no heap profile; %s", target->name,
             target->directory ? "start one with --profile" : "--holders needs none");
    if (path) {
        FILE *file = create_file(path);
        fwrite(taken.text, 1, taken.length, file);
        close_file(file, path);
    }
    print_line(path ? path : write_under_prefix(target, &taken, at_peak ? ".peak" : ".heap"));
    free(taken.text);
    return 0;
}
