/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Starting the library's own threads. */
#ifndef TC_SYS_SPAWN_H
#define TC_SYS_SPAWN_H

#include <stdbool.h>

/* Starts a thread that blocks all signals and needs no join. Returns zero or an errno value. */
int tc_spawn(void *(*function)(void *), void *argument);

/* Call it in every forked child, and say whether the parent may have had other threads. */
void tc_spawn_after_fork(bool lost_threads);

#endif
