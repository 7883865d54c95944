/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reader of /proc's list of threads. */
#include "leak/tasks.h"

#include "base/bits.h"
#include "sys/files.h"
#include "sys/kernel.h"
#include "sys/words.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#define TASKS "/proc/self/task/"

/* Fields of a thread's "stat" file, numbered as in proc(5). */
enum { NAME_FIELD = 2, FLAGS_FIELD = 9, BLOCKED_FIELD = 32 };
/* The kernel's PF_IO_WORKER and PF_USER_WORKER. */
#define WORKER_FLAGS (0x10 | 0x4000)
/* Signals 1 to 31, but for SIGKILL and SIGSTOP. */
#define ALL_BLOCKED 0x7ffbfeff

/* 0 if it is missing. Fields are counted from the name's end, since a name may hold anything. */
static size_t stat_field(const char *line, int wanted)
{
    size_t value = 0;
    const char *space = strrchr(line, ')');
    for (int field = NAME_FIELD; space && field < wanted; field++)
        space = strchr(space + 1, ' ');
    if (space)
        tc_word_to_number((struct tc_word){space + 1, strcspn(space + 1, " ")}, &value);
    return value;
}

static bool is_kernel_worker(const char *folder)
{
    char line[TC_LONGEST_LINE] = {0};
    long file = tc_open_in(folder, "stat");
    if (file < 0)
        return false;
    tc_syscall3(SYS_read, file, (long)line, sizeof line - 1);
    tc_syscall3(SYS_close, file, 0, 0);
    /* Older kernels used those flags for other things, so the signal mask must agree. */
    return stat_field(line, FLAGS_FIELD) & WORKER_FLAGS &&
           stat_field(line, BLOCKED_FIELD) == ALL_BLOCKED;
}

/*
 * /proc lists the ids of the namespace that mounted it. The last on the "NSpid" line is that of
 * ours, or 0 if the thread has just ended. Returns false if no descriptor was free.
 */
static bool translate_id(const char *folder, size_t *id)
{
    struct tc_lines status;
    tc_lines_open(&status, folder, "status");
    for (const char *line; (line = tc_lines_next(&status));) {
        const char *tab = strrchr(line, '\t');
        if (tab && strncmp(line, "NSpid:", strlen("NSpid:")) == 0)
            tc_word_to_number((struct tc_word){tab + 1, strlen(tab + 1)}, id);
    }
    return tc_lines_close(&status);
}

/* The folder has a link for each thread, beside the two that every folder has. */
size_t tc_tasks_count(void)
{
    struct stat status = {0};
    tc_syscall(SYS_newfstatat, AT_FDCWD, (long)TASKS, (long)&status, 0, 0, 0);
    return tc_excess(status.st_nlink, 2);
}

enum tc_task_list tc_tasks_walk(void (*visit)(int id, void *context), void *context)
{
    struct tc_folder tasks;
    size_t listed = 0;
    bool readable = tc_folder_open(&tasks, TASKS);
    for (const char *name; readable && (name = tc_folder_next(&tasks));) {
        char folder[sizeof TASKS + NAME_MAX] = TASKS;
        size_t id;
        memcpy(folder + strlen(TASKS), name, strlen(name) + 1);
        if (!tc_word_to_number((struct tc_word){name, strlen(name)}, &id))
            continue;
        if (!is_kernel_worker(folder) && (readable = translate_id(folder, &id)) && id)
            visit((int)id, context);
        listed += id != 0;
    }
    tc_folder_close(&tasks);
    if (!readable)
        return TC_TASKS_UNREADABLE;
    return listed < tc_tasks_count() ? TC_TASKS_CUT_SHORT : TC_TASKS_WHOLE;
}

/* A main thread that has called pthread_exit stays listed, but has no memory any more. */
bool tc_task_has_ended(int id)
{
    char target;
    long process = tc_syscall3(SYS_getpid, 0, 0, 0);
    if (id == process)
        return tc_syscall(SYS_readlinkat, AT_FDCWD, (long)"/proc/self/exe", (long)&target, 1, 0,
                          0) == -ENOENT;
    return tc_syscall3(SYS_tgkill, process, id, 0) == -ESRCH;
}
