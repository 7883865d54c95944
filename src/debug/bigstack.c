/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stack for one call. */
#include "debug/bigstack.h"

#include "sys/memory.h"

#ifdef __GLIBC__

#include <ucontext.h>

/* libdw has been seen to use 160 KiB. Only the pages that are touched take memory. */
#define STACK_SIZE (2 * TC_MIB)

/* At the top of the mapping, above the stack. */
struct call {
    ucontext_t caller, callee;
    void (*function)(void *);
    void *argument;
};

/* makecontext passes only ints. */
static void enter(unsigned high, unsigned low)
{
    const struct call *call =
        (const struct call *)((uintptr_t)high << 32 | low); /* NOLINT(performance-no-int-to-ptr) */
    call->function(call->argument);
}

bool tc_call_on_large_stack(void (*function)(void *), void *argument)
{
    char *stack = tc_memory_map(STACK_SIZE);
    if (!stack)
        return false;
    struct call *call = (struct call *)(stack + STACK_SIZE) - 1;
    call->function = function;
    call->argument = argument;
    bool called = getcontext(&call->callee) == 0;
    if (called) {
        call->callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE - sizeof *call};
        call->callee.uc_link = &call->caller;
        makecontext(&call->callee, (void (*)(void))enter, 2, (unsigned)((uintptr_t)call >> 32),
                    (unsigned)(uintptr_t)call);
        called = swapcontext(&call->caller, &call->callee) == 0;
    }
    tc_memory_unmap(stack, STACK_SIZE);
    return called;
}

#else

/* Other C libraries have no way to switch stacks. */
bool tc_call_on_large_stack(void (*function)(void *), void *argument)
{
    function(argument);
    return true;
}

#endif
