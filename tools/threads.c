/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Finding a process's threads, and stopping them with ptrace. Nothing here ever resumes them for
 * good: the kernel does that when the tracer ends, so a killed command is no special case.
 */
#include "threads.h"

#include "common.h"

#include <elf.h>
#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

/* A thread in an uninterruptible sleep does not stop, and the others wait for no longer. */
#define SECONDS_TO_STOP 1.0
#define SECONDS_TO_LEAVE_ALLOCATOR 0.25
#define NAP_SECONDS 20e-6
#define SECONDS_TO_SEIZE 1

static bool is_listed(const struct target *target, int id)
{
    for (size_t i = 0; i < target->thread_count; i++) {
        if (target->threads[i].id == id)
            return true;
    }
    return false;
}

static char *file_of(const struct target *target, int id, const char *name)
{
    return text_of("/proc/%ld/task/%d/%s", target->process, id, name);
}

/* A thread that is ending has no program any more. */
static bool is_alive(const struct target *target, int id)
{
    char first;
    return readlink(file_of(target, id, "exe"), &first, 1) > 0;
}

/* One that has just ended is listed too, as a sign that it may have started another meanwhile. */
static void add_new_threads(struct target *target)
{
    glob_t found = {0};
    glob(text_of("/proc/%ld/task/*", target->process), GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        int id = (int)strtol(strrchr(found.gl_pathv[i], '/') + 1, NULL, 10);
        if (!is_listed(target, id))
            *append(target->threads, target->thread_count) =
                (struct thread){id, .has_ended = !is_alive(target, id)};
    }
    globfree(&found);
}

/* "NUMBER ARGUMENT... STACK CODE", or "running". */
static void ask_kernel(const struct target *target, struct thread *thread)
{
    char line[256] = "";
    FILE *file = fopen(file_of(target, thread->id, "syscall"), "re");
    if (!file)
        return;
    char *rest = fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
    fclose(file);
    for (thread->word_count = 0; rest && *rest == ' ' && rest[1] == '0';)
        thread->words[thread->word_count++] = strtoul(rest, &rest, 16);
    thread->stack = thread->word_count >= 2 ? thread->words[thread->word_count - 2] : 0;
}

void list_threads(struct target *target)
{
    add_new_threads(target);
    for (size_t i = 0; i < target->thread_count; i++)
        ask_kernel(target, &target->threads[i]);
}

/* Zero while it runs. A stop is never collected, so a signal that caused it is not lost. */
static siginfo_t state_of(const struct thread *thread)
{
    siginfo_t state = {0};
    if (waitid(P_PID, (id_t)thread->id, &state, WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL) !=
        0)
        state.si_code = CLD_EXITED;
    return state;
}

static void read_registers(const struct target *target, struct thread *thread)
{
    static const unsigned SETS[] = {NT_PRSTATUS, NT_ARM_TLS, NT_FPREGSET, NT_X86_XSTATE};
    uintptr_t words[MOST_REGISTER_WORDS];
    for (size_t i = 0; i < TC_COUNT_OF(SETS); i++) {
        struct iovec room = {words, sizeof words};
        if (ptrace(PTRACE_GETREGSET, thread->id, (uintptr_t)SETS[i], &room) == 0)
            thread_add_registers(target, thread, SETS[i], words, room.iov_len);
    }
}

static void await_stops(const struct target *target, double deadline)
{
    for (size_t i = 0; i < target->thread_count; i++) {
        struct thread *thread = &target->threads[i];
        if (thread->is_still || thread->has_ended)
            continue;
        int code;
        while (!(code = state_of(thread).si_code) && seconds_now() < deadline)
            sleep_for(NAP_SECONDS);
        if (code == CLD_TRAPPED)
            read_registers(target, thread);
        else if (!code)
            ask_kernel(target, thread);
        else
            thread->has_ended = true;
    }
}

/*
 * An exec waits for the tracer to collect the threads that it kills, and holds a lock that seizing
 * takes. The alarm ends such a deadlock by ending the tracer. Returns zero, or the error.
 */
static int seize(const struct thread *thread)
{
    alarm(SECONDS_TO_SEIZE);
    int error = ptrace(PTRACE_SEIZE, thread->id, NULL, NULL) == 0 ? 0 : errno;
    alarm(0);
    return error;
}

/*
 * The kernel cuts its list of threads short at one that ends just then, so their count is checked
 * too. A listed thread that is still there after the count was read is part of that count.
 */
static bool are_all_listed(const struct target *target)
{
    size_t unlisted = count_threads(target);
    for (size_t i = 0; unlisted && i < target->thread_count; i++)
        unlisted -= access(file_of(target, target->threads[i].id, "."), F_OK) == 0;
    return !unlisted;
}

/* Until no thread is left that could start another. */
static bool stop_all(struct target *target, double deadline)
{
    for (;;) {
        await_stops(target, deadline);
        size_t known = target->thread_count;
        add_new_threads(target);
        if (known == target->thread_count && (are_all_listed(target) || seconds_now() > deadline))
            return true;
        for (size_t i = known; i < target->thread_count; i++) {
            struct thread *thread = &target->threads[i];
            int error = thread->has_ended ? ESRCH : seize(thread);
            thread->has_ended = error != 0;
            if (error && error != ESRCH && is_alive(target, thread->id))
                return false;
            ptrace(PTRACE_INTERRUPT, thread->id, NULL, NULL);
        }
    }
}

/* Lets a thread go on, unless job control has stopped it. */
static bool let_run(struct thread *thread)
{
    int status = state_of(thread).si_status;
    int number = status & UINT8_MAX;
    bool is_signal = status == number;
    if (!is_signal && number != SIGTRAP)
        return false;
    *thread = (struct thread){.id = thread->id};
    ptrace(PTRACE_CONT, thread->id, NULL, (uintptr_t)(is_signal ? number : 0));
    return true;
}

/* Gives the threads that are inside the allocator a moment more. Returns whether there were any. */
static bool nudge_out_of_allocator(const struct target *target)
{
    bool any = false;
    for (size_t i = 0; i < target->thread_count; i++)
        any |= thread_is_in_allocator(target, &target->threads[i]) && let_run(&target->threads[i]);
    if (any)
        sleep_for(NAP_SECONDS);
    for (size_t i = 0; any && i < target->thread_count; i++) {
        if (!target->threads[i].is_still)
            ptrace(PTRACE_INTERRUPT, target->threads[i].id, NULL, NULL);
    }
    return any;
}

bool stop_threads(struct target *target)
{
    signal(SIGALRM, SIG_DFL);
    bool stopped = stop_all(target, seconds_now() + SECONDS_TO_STOP);
    list_mappings(target);
    double deadline = seconds_now() + SECONDS_TO_LEAVE_ALLOCATOR;
    while (stopped && seconds_now() < deadline && nudge_out_of_allocator(target)) {
        stopped = stop_all(target, seconds_now() + SECONDS_TO_STOP);
        list_mappings(target);
    }
    return stopped;
}
