/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Single-steps one warmed-up call, and prints the offset in libtcalloc of each instruction that
 * it runs, or "elsewhere" for one in another library.
 *
 * usage: trace allocate|release|resize SYMBOL SIZE
 */
#include <dlfcn.h>
#include <elf.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/scenario.h"

enum { WARM_UP_ROUNDS = 100, MAX_STEPS = 100000, STATUS_NO_PTRACE = 3 };

enum kind { ALLOCATE, RELEASE, RESIZE };

/* A function ignores the size and the flags, if it does not take them. */
static void call(enum kind kind, void *function, size_t size, bool stop_first)
{
    void *block = kind == ALLOCATE ? NULL : malloc(size);

    if (stop_first)
        raise(SIGSTOP);
    if (kind == ALLOCATE)
        free(((void *(*)(size_t, int))function)(size, 0));
    else if (kind == RESIZE)
        free(((void *(*)(void *, size_t))function)(block, size - 1));
    else
        ((void (*)(void *, size_t, int))function)(block, size, 0);
}

/* Runs one instruction, and returns the address of the next. */
static char *step(pid_t child)
{
    struct user_regs_struct registers;
    struct iovec buffer = {&registers, sizeof registers};
    int status;

    CHECK(ptrace(PTRACE_SINGLESTEP, child, NULL, NULL) == 0);
    CHECK(waitpid(child, &status, 0) == child && WIFSTOPPED(status) && WSTOPSIG(status) == SIGTRAP);
    CHECK(ptrace(PTRACE_GETREGSET, child, (void *)NT_PRSTATUS, &buffer) == 0);
#ifdef __x86_64__
    return (char *)registers.rip;
#else
    return (char *)registers.pc;
#endif
}

/* The child is a fork of this process, so its libraries lie where ours do. */
static char *module_of(void *address)
{
    Dl_info info;

    return dladdr(address, &info) ? info.dli_fbase : NULL;
}

static void print_path(pid_t child, char *function)
{
    char *library = module_of(function);
    char *program = module_of((void *)call);
    int steps = 0;

    while (step(child) != function)
        CHECK(++steps < MAX_STEPS);
    for (char *next = function; module_of(next) != program; next = step(child)) {
        CHECK(++steps < MAX_STEPS);
        if (module_of(next) == library)
            printf("%tx\n", next - library);
        else
            puts("elsewhere");
    }
}

static void trace(enum kind kind, char **arguments)
{
    void *function = dlsym(RTLD_DEFAULT, arguments[0]);
    size_t size = parse_number(arguments[1]);
    int status;

    CHECK(comes_from_tcalloc(arguments[0]));
    pid_t child = fork_child();
    if (child == 0) {
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
            _exit(STATUS_NO_PTRACE);
        for (int round = 0; round <= WARM_UP_ROUNDS; round++)
            call(kind, function, size, round == WARM_UP_ROUNDS);
        _exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child);
    if (WIFEXITED(status) && WEXITSTATUS(status) == STATUS_NO_PTRACE)
        skip_test("ptrace is not allowed");
    print_path(child, function);
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
}

SCENARIO(allocate)
{
    trace(ALLOCATE, arguments);
}

SCENARIO(release)
{
    trace(RELEASE, arguments);
}

SCENARIO(resize)
{
    trace(RESIZE, arguments);
}
