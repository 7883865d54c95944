/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Threads, children and readings from /proc. */
#include "support/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "support/check.h"

enum { MAX_THREADS = 512 };

pthread_t start_thread(thread_body *body, void *argument)
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, body, argument) == 0);
    return thread;
}

void *join_thread(pthread_t thread)
{
    void *result;

    CHECK(pthread_join(thread, &result) == 0);
    return result;
}

void *run_in_thread(thread_body *body, void *argument)
{
    return join_thread(start_thread(body, argument));
}

void run_threads(size_t count, thread_body *body)
{
    pthread_t threads[MAX_THREADS];

    CHECK(count <= MAX_THREADS);
    for (size_t i = 0; i < count; i++)
        threads[i] = start_thread(body, (void *)i);
    for (size_t i = 0; i < count; i++)
        join_thread(threads[i]);
}

pid_t fork_child(void)
{
    pid_t child = fork();

    CHECK(child >= 0);
    if (child == 0)
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    return child;
}

void await_child(pid_t child)
{
    int status;

    while (waitpid(child, &status, 0) != child)
        CHECK(errno == EINTR);
    CHECK(WIFEXITED(status) && WEXITSTATUS(status) == 0);
}

size_t proc_number(const char *path, const char *name, int base)
{
    char text[4096];
    int file = open(path, O_RDONLY);

    CHECK(file >= 0);
    ssize_t length = read(file, text, sizeof text - 1);
    CHECK(length > 0);
    close(file);
    text[length] = '\0';

    const char *field = strstr(text, name);
    CHECK(field != NULL && field[strlen(name)] == ':');
    return strtoull(field + strlen(name) + 1, NULL, base);
}

/* Unlike statm and status, smaps_rollup is exact. */
size_t resident_bytes(void)
{
    return proc_number("/proc/self/smaps_rollup", "Rss", 10) * 1024;
}

size_t page_faults(void)
{
    struct rusage usage;

    CHECK(getrusage(RUSAGE_SELF, &usage) == 0);
    return (size_t)usage.ru_minflt;
}

uint64_t milliseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

size_t count_mappings(void)
{
    char text[4096];
    size_t lines = 0;
    int maps = open("/proc/self/maps", O_RDONLY);

    CHECK(maps >= 0);
    for (ssize_t length; (length = read(maps, text, sizeof text)) > 0;) {
        while (length--)
            lines += text[length] == '\n';
    }
    close(maps);
    return lines;
}

size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

bool comes_from_tcalloc(const char *symbol)
{
    Dl_info info;
    void *address = dlsym(RTLD_DEFAULT, symbol);

    return address && dladdr(address, &info) && strstr(basename(info.dli_fname), "libtcalloc");
}
