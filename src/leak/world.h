/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Stopping the other threads, so that no pointer moves during a scan and all
 * their registers lie in signal frames. The caller holds every lock, which also
 * keeps two scans apart.
 */
#ifndef TC_LEAK_WORLD_H
#define TC_LEAK_WORLD_H

#include "base/compiler.h"

struct tc_thread {
    const char *stack;  /* the lowest address in use; NULL if the thread has not stopped */
    const char *handle; /* its pthread_t */
    int id;
    const char *signal_frame; /* its start: below `stack`, or on the alternate stack */
};

struct tc_world {
    struct tc_thread *threads; /* the caller first */
    size_t count;
    size_t running; /* threads that would not stop */
};

/* `stack` is the caller's. Fails without /proc or memory; resume in any case. */
bool tc_world_stop(struct tc_world *world, const char *stack);
void tc_world_resume(void);

#endif
