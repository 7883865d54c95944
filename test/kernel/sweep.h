/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Running a workload with each of its kernel memory calls refused in turn. */
#ifndef TEST_KERNEL_SWEEP_H
#define TEST_KERNEL_SWEEP_H

#include <stddef.h>

/*
 * Runs it in one child after another, refusing `count` calls from every `stride`-th on. Returns the
 * first such call that the workload did not reach.
 */
size_t refuse_in_turn(size_t count, size_t stride, void (*workload)(void));

/* What calloc and limit=SIZE rely on, and the audit cannot know. */
void check_spaces(void);

#endif
