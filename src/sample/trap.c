/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Telling what a faulting instruction did, and reporting it. */
#include "sample/trap.h"

#include "sample/guard.h"
#include "trace/bigstack.h"

#include <errno.h>
#include <ucontext.h>

struct fault {
    struct tc_history culprit;
    char *address;
    const ucontext_t *context;
    bool carry_on;
};

#if defined(__x86_64__)

static uintptr_t instruction_of(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

static enum tc_access access_of(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_ERR] & 2 ? TC_ACCESS_WRITE : TC_ACCESS_READ;
}

#else

static uintptr_t instruction_of(const ucontext_t *context)
{
    return context->uc_mcontext.pc;
}

/*
 * The kernel appends records of a tag and a size, one of which has the fault's syndrome.
 * An emulator may leave that one out. Only a data abort's syndrome gives a direction.
 */
static enum tc_access access_of(const ucontext_t *context)
{
    const uint32_t syndrome_tag = 0x45535201;
    const uint32_t data_abort = 0x24;
    const uint32_t *record = (const uint32_t *)context->uc_mcontext.__reserved;
    while (record[0] && record[0] != syndrome_tag)
        record += record[1] / sizeof *record;
    if (!record[0] || record[2] >> 26 != data_abort)
        return TC_ACCESS_UNKNOWN;
    return record[2] & 1 << 6 ? TC_ACCESS_WRITE : TC_ACCESS_READ;
}

#endif

static void report(void *argument)
{
    struct fault *fault = argument;
    fault->carry_on = tc_fault_access(&fault->culprit, fault->address, access_of(fault->context),
                                      instruction_of(fault->context)) &&
                      tc_guard_open_page(fault->address);
}

/*
 * An alternate signal stack is too small for a report, so we switch to a larger one. Signals are
 * blocked meanwhile: the kernel would think the alternate stack free, and overwrite our frames.
 */
static void report_with_room(struct fault *fault)
{
    sigset_t all;
    sigset_t saved;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &saved);
    if (!tc_call_on_large_stack(report, fault))
        report(fault);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
}

enum tc_trap_outcome tc_trap_report(siginfo_t *info, const void *context)
{
    struct fault fault = {.address = info->si_addr, .context = context};
    /* A page that is closed by a marker faults as if it were not mapped. */
    if ((info->si_code != SEGV_ACCERR && info->si_code != SEGV_MAPERR) ||
        !tc_guard_culprit(fault.address, &fault.culprit))
        return TC_TRAP_NOT_OURS;
    int saved_errno = errno;
    report_with_room(&fault);
    errno = saved_errno;
    if (fault.carry_on)
        return TC_TRAP_CARRY_ON;
    /* Only qemu gives no direction. It would mistake a fault that we send again for its own. */
    if (access_of(context) == TC_ACCESS_UNKNOWN)
        info->si_code = SI_QUEUE;
    return TC_TRAP_FATAL;
}
