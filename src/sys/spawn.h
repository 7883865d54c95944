/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Starting the library's own threads. */
#ifndef TC_SYS_SPAWN_H
#define TC_SYS_SPAWN_H

#include "sys/text.h"

/* From the constructor: asks libc what it would otherwise be asked, under a lock, each time. */
void tc_spawn_prepare(void);

/*
 * Starts a thread that blocks all signals and needs no join. Returns zero or an errno value, which
 * is EBUSY if it has waited in vain for another thread's dlopen.
 */
int tc_spawn(void *(*function)(void *), void *argument);
void tc_spawn_explain(int error, struct tc_text *why);

/* Call it in every forked child, and say whether the parent may have had other threads. */
void tc_spawn_after_fork(bool lost_threads);

#endif
