/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* When profiles are written, and when they cannot be. */
#include "profile/api.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

SCENARIO(grows)
{
    for (size_t i = parse_number(arguments[0]); i--;)
        CHECK(opaque(malloc(MIB)) != NULL);
    CHECK(chdir("/") == 0);
}

void await_profile(const char *prefix, pid_t process, size_t number)
{
    char path[4096];

    snprintf(path, sizeof path, "%s.%d.%zu.heap", prefix, process, number);
    while (access(path, F_OK) != 0)
        usleep(200);
}

/* The child is in one read from start to end, which no signal may cut short. */
SCENARIO(signal_while_idle)
{
    int ends[2];
    char byte = 0;

    CHECK(pipe(ends) == 0);
    pid_t child = fork_child();
    if (!child)
        _exit(read(ends[0], &byte, 1) != 1);
    for (size_t i = 0; i < 3; i++) {
        kill(child, SIGUSR2);
        await_profile(arguments[0], child, i);
    }
    CHECK(write(ends[1], &byte, 1) == 1);
    await_child(child);
    _exit(0);
}

static void *allocate_for_ever(void *seed)
{
    uint64_t state = (uintptr_t)seed;

    for (;;)
        free(opaque(malloc(random_size(&state, 3, 19))));
    return NULL;
}

SCENARIO(signal_while_busy)
{
    pthread_t threads[] = {start_thread(allocate_for_ever, NULL),
                           start_thread(allocate_for_ever, &arguments)};

    for (size_t i = 0; i < 40; i++) {
        pthread_kill(threads[i % 2], SIGUSR2);
        await_profile(arguments[0], getpid(), i);
    }
    _exit(0);
}

SCENARIO(forks)
{
    CHECK(tcalloc_profile_dump() == 0);
    pid_t child = fork_child();
    if (!child)
        exit(0);
    await_child(child);
}

SCENARIO(execs)
{
    CHECK(tcalloc_profile_dump() == 0);
    CHECK(execl("/proc/self/exe", "helper", "grows", "0", NULL) == 0);
}

SCENARIO(no_room)
{
    struct rlimit limit;

    CHECK(getrlimit(RLIMIT_FSIZE, &limit) == 0);
    limit.rlim_cur = 1000;
    CHECK(setrlimit(RLIMIT_FSIZE, &limit) == 0);
    errno = 0;
    CHECK(tcalloc_profile_dump() == EFBIG && tcalloc_profile_dump() == EFBIG && errno == 0);
}

SCENARIO(refusals)
{
    static char too_long[8192];

    CHECK(tcalloc_profile_dump() == EINVAL);
    CHECK(tcalloc_profile_start("") == EINVAL);
    CHECK(tcalloc_profile_start(arguments[0]) == ENOENT);
    CHECK(tcalloc_profile_start(memset(too_long, 'x', sizeof too_long - 1)) == ENAMETOOLONG);
    tcalloc_profile_stop();
    CHECK(tcalloc_profile_dump() == EINVAL);
}

/* The buffer that has used up the memory is the one that the last profile must show. */
SCENARIO(cannot_grow)
{
    void *block = malloc(parse_number(arguments[0]));

    CHECK(block && realloc(opaque(block), opaque_size(SIZE_MAX / 2)) == NULL && errno == ENOMEM);
    CHECK(tcalloc_profile_dump() == 0);
    free(block);
}
