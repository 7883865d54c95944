/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The process's threads, as /proc lists them. Nothing here allocates. */
#ifndef TC_LEAK_TASKS_H
#define TC_LEAK_TASKS_H

#include "base/compiler.h"

/* Visits each thread's id. Returns false if the list cannot be read. */
bool tc_tasks_walk(void (*visit)(int id, void *context), void *context);

bool tc_task_has_ended(int id);

/*
 * Whether the kernel made this thread for its own work, as io_uring and vhost do.
 * Such a thread runs none of the program's code, and takes no signal.
 */
bool tc_task_is_kernel_worker(int id);

#endif
