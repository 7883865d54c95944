/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the constructor and the destructor do for the other parts of this layer. */
#ifndef TC_API_LOAD_H
#define TC_API_LOAD_H

#include <stdbool.h>

/* Installs the fork handlers, once. It may allocate. */
void tc_fork_install(void);

/* Whether the calling thread is between its fork handlers. */
bool tc_fork_is_under_way(void);

void tc_debugging_start(void);
/* Puts the last checks off until the other libraries' destructors have run. */
void tc_debugging_at_exit(void);

/* The heap profile and the guards. */
void tc_sampling_start(void);
/* Has the sampler of this name, which has just been turned on, take effect. */
void tc_sampling_begin(const char *what);
void tc_sampling_at_exit(void);

/* At exit: says so if a mode was on that the program's own malloc kept from seeing anything. */
void tc_warn_if_bypassed(void);

#endif
