/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A running process as the target. Its memory is read through /proc, which takes the same
 * permission as process_vm_readv; but a descriptor stays with the one program that it was opened
 * on, even if that calls exec or its id goes to another process.
 */
#include "common.h"
#include "target.h"

#include "sys/maps.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A thread can end while it is being looked through, and some programs have only brief ones. */
#define LEAST_THREADS_TRIED 200
#define MOST_SECONDS_TRIED 10.0

__attribute__((noreturn)) static void cannot_open(const struct target *target, int error)
{
    if (error == EACCES || error == EPERM)
        fail(STATUS_FAILED,
             "no permission to look into %s. That takes what a debugger takes: root, or else the "
             "same user, a program that is not setuid, and 0 in /proc/sys/kernel/yama/ptrace_scope",
             target->name);
    if (error == ENOENT || error == ESRCH)
        fail(STATUS_FAILED, "%s has ended, or is a thread of the kernel's", target->name);
    fail(STATUS_FAILED, "cannot look into %s: %s", target->name, strerror(error));
}

size_t count_threads(const struct target *target)
{
    /* The directory has two links of its own, and one for each thread. */
    struct stat threads;
    return stat(text_of("/proc/%ld/task", target->process), &threads) == 0 ? threads.st_nlink - 2
                                                                           : 0;
}

/* A zombie or a refusal is given up on at once. Threads that keep ending get more time. */
static bool is_worth_another_try(const struct target *target, int error, int tries, double start)
{
    if (tries < LEAST_THREADS_TRIED)
        return true;
    return (error == ENOENT || error == ESRCH) && seconds_now() < start + MOST_SECONDS_TRIED &&
           count_threads(target) > 1;
}

/* Zero, or the error. What was read through a thread is whole only if the thread outlasts that. */
static int check_thread(const char *directory)
{
    char first;
    return readlink(text_of("%s/exe", directory), &first, 1) > 0 ? 0 : errno;
}

/*
 * The main thread may have ended before the others, and then has no memory. The oldest that has is
 * the likeliest to last. readdir gives that one first, which glob does not.
 */
static int choose_thread(struct target *target)
{
    DIR *threads = opendir(text_of("/proc/%ld/task", target->process));
    int error = ENOENT;
    if (!threads)
        return errno;
    for (const struct dirent *entry; error == ENOENT && (entry = readdir(threads));) {
        const char *directory = text_of("/proc/%ld/task/%s", target->process, entry->d_name);
        if (*entry->d_name != '.' && !(error = check_thread(directory)))
            target->directory = directory;
    }
    closedir(threads);
    return error;
}

static int open_memory(struct target *target)
{
    target->memory = open(text_of("%s/mem", target->directory), O_RDONLY | O_CLOEXEC);
    if (target->memory < 0)
        return errno;
    target->pagemap = open(text_of("%s/pagemap", target->directory), O_RDONLY | O_CLOEXEC);
    int error = check_thread(target->directory);
    if (error) {
        close(target->memory);
        close(target->pagemap);
    }
    return error;
}

void open_process(struct target *target, long process)
{
    *target = (struct target){.name = text_of("process %ld", process), .process = process};
    int error = ENOENT;
    double start = seconds_now();
    for (int tries = 0; error && is_worth_another_try(target, error, tries, start); tries++) {
        error = choose_thread(target);
        error = error ? error : open_memory(target);
    }
    /* With hidepid, /proc does not show other users' processes. */
    if (error == ENOENT && kill((pid_t)process, 0) != 0) {
        error = errno;
        if (error == ESRCH)
            fail(STATUS_FAILED, "there is no %s", target->name);
    }
    if (error)
        cannot_open(target, error);
    list_mappings(target);
}

