/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The handler of SIGSEGV, which reports faults in the pool and passes all others on. */
#ifndef TC_SAMPLE_TRAP_H
#define TC_SAMPLE_TRAP_H

/* Puts it in front of the present action, unless it is there already. Keeps errno. */
void tc_trap_install(void);

#endif
