/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checking the arenas' invariants. The caller holds every lock. */
#ifndef TC_ARENA_AUDIT_H
#define TC_ARENA_AUDIT_H

#include "span/audit.h"

void tc_arenas_audit(struct tc_damage *damage);

/* Checks blocks of a class that are out of their slabs but not live. */
void tc_batch_audit(struct tc_damage *damage, size_t cls, size_t size, void *const *blocks,
                    size_t count);

#endif
