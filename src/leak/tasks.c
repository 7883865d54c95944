/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reader of /proc's list of threads. */
#include "leak/tasks.h"

#include "sys/kernel.h"
#include "sys/text.h"
#include "sys/words.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>

/* Fields of a thread's "stat" file, numbered as in proc(5). */
enum { NAME_FIELD = 2, FLAGS_FIELD = 9, BLOCKED_FIELD = 32 };
/* The kernel's PF_IO_WORKER and PF_USER_WORKER. */
#define WORKER_FLAGS (0x10 | 0x4000)
/* Signals 1 to 31, but for SIGKILL and SIGSTOP. */
#define ALL_BLOCKED 0x7ffbfeff

bool tc_tasks_walk(void (*visit)(int id, void *context), void *context)
{
    _Alignas(struct dirent) char entries[1024] = {0};
    long directory =
        tc_syscall3(SYS_openat, AT_FDCWD, (long)"/proc/self/task", O_RDONLY | O_CLOEXEC);
    if (directory < 0)
        return false;
    for (long size;
         (size = tc_syscall3(SYS_getdents64, directory, (long)entries, sizeof entries)) > 0;) {
        for (long at = 0; at < size; at += ((struct dirent *)(entries + at))->d_reclen) {
            const char *name = entries + at + offsetof(struct dirent, d_name);
            size_t id;
            if (tc_word_to_number((struct tc_word){name, strlen(name)}, &id))
                visit((int)id, context);
        }
    }
    tc_syscall3(SYS_close, directory, 0, 0);
    return true;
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

bool tc_task_is_kernel_worker(int id)
{
    struct tc_text path = {0};
    char line[1024] = {0};
    tc_text_add(&path, "/proc/self/task/%d/stat", id);
    long file = tc_syscall3(SYS_openat, AT_FDCWD, (long)path.buffer, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    tc_syscall3(SYS_read, file, (long)line, sizeof line - 1);
    tc_syscall3(SYS_close, file, 0, 0);
    /* Older kernels used those flags for other things, so the signal mask must agree. */
    return stat_field(line, FLAGS_FIELD) & WORKER_FLAGS &&
           stat_field(line, BLOCKED_FIELD) == ALL_BLOCKED;
}
