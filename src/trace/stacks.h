/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The store of call stacks. Each distinct stack is kept once, for good, and named
 * by a small number. It works whether or not debug mode is on.
 *
 * Finding and reading a stack take no lock; one lock guards adding one.
 */
#ifndef TC_TRACE_STACKS_H
#define TC_TRACE_STACKS_H

#include "sys/lock.h"
#include "trace/plugins.h"

#define TC_STACK_MOST 64
#define TC_STACK_BITS 27

/* Zero is the empty stack. */
typedef uint32_t tc_stack;

/* The calling thread's return addresses, innermost first. Gives 0 if memory has run out. */
tc_stack tc_stack_store(const uintptr_t *frames, size_t depth);

uint64_t tc_stack_hash(const uintptr_t *frames, size_t depth);

/* Returns the depth. */
size_t tc_stack_read(tc_stack stack, const uintptr_t **frames);

/* The plugin that one of the stack's frames was in when the stack was stored, or NULL. */
const struct tc_plugin *tc_stack_plugin(tc_stack stack, uintptr_t return_address);

void tc_stacks_lock_step(enum tc_lock_step step);

#endif
