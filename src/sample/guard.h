/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Guarded blocks, and the reports of their misuse. The bytes that alignment leaves
 * before the inaccessible page, and a few before the block, are checked when it is
 * freed. The callers hold no lock, and pass only addresses in the pool.
 */
#ifndef TC_SAMPLE_GUARD_H
#define TC_SAMPLE_GUARD_H

#include "heap/heap.h"
#include "sample/pool.h"

/* NULL, with errno kept, if the block cannot be guarded. */
void *tc_guard_alloc(const struct tc_request *request, enum tc_call call);

/* The live block at `p`. Anything else is reported, and gives NULL if the program is to go on. */
struct tc_slot *tc_guard_expect(enum tc_call call, void *p);

void tc_guard_free(void *p, enum tc_call call);
void tc_guard_free_sized(void *p, size_t size, size_t alignment, enum tc_call call);

enum tc_access { TC_ACCESS_READ, TC_ACCESS_WRITE, TC_ACCESS_UNKNOWN };

/* The block to blame for a fault at any address, or NULL if the fault is not ours. */
struct tc_slot *tc_guard_culprit(const char *address);

/* Returns whether the program is to go on, in which case the page has been opened. */
bool tc_guard_report_access(const struct tc_slot *slot, char *address, enum tc_access access,
                            uintptr_t instruction);

#endif
