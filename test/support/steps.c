/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stepping by the processor's trap flag, which only x86-64 lets a thread set for itself. */
#include "support/steps.h"

#include <signal.h>
#include <sys/auxv.h>
#include <ucontext.h>

#include "support/check.h"

static void (*visitor)(void);
static bool visits_all;
static volatile size_t steps_left;

#if defined(__x86_64__)

enum { TRAP_FLAG = 0x100, VDSO_SIZE = 0x2000 };

/* The compiler may keep values in the 128 bytes below the stack pointer. */
static void set_trap_flag(long flag)
{
    __asm__ volatile("sub $128, %%rsp; pushf; andq %1, (%%rsp); orq %0, (%%rsp); popf;"
                     "add $128, %%rsp"
                     :
                     : "r"(flag), "i"(~TRAP_FLAG)
                     : "memory", "cc");
}

/* The vDSO starts again if the kernel ticks meanwhile, so with a slow visitor it never ends. */
static bool is_reading_the_clock(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP] - getauxval(AT_SYSINFO_EHDR) < VDSO_SIZE;
}

static void on_step(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    if (is_reading_the_clock(context) || (!visits_all && --steps_left))
        return;
    if (!visits_all)
        ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
    visitor();
}

static void run_in_steps(void (*work)(void))
{
    const struct sigaction action = {.sa_sigaction = on_step, .sa_flags = SA_SIGINFO};

    CHECK(sigaction(SIGTRAP, &action, NULL) == 0);
    set_trap_flag(TRAP_FLAG);
    work();
    set_trap_flag(0);
}

#else

static void run_in_steps(void (*work)(void))
{
    (void)work;
    skip_test("only x86-64 lets a thread step through itself");
}

#endif

void step_through(void (*work)(void), void (*visit)(void))
{
    visitor = visit;
    visits_all = true;
    run_in_steps(work);
}

bool stop_at_step(void (*work)(void), size_t step, void (*visit)(void))
{
    visitor = visit;
    visits_all = false;
    steps_left = step;
    run_in_steps(work);
    return steps_left == 0;
}

void await_semaphore(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}
