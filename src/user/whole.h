/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The work that covers all user heaps, or all of one. */
#ifndef TC_USER_WHOLE_H
#define TC_USER_WHOLE_H

#include "span/audit.h"
#include "user/slab.h"

/* TC_RESET_ALL also mends any heap that a thread of the parent was changing. */
void tc_user_lock_step(enum tc_lock_step step);

/* The bytes of their slabs that hold no block. To the main heap, those are live. */
size_t tc_user_idle_bytes(void);

/* Frees empty slabs, and purges inside the rest. Returns the bytes. The caller is inside the gate.
 */
size_t tc_user_trim(void);

/* Adds a slab's blocks to the count for each class. Takes no lock. */
void tc_user_slab_count(const struct tc_user_slab *slab, size_t blocks[TC_CLASSES]);

/* Checks their invariants. It needs every lock. */
void tc_user_audit(struct tc_damage *damage);

#endif
