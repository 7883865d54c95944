/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Threads, children and what the kernel knows about this process. Nothing here calls malloc. */
#ifndef TEST_SUPPORT_PROCESS_H
#define TEST_SUPPORT_PROCESS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void *thread_body(void *argument);

pthread_t start_thread(thread_body *body, void *argument);
void *join_thread(pthread_t thread);
void *run_in_thread(thread_body *body, void *argument);
/* Runs `count` threads at once and waits for them. Each gets its index as its argument. */
void run_threads(size_t count, thread_body *body);

/* Forks a child that dies with its parent, so that a hung one cannot outlive the test. */
pid_t fork_child(void);
/* Fails unless the child exits with 0. */
void await_child(pid_t child);

/* The number after "NAME:" in a file under /proc. */
size_t proc_number(const char *path, const char *name, int base);
size_t resident_bytes(void);
size_t page_faults(void);
size_t count_mappings(void);
size_t page_size(void);
/* Of the monotonic clock. */
uint64_t milliseconds(void);

/* Whether the process's definition of `symbol` is libtcalloc's. */
bool comes_from_tcalloc(const char *symbol);

#ifdef __cplusplus
}
#endif

#endif
