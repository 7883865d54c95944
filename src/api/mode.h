/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which allocations the fast paths may serve. */
#ifndef TC_API_MODE_H
#define TC_API_MODE_H

#include "sys/lock.h"

/* Opens or closes the fast paths to suit the options. Call it after any of them changes. */
void tc_apply_options(void);

/* The same, around a change that must not overlap another. A lock is held in between. */
void tc_mode_begin_change(void);
void tc_mode_end_change(void);

void tc_mode_lock_step(enum tc_lock_step step);

#endif
