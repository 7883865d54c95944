/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Running before libc's own constructor.
 *
 * The shared library is linked with -z initfirst. The profile and the guards then see what other
 * libraries' constructors allocate, and our fork handlers are the first registered, which keeps
 * the gate closed for the shortest time.
 */
#ifndef TC_API_EARLY_H
#define TC_API_EARLY_H

#include "base/compiler.h"

/* A constructor's arguments. Only glibc passes them. */
struct tc_main_arguments {
    int count;
    char **values;
    char **environment;
};

/* Makes the environment readable. Returns whether libc's constructor has yet to run. */
bool tc_early_start(struct tc_main_arguments arguments);

/* Runs libc's constructors. Left to an early dlopen, they would lose the program's arguments. */
void tc_early_start_libc(struct tc_main_arguments arguments);

#endif
