/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The process's threads, as /proc lists them. Nothing here allocates. */
#ifndef TC_LEAK_TASKS_H
#define TC_LEAK_TASKS_H

#include "base/compiler.h"

/* The kernel cuts its list short at a thread that ends just then. */
enum tc_task_list { TC_TASKS_UNREADABLE, TC_TASKS_CUT_SHORT, TC_TASKS_WHOLE };

/*
 * Visits each listed thread, by the id that gettid gives it.
 * Threads that the kernel made for its own work, as io_uring and vhost do, are left out: they run
 * none of the program's code, and take no signal.
 */
enum tc_task_list tc_tasks_walk(void (*visit)(int id, void *context), void *context);

/* As the kernel counts them, with its own workers; 0 without /proc. */
size_t tc_tasks_count(void);

bool tc_task_has_ended(int id);

#endif
