/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* After start-up, a filter allows only memory calls, futex, write and exit. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support/scenario.h"

enum { THREADS = 4, ADVICE_GUARD_INSTALL = 102 };

#define ALLOW(call)                                        \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##call, 0, 1), \
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

static pthread_barrier_t meeting;
static void *handed_over[THREADS];

static void name_the_call(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)context;
    fprintf(stderr, "forbidden system call %d\n", info->si_syscall);
    _exit(1);
}

static void enforce(struct sock_filter *rules, unsigned short count)
{
    const struct sock_fprog filter = {count, rules};
    const struct sigaction action = {.sa_sigaction = name_the_call, .sa_flags = SA_SIGINFO};

    CHECK(sigaction(SIGSYS, &action, NULL) == 0);
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &filter) != 0)
        skip_test("this kernel has no seccomp filters");
}

static void install_filter(void)
{
    static struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        ALLOW(mmap),
        ALLOW(munmap),
        ALLOW(mremap),
        ALLOW(madvise),
        ALLOW(mprotect),
        ALLOW(brk),
        ALLOW(futex),
        ALLOW(write),
        ALLOW(exit),
        ALLOW(exit_group),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
    };

    enforce(rules, COUNT_OF(rules));
}

/* A thread's first call comes under the filter. None ends, since glibc's exit path would trap. */
static void *work(void *argument)
{
    size_t index = (size_t)argument;

    pthread_barrier_wait(&meeting);
    if (index == 0)
        install_filter();
    pthread_barrier_wait(&meeting);
    for (size_t size = 32; size <= 64 * MIB; size *= 8) {
        handed_over[index] = chain_allocate(size, 24 * MIB);
        pthread_barrier_wait(&meeting);
        chain_free(handed_over[(index + 1) % THREADS]);
        pthread_barrier_wait(&meeting);
    }
    free(realloc(realloc(calloc(1, 40 * MIB), 100 * MIB), 50 * MIB));
    free(opaque(memalign(4 * MIB, 100)));
    tcalloc_thread_flush();
    malloc_trim(0);
    /* The figure is exact only while the other threads are still. */
    pthread_barrier_wait(&meeting);
    CHECK(bytes_in_use() > 0);
    pthread_barrier_wait(&meeting);
    if (index != 0)
        pthread_barrier_wait(&meeting);
    return NULL;
}

SCENARIO(runs_under_seccomp)
{
    pthread_barrier_init(&meeting, NULL, THREADS);
    for (size_t i = 1; i < THREADS; i++)
        start_thread(work, (void *)i);
    work(NULL);
}

SCENARIO(frees_twice_under_seccomp)
{
    void *block = filled_block(48, 1);

    install_filter();
    free(opaque(block));
    free(block);
}

/* As systemd's @system-service does. With an argument, /proc cannot be opened either. */
SCENARIO(forbids_mincore)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mincore, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, arguments[0] ? SECCOMP_RET_ERRNO | ENOENT : SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    void **shared =
        mmap(NULL, 100 * MIB, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    CHECK(shared != MAP_FAILED);
    shared[MIB] = filled_block(10 * MIB, 1);
    enforce(rules, COUNT_OF(rules));
}

/* refused|ignored PROGRAM...: runs it as on an older kernel, or under an emulator. */
SCENARIO(without_markers)
{
    unsigned error = strcmp(arguments[0], "refused") == 0 ? EINVAL : 0;
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_madvise, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, ADVICE_GUARD_INSTALL, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog filter = {COUNT_OF(rules), rules};

    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0)
        skip_test("this kernel has no seccomp filters");
    CHECK(execv(arguments[1], arguments + 1) == 0);
}
