/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Capturing the call stack, with no need for frame pointers. It works whether or
 * not debug mode is on. The callers hold no lock.
 *
 * The quick walk comes first, and a stack that it cannot follow goes to the compiler's unwinder.
 * With unwinder=libunwind, that library is used instead wherever it is safe to call.
 */
#ifndef TC_TRACE_UNWIND_H
#define TC_TRACE_UNWIND_H

#include "trace/stacks.h"

/* Where a walk starts: the frame of a function that is still running. */
struct tc_frame {
    uintptr_t caller_base;
    uintptr_t return_address;
};

#define TC_THIS_FRAME ((const struct tc_frame *)__builtin_frame_address(0))

/* From the constructor, for unwinder=libunwind. */
TC_COLD void tc_unwind_load_libunwind(void);
/* In the child of a process with threads, where its locks may be held for good. */
void tc_unwind_drop_libunwind(void);

/* Call it before the first trace is wanted. It takes no lock and loads nothing. */
void tc_unwind_prepare(void);

/* The callers of `from`, up to stack_depth of them, without the shared library's own frames. */
tc_stack tc_stack_capture(const struct tc_frame *from);

/* As tc_stack_capture, for a caller that sees only a few of the program's calls. */
tc_stack tc_stack_sample(const struct tc_frame *from, size_t most);

/* The same, but it stores nothing: it fills `frames`, up to `most` > 0, and returns the depth. */
size_t tc_unwind_sample(const struct tc_frame *from, size_t most, uintptr_t *frames);

/* In a signal handler: the stack of the instruction that it interrupted. */
tc_stack tc_stack_interrupted(uintptr_t instruction);

/*
 * Ask before calling the compiler's unwinder, which aborts if it cannot find its tables. That
 * happens early and late in a static program, and if the linker made no index, as under musl-gcc.
 */
bool tc_compiler_can_unwind(void);

/*
 * Whether the address may be in the compiler's unwinder, which allocates under a lock of its own.
 * Always false in the shared library, which has a private copy that does neither.
 */
bool tc_is_unwinder_code(uintptr_t address);

/* Whether the address is in the shared library. Always false in the static library. */
TC_INLINE bool tc_is_own_code(uintptr_t address)
{
    extern TC_HIDDEN const char tc_first_byte[] __asm__("__ehdr_start");
    extern TC_HIDDEN const char tc_data[] __asm__("__dso_handle");
    return TC_SHARED && address - (uintptr_t)tc_first_byte < (size_t)(tc_data - tc_first_byte);
}

#endif
