/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Starting the reader, watching over it and trying again. */
#include "reader.h"

#include "common.h"
#include "image.h"

#include "base/bits.h"
#include "sys/lock.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define TRIES 5
#define MOST_MOVES 8
#define MOVE_BYTES ((size_t)1 << 41)
#define MOVES_VARIABLE "TCALLOC_READER_MOVES"
#define PROGRESS_MS 200

/*
 * The reader's allowance of CPU time: a start, so much for each byte that it reads, and so much for
 * each page that it may ask the kernel about. Each is over ten times what a sound heap takes.
 */
#define TICK_MS 50
#define START_MS 300
#define BYTES_PER_MS 20000
#define PAGES_PER_MS 2000
/* Reading the target more often than this is going round in circles. */
#define MOST_PASSES 8

char **own_arguments;

static struct shared {
    volatile size_t done, total;
    double start; /* when the reader began to prepare */
    char result[] TC_LINE_ALIGNED;
} * shared;

static size_t target_bytes;

static void on_tick(int number)
{
    static size_t spent_ms;
    (void)number;
    spent_ms += TICK_MS;
    if (spent_ms > START_MS + tc_min(image_traffic(), MOST_PASSES * target_bytes) / BYTES_PER_MS +
                       target_bytes / (4 * TC_KIB) / PAGES_PER_MS)
        _exit(READ_DAMAGED);
}

__attribute__((noreturn)) static void be_reader(struct target *target, const struct job *job)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
    /* It may have stopped the target, which must not stay so while the command is suspended. */
    signal(SIGTSTP, SIG_IGN);
    signal(SIGTTIN, SIG_IGN);
    signal(SIGTTOU, SIG_IGN);
    shared->start = seconds_now();
    if (job->prepare && !job->prepare(target, job->question))
        _exit(READ_NOT_STOPPED);
    prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
    for (size_t i = 0; i < target->segment_count; i++)
        target_bytes += target->segments[i].writable ? target->segments[i].stored : 0;
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_RESTART}, NULL);
    struct timeval tick = {.tv_usec = TICK_MS * 1000};
    setitimer(ITIMER_PROF, &(struct itimerval){tick, tick}, NULL);
    image_open(target);
    confine(target->pagemap);
    /* So it passes through the locks that the target's threads held. */
    tc_holds_every_lock = true;
    job->read(shared->result, job->question);
    _exit(READ_WHOLE);
}

void add_to_printout(void *context, const char *bytes, size_t length)
{
    struct printout *printout = context;
    if (length > sizeof printout->bytes - printout->length)
        _exit(READ_DAMAGED);
    memcpy(printout->bytes + printout->length, bytes, length);
    printout->length += length;
}

void copy_printout(FILE *stream, const struct printout *printout)
{
    print_lines(stream, printout->bytes, tc_min(printout->length, sizeof printout->bytes));
}

void note_progress(size_t done, size_t total)
{
    shared->done = done;
    shared->total = total;
}

/* The pipe closes when the reader exits. */
static void show_progress_until_closed(int pipe_end)
{
    while (poll(&(struct pollfd){.fd = pipe_end}, 1, PROGRESS_MS) == 0) {
        size_t total = shared->total;
        if (total)
            show_progress(text_of("read %3.0f%% of %zu MiB",
                                  100.0 * (double)tc_min(shared->done, total) / (double)total,
                                  total / TC_MIB));
    }
    show_progress(NULL);
}

static enum outcome run_reader(struct target *target, struct job *job)
{
    static size_t shared_size;
    if (shared)
        munmap(shared, shared_size);
    shared_size = sizeof *shared + job->size;
    shared = mmap(NULL, shared_size, PROT_READ | PROT_WRITE,
                  MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    int ends[2];
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, there would be no status to wait for */
    pid_t reader = shared != MAP_FAILED && pipe(ends) == 0 ? fork() : -1;
    if (reader < 0)
        fail(STATUS_FAILED, "cannot start the reader: %s", strerror(errno));
    if (!reader)
        be_reader(target, job);
    close(ends[1]);
    show_progress_until_closed(ends[0]);
    close(ends[0]);
    int status = 0;
    bool exited = waitpid(reader, &status, 0) == reader && WIFEXITED(status);
    job->seconds += seconds_now() - shared->start;
    return exited ? WEXITSTATUS(status) : READ_DAMAGED;
}

/*
 * The kernel puts a program's libraries below the room that its stack may grow into. So a vast
 * limit on the stack moves ours far from any heap, even if addresses are not random.
 */
__attribute__((noreturn)) static void start_afresh_elsewhere(const struct target *target)
{
    const char *earlier = getenv(MOVES_VARIABLE);
    size_t moves = (earlier ? strtoul(earlier, NULL, 10) : 0) + 1;
    struct rlimit stack;
    if (moves <= MOST_MOVES && getrlimit(RLIMIT_STACK, &stack) == 0) {
        stack.rlim_cur = tc_min(moves * MOVE_BYTES, stack.rlim_max);
        setrlimit(RLIMIT_STACK, &stack);
        personality(PER_LINUX);
        setenv(MOVES_VARIABLE, text_of("%zu", moves), true);
        execv("/proc/self/exe", own_arguments);
    }
    fail(STATUS_FAILED, "cannot read %s: its memory overlaps this command's own", target->name);
}

static void *try_job(struct target *target, struct job *job)
{
    for (int tries = 0; tries < (target->directory ? TRIES : 1); tries++) {
        if (has_ended(target))
            return NULL;
        if (target->directory)
            list_mappings(target);
        enum outcome outcome = run_reader(target, job);
        if (has_ended(target))
            return NULL;
        if (outcome == READ_WHOLE)
            return shared->result;
        if (outcome == READ_COLLIDED)
            start_afresh_elsewhere(target);
        if (outcome == READ_NO_MEMORY)
            fail(STATUS_FAILED,
                 "cannot read %s: that takes as much address space as it has; see ulimit -v",
                 target->name);
        if (outcome == READ_NOT_STOPPED)
            fail(STATUS_FAILED,
                 "cannot stop %s: a debugger is attached to it, or ptrace is not allowed here; a "
                 "core file will do as well",
                 target->name);
        if (outcome == READ_OTHER_LAYOUT)
            fail(STATUS_FAILED,
                 "%s has a libtcalloc of another layout: use the tcalloc command that was built "
                 "with that library",
                 target->name);
    }
    fail(STATUS_FAILED, "the heap of %s is damaged, or changed while it was read", target->name);
}

void *run_job(struct target *target, struct job *job)
{
    void *result = try_job(target, job);
    if (!result)
        fail(STATUS_FAILED, "%s has ended", target->name);
    return result;
}

void *read_heap(struct target *target, reading *read, const void *question, size_t size)
{
    return try_job(target, &(struct job){read, question, .size = size});
}

void *read_heap_or_exit(struct target *target, reading *read, const void *question, size_t size)
{
    return run_job(target, &(struct job){read, question, .size = size});
}
