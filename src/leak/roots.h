/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The roots of the scan for leaks: the process's writable mappings, and its live
 * ordinary blocks. Left out are the allocator's records and bins, free memory,
 * and the parts of stacks that are not in use.
 */
#ifndef TC_LEAK_ROOTS_H
#define TC_LEAK_ROOTS_H

#include "leak/reach.h"
#include "leak/world.h"

/* It needs every lock, and the world stopped. Fails without /proc or memory. */
bool tc_roots_scan(struct tc_reach *reach, const struct tc_world *world);

/* In the child of a process with threads: their stacks still hold what they were using. */
void tc_roots_keep_dead_stacks(void);

#endif