/* A module's code lies before its data, and after its first page. The program may move its own. */
static void note_module(struct target *target, struct mapped_file *file, bool executable)
{
    bool follows_module =
        file > target->files && file[-1].is_module && strcmp(file[-1].path, file->path) == 0;
    file->is_module = executable || follows_module;
    for (struct mapped_file *earlier = file;
         executable && earlier-- > target->files && strcmp(earlier->path, file->path) == 0;)
        earlier->is_module = true;
}

/* "START-END PERMISSIONS OFFSET DEVICE INODE PATH" */
void add_mapping(struct target *target, char *line)
{
    char *fields[5];
    for (size_t i = 0; i < TC_COUNT_OF(fields); i++)
        fields[i] = strsep(&line, " ");
    if (!line || strlen(fields[1]) != strlen("rwxp"))
        return;
    char *path = line + strspn(line, " ");
    path[strcspn(path, "\n")] = '\0';
    char *dash;
    struct range range = {.start = strtoul(fields[0], &dash, 16)};
    range.end = *dash == '-' ? strtoul(dash + 1, NULL, 16) : 0;
    /* The list is read in parts, between which it can change. */
    if (range.end <= range.start ||
        (target->segment_count &&
         target->segments[target->segment_count - 1].range.end > range.start))
        return;
    bool shared = fields[1][3] != 'p';
    *append(target->segments, target->segment_count) = (struct segment){
        range,
        range.start,
        range.end - range.start,
        fields[1][0] == 'r',
        fields[1][1] == 'w',
        fields[1][2] == 'x',
        shared,
        .anonymous = *path != '/',
        .is_private_data = !*path || strncmp(path, "[anon:", strlen("[anon:")) == 0,
        .is_device = tc_path_is_device(path),
        .is_main_stack = strcmp(path, "[stack]") == 0,
        .shared_name = shared ? text_of("%s", path) : NULL};
    if (*path == '/' && !shared) {
        struct mapped_file *file = append(target->files, target->file_count);
        *file =
            (struct mapped_file){range, strtoul(fields[2], NULL, 16), .path = text_of("%s", path)};
        note_module(target, file,
                    fields[1][2] == 'x' || (target->program && strcmp(path, target->program) == 0));
    }
}

/* Zero, or the error. */
static int read_mappings(struct target *target)
{
    static char program[PATH_MAX];
    while (target->file_count)
        free(target->files[--target->file_count].path);
    while (target->segment_count)
        free(target->segments[--target->segment_count].shared_name);
    ssize_t length = readlink(path_in_proc(target, "exe"), program, sizeof program - 1);
    program[length > 0 ? length : 0] = '\0';
    target->program = program;
    char *path = text_of("%s/maps", target->directory);
    FILE *maps = fopen(path, "re");
    free(path);
    if (!maps)
        return errno;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, maps) > 0;)
        add_mapping(target, line);
    free(line);
    fclose(maps);
    return check_thread(target->directory);
}

void list_mappings(struct target *target)
{
    double start = seconds_now();
    for (int tries = 1, error; (error = read_mappings(target)) && !has_ended(target); tries++) {
        if (!is_worth_another_try(target, error, tries, start))
            cannot_open(target, error);
        choose_thread(target);
    }
}

const char *status_of(const struct target *target, const char *field)
{
    FILE *status = fopen(text_of("%s/status", target->directory), "re");
    if (!status)
        return "";
    const char *value = "";
    size_t length = strlen(field);
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, status) > 0;) {
        if (strncmp(line, field, length) == 0 && line[length] == ':')
            value = text_of("%s", line + length + 1);
    }
    free(line);
    fclose(status);
    return value;
}

/* The id in each namespace, from ours inwards. */
long id_inside(const struct target *target)
{
    const char *last = strrchr(status_of(target, "NStgid"), '\t');
    return last ? strtol(last, NULL, 10) : 0;
}

bool has_ended(const struct target *target)
{
    /* While there is any memory, an address that is not mapped gives an error instead. */
    char byte;
    return target->directory && pread(target->memory, &byte, 1, 0) == 0;
}
