/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reporting a SIGSEGV that a guard has caused. sample/chain.h has the handler that calls this. */
#ifndef TC_SAMPLE_TRAP_H
#define TC_SAMPLE_TRAP_H

#include "base/compiler.h"

#include <signal.h>

enum tc_trap_outcome {
    TC_TRAP_NOT_OURS,
    TC_TRAP_CARRY_ON, /* reported, and the page is now open */
    TC_TRAP_FATAL,    /* reported, and `info` is ready to be sent again */
};

/* Takes a signal handler's arguments. Keeps errno. */
enum tc_trap_outcome tc_trap_report(siginfo_t *info, const void *context);

#endif
