/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The parts of threads' stacks that are not in use, where a stale pointer would hide a leak.
 *
 * A stack's bounds come from glibc's control block at its top. The list of mappings cannot give
 * them: from glibc 2.42 a guard is no mapping of its own, and a stack merges with its neighbours.
 * A stack that is not recognised, such as a coroutine's, counts as in use throughout.
 */
#ifndef TC_LEAK_UNUSED_H
#define TC_LEAK_UNUSED_H

#include "leak/world.h"
#include "sys/maps.h"

/* Empty if the two are equal. */
struct tc_range {
    const char *start, *end;
};

/* The first control block from an address to the end of its page, or NULL. Only on x86-64. */
const char *tc_control_block_from(const char *start);

/* The stack that libc made for a thread, up to its control block. Empty for the main thread. */
struct tc_range tc_stack_of(const struct tc_thread *thread);

/* The part of a stopped thread's own stack that is below its stack pointer. */
struct tc_range tc_unused_by_thread(const struct tc_world *world, const struct tc_thread *thread);

/* The same for the main thread. Empty for any mapping but its stack. */
struct tc_range tc_unused_by_main(const struct tc_world *world, const struct tc_mapping *mapping);

/*
 * libc keeps the stacks of threads that have ended, and only their control blocks still matter.
 * If such a block starts in this page, gives the stack below it.
 */
struct tc_range tc_unused_after_exit(const struct tc_world *world, const struct tc_mapping *mapping,
                                     const char *page);

#endif
