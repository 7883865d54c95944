/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Forks that wait, after the allocator's handler has run, for a lock whose holder allocates.
 * Each scenario takes the number of forks, and checks the heap in every child.
 */
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "support/scenario.h"

enum { STREAMS = 40 };

static atomic_bool stop;

static void fork_beside(thread_body *first, thread_body *second, void *argument, const char *forks)
{
    pthread_t threads[] = {start_thread(first, argument), start_thread(second, argument)};

    for (size_t i = parse_number(forks); i > 0; i--) {
        pid_t child = fork_child();
        if (child == 0) {
            free(filled_block(MIB, 1));
            tcalloc_check_heap();
            _exit(0);
        }
        await_child(child);
    }
    atomic_store(&stop, true);
    join_thread(threads[0]);
    join_thread(threads[1]);
    tcalloc_check_heap();
}

/* getline grows its buffer while it holds the stream's lock. */
static void *read_long_lines(void *stream)
{
    while (!atomic_load(&stop)) {
        char *line = NULL;
        size_t capacity = 0;

        rewind(stream);
        CHECK(getline(&line, &capacity, stream) == 200001 && line[199999] == '1');
        free(line);
        tcalloc_thread_flush();
    }
    return NULL;
}

/* fflush(NULL) waits for that lock while it holds the list lock, which fork takes. */
static void *flush_all(void *unused)
{
    while (!atomic_load(&stop))
        fflush(NULL);
    return unused;
}

SCENARIO(fork_against_stdio)
{
    FILE *stream = tmpfile();

    CHECK(stream != NULL && fprintf(stream, "%200000d\n", 1) > 0);
    fork_beside(read_long_lines, flush_all, stream, arguments[0]);
}

static FILE *open_pipe(void)
{
    FILE *stream = popen(":", "r"); /* NOLINT(cert-env33-c) */

    CHECK(stream != NULL);
    return stream;
}

static void *open_one_pipe(void *unused)
{
    pclose(open_pipe());
    return unused;
}

/* From glibc 2.41, popen grows a list of the open streams under a lock that fork takes. */
static void *open_pipes(void *unused)
{
    FILE *streams[STREAMS];

    for (size_t i = 0; i < STREAMS; i++)
        streams[i] = open_pipe();
    while (!atomic_load(&stop))
        run_in_thread(open_one_pipe, NULL);
    for (size_t i = 0; i < STREAMS; i++)
        pclose(streams[i]);
    return unused;
}

SCENARIO(fork_against_popen)
{
    fork_beside(open_pipes, open_pipes, NULL, arguments[0]);
}

static void *fork_too(void *unused)
{
    while (!atomic_load(&stop)) {
        void *block = filled_block(MIB, 2);
        pid_t child = fork_child();
        free(block);
        if (child == 0) {
            tcalloc_check_heap();
            _exit(0);
        }
        await_child(child);
    }
    return unused;
}

SCENARIO(forks_at_once)
{
    fork_beside(fork_too, fork_too, NULL, arguments[0]);
}
