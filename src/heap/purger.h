/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The thread of purge_thread=1, which sweeps while the program makes no calls. */
#ifndef TC_HEAP_PURGER_H
#define TC_HEAP_PURGER_H

#include "base/compiler.h"

/* What the thread does after each sweep, for a later layer. It may allocate. */
extern TC_HIDDEN void (*tc_purger_errand)(void);

/* Starts it if the option is set. It allocates, so call it from outside malloc, with no lock. */
void tc_purger_start(void);
/* The same after the option has changed; an earlier thread ends. Returns zero or an errno value. */
int tc_purger_renew(void);
/* Cuts its sleep short, since the strategy may have changed. */
void tc_purger_wake(void);

#endif
