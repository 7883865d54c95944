/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The process's threads, as /proc lists them. Nothing here allocates. */
#ifndef TC_LEAK_TASKS_H
#define TC_LEAK_TASKS_H

#include "base/compiler.h"

/*
 * Visits each thread, by the id that gettid gives it. Returns false if the list cannot be read.
 * Threads that the kernel made for its own work, as io_uring and vhost do, are left out: they run
 * none of the program's code, and take no signal.
 */
bool tc_tasks_walk(void (*visit)(int id, void *context), void *context);

bool tc_task_has_ended(int id);

#endif
