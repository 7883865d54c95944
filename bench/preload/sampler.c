/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Preloaded in samples of their own: at each tick of CPU time, sees whether the process is in the
 * library that serves free. The kernel's work counts for the code that it interrupted. */
#include "preload/note.h"

#include <dlfcn.h>
#include <link.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/time.h>
#include <ucontext.h>

/* The kernel rounds this up to its own tick. */
#define INTERVAL_MICROSECONDS 1000

static uintptr_t code_start, code_size;
static atomic_ulong ticks, ticks_inside;

static uintptr_t interrupted_at(const ucontext_t *context)
{
#if defined(__aarch64__)
    return context->uc_mcontext.pc;
#else
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#endif
}

static void count_tick(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)info;
    ticks++;
    ticks_inside += interrupted_at(context) - code_start < code_size;
}

static int find_segment(struct dl_phdr_info *module, size_t size, void *address)
{
    (void)size;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        code_start = module->dlpi_addr + module->dlpi_phdr[i].p_vaddr;
        code_size = module->dlpi_phdr[i].p_memsz;
        if (module->dlpi_phdr[i].p_type == PT_LOAD && (uintptr_t)address - code_start < code_size)
            return 1;
    }
    return 0;
}

__attribute__((constructor)) static void start_ticking(void)
{
    const struct sigaction action = {.sa_sigaction = count_tick,
                                     .sa_flags = SA_SIGINFO | SA_RESTART};
    const struct itimerval timer = {{0, INTERVAL_MICROSECONDS}, {0, INTERVAL_MICROSECONDS}};
    if (!dl_iterate_phdr(find_segment, dlsym(RTLD_NEXT, "free")) ||
        sigaction(SIGPROF, &action, NULL) != 0 || setitimer(ITIMER_PROF, &timer, NULL) != 0)
        abort();
}

__attribute__((destructor)) static void note_ticks(void)
{
    note("ticks=%lu\n", atomic_load(&ticks));
    note("ticks_inside=%lu\n", atomic_load(&ticks_inside));
}
