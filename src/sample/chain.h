/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Our handler of SIGSEGV. It has the guards' faults reported, and passes all others on. */
#ifndef TC_SAMPLE_CHAIN_H
#define TC_SAMPLE_CHAIN_H

/* Puts it in front of the present action, unless it is there already. Keeps errno. */
void tc_chain_install(void);

#endif
