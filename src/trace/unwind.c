/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Choosing an unwinder, and the two general ones. */
#include "trace/unwind.h"

#include "base/bits.h"
#include "cache/gate.h"
#include "sys/loader.h"
#include "sys/options.h"
#include "sys/self.h"
#include "trace/symbols.h"
#include "trace/walk.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <unwind.h>

/* Room for the frames between an unwinder and the program. */
#define MOST_OWN_FRAMES 12

#if defined(__x86_64__)
#define LIBUNWIND_PREFIX "_ULx86_64_"
#else
#define LIBUNWIND_PREFIX "_ULaarch64_"
#endif

static int (*libunwind_backtrace)(void **frames, int most);
static bool prepared;

struct trace {
    uintptr_t frames[TC_STACK_MOST + MOST_OWN_FRAMES];
    size_t depth, most;
};

/* Its shared cache would outlive the plugins that it describes. Each thread's own cache stays. */
static bool disable_shared_cache(void *library)
{
    const int no_cache = 0;
    void **space = dlsym(library, LIBUNWIND_PREFIX "local_addr_space");
    int (*set_policy)(void *space, int policy) =
        (int (*)(void *, int))dlsym(library, LIBUNWIND_PREFIX "set_caching_policy");
    return space && set_policy && set_policy(*space, no_cache) == 0;
}

/*
 * Only on request: libunwind keeps a pipe open to test addresses with. If the program
 * closes that, libunwind reads and writes whichever files get the same numbers.
 */
void tc_unwind_load_libunwind(void)
{
    int saved_errno = errno;
    tc_self.inside++;
    /* Locally, or its _Unwind_RaiseException could take over the program's exceptions. */
    void *library = tc_load_library("libunwind.so.8");
    void *function =
        library && disable_shared_cache(library) ? dlsym(library, "unw_backtrace") : NULL;
    if (!function)
        dlerror();
    tc_store_release(&libunwind_backtrace, (int (*)(void **, int))function);
    tc_self.inside--;
    errno = saved_errno;
}

void tc_unwind_drop_libunwind(void)
{
    if (libunwind_backtrace) /* a needless store would copy the page */
        tc_store(&libunwind_backtrace, NULL);
}

/* A static program's unwinder allocates on first use, which must not happen inside a trace. */
void tc_unwind_prepare(void)
{
    if (!TC_SHARED && !tc_load(&prepared) && tc_compiler_can_unwind())
        tc_store(&prepared, true);
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument)
{
    struct trace *trace = argument;
    uintptr_t address = _Unwind_GetIP(context);
    if (!address)
        return _URC_END_OF_STACK;
    trace->frames[trace->depth++] = address;
    return trace->depth < trace->most ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/*
 * libunwind calls dl_iterate_phdr, so it runs only if the linker's locks are free. Its thread-local
 * storage is dynamic, and the linker allocates while it updates that.
 */
static bool try_libunwind(struct trace *trace, uintptr_t caller)
{
    if (!tc_load_acquire(&libunwind_backtrace) || tc_gate_is_closed() ||
        tc_is_linker_code(caller) || !tc_loader_lock(TC_FOR_LOOKUPS, 0))
        return false;
    trace->depth = (size_t)libunwind_backtrace((void **)trace->frames, (int)trace->most);
    tc_loader_unlock(TC_FOR_LOOKUPS);
    return true;
}

/* With pointer authentication, the address in a frame carries a signature in its top bits. */
static uintptr_t return_address_of(const struct tc_frame *frame)
{
#if defined(__aarch64__)
    register uintptr_t address __asm__("x30") = frame->return_address;
    __asm__("hint 7" : "+r"(address)); /* xpaclri, which older processors pass over */
    return address;
#else
    return frame->return_address;
#endif
}

/* Fills `frames` and returns the depth. */
static TC_SLOW size_t unwind_slowly(const struct tc_frame *from, size_t most, bool compiler_only,
                                    uintptr_t *frames)
{
    if (tc_self.inside || (!TC_SHARED && !tc_load(&prepared)))
        return 0;
    uintptr_t caller = return_address_of(from);
    struct trace trace;
    trace.depth = 0;
    trace.most = most + MOST_OWN_FRAMES;
    int saved_errno = errno;
    tc_self.inside++;
    if ((compiler_only || !try_libunwind(&trace, caller)) && tc_compiler_can_unwind())
        _Unwind_Backtrace(add_frame, &trace);
    tc_self.inside--;
    errno = saved_errno;

    size_t first = 0;
    while (first < trace.depth && trace.frames[first] != caller)
        first++;
    if (first == trace.depth) {
        frames[0] = caller;
        return 1;
    }
    while (first < trace.depth && tc_is_own_code(trace.frames[first]))
        first++;
    size_t depth = tc_min(trace.depth - first, most);
    memcpy(frames, trace.frames + first, depth * sizeof *frames);
    return depth;
}

tc_stack tc_stack_capture(const struct tc_frame *from)
{
    size_t most = tc_load(&tc_options.stack_depth);
    uintptr_t frames[TC_STACK_MOST];
    if (!most)
        return 0;
    size_t depth =
        tc_options.unwinder == TC_UNWIND_AUTO ? tc_walk(from, most, frames) : TC_WALK_FAILED;
    if (tc_unlikely(depth == TC_WALK_FAILED))
        depth = unwind_slowly(from, most, false, frames);
    return tc_stack_store(frames, depth);
}

size_t tc_unwind_sample(const struct tc_frame *from, size_t most, uintptr_t *frames)
{
    size_t depth = tc_options.unwinder == TC_UNWIND_AUTO ? tc_walk_for_sample(from, most, frames)
                                                         : TC_WALK_FAILED;
    return depth == TC_WALK_FAILED ? unwind_slowly(from, most, true, frames) : depth;
}

tc_stack tc_stack_sample(const struct tc_frame *from, size_t most)
{
    uintptr_t frames[TC_STACK_MOST];
    return most ? tc_stack_store(frames, tc_unwind_sample(from, most, frames)) : 0;
}

tc_stack tc_stack_interrupted(uintptr_t instruction)
{
    struct tc_frame from = {.return_address = instruction};
    uintptr_t frames[TC_STACK_MOST];
    size_t depth = unwind_slowly(&from, tc_max(tc_load(&tc_options.stack_depth), 1), true, frames);
    /* Readers subtract 1 from a return address to find its call, but this address is exact. */
    for (size_t i = 0; i < depth; i++)
        frames[i] += frames[i] == instruction;
    return tc_stack_store(frames, depth);
}
