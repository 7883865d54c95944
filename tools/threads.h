/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The target's threads: where their stacks stand, and what their registers hold. */
#ifndef TC_TOOLS_THREADS_H
#define TC_TOOLS_THREADS_H

#include "target.h"

/* Room for the general registers and those of AVX-512. */
#define MOST_REGISTER_WORDS 400

struct thread {
    int id;
    bool has_ended;
    bool is_still;     /* it is stopped or dumped, so all its registers are known */
    bool is_in_libc;   /* it waits in a system call there, so its vector registers hold nothing */
    uintptr_t stack;   /* the lowest address in use, or zero if that is unknown */
    uintptr_t pointer; /* to its thread-local storage, or zero if that is unknown */
    size_t word_count;
    uintptr_t words[MOST_REGISTER_WORDS];
};

/* Takes a set of registers as ptrace or a core file gives it. NT_PRSTATUS comes first. */
void thread_add_registers(const struct target *target, struct thread *thread, unsigned type,
                          const void *bytes, size_t size);

/* Whether a thread is half way through a change to the heap, and may hide blocks meanwhile. */
bool thread_is_in_allocator(const struct target *target, const struct thread *thread);

/* Lists a process's threads, with what the kernel tells of those that are waiting. */
void list_threads(struct target *target);

/*
 * Lists them, and stops them until the calling process ends, however it does. A thread that will
 * not stop is listed as above. False if the kernel refuses.
 */
bool stop_threads(struct target *target);

#endif
