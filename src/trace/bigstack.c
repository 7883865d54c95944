/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stack for one call. musl has no makecontext, and unwinders cannot see through glibc's. */
#include "trace/bigstack.h"

#include "base/bits.h"
#include "sys/memory.h"

/* libdw has been seen to use 160 KiB. Only the pages that are touched take memory. */
#define STACK_SIZE (2 * TC_MIB)

TC_HIDDEN void tc_call_on_stack(void *argument, void (*function)(void *), char *top);

#define CALL_ON_STACK(body)                                                  \
    __asm__(".pushsection .text\n.p2align 4\n.globl tc_call_on_stack\n"      \
            ".hidden tc_call_on_stack\n.type tc_call_on_stack, %function\n"  \
            "tc_call_on_stack:\n.cfi_startproc\n" body "ret\n.cfi_endproc\n" \
            ".size tc_call_on_stack, . - tc_call_on_stack\n.popsection\n")

#if defined(__x86_64__)
CALL_ON_STACK("push %rbp\n.cfi_def_cfa_offset 16\n.cfi_offset %rbp, -16\n"
              "mov %rsp, %rbp\n.cfi_def_cfa_register %rbp\n"
              "mov %rdx, %rsp\ncall *%rsi\nleave\n.cfi_def_cfa %rsp, 8\n");
#else
/* The hint is "bti c": in a large program, the linker may reach this by an indirect branch. */
CALL_ON_STACK("hint 34\nstp x29, x30, [sp, -16]!\n.cfi_def_cfa_offset 16\n.cfi_offset 29, -16\n"
              ".cfi_offset 30, -8\nmov x29, sp\n.cfi_def_cfa_register 29\n"
              "mov sp, x2\nblr x1\nmov sp, x29\nldp x29, x30, [sp], 16\n"
              ".cfi_def_cfa 31, 0\n.cfi_restore 29\n.cfi_restore 30\n");
#endif

bool tc_call_on_large_stack(void (*function)(void *), void *argument)
{
    char *stack = tc_memory_map(STACK_SIZE);
    if (!stack)
        return false;
    tc_call_on_stack(argument, function, stack + STACK_SIZE);
    tc_memory_unmap(stack, STACK_SIZE);
    return true;
}
