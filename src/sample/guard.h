/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Guarded blocks. The bytes from the end of a block to the end of its last page, and a few
 * before its start, are checked when it is freed. The callers hold no lock.
 */
#ifndef TC_SAMPLE_GUARD_H
#define TC_SAMPLE_GUARD_H

#include "fault/faults.h"
#include "heap/heap.h"
#include "sample/pool.h"

/* An ordinary block if the pool has no slot. NULL, with errno kept, if memory has run out. */
void *tc_guard_alloc(const struct tc_request *request, enum tc_call call);

/* This kind's part in the program's calls; see block/kinds.h. */
struct tc_event tc_guard_check(const struct tc_block *block, enum tc_call call);
bool tc_guard_has_size(const struct tc_block *block, size_t size, size_t alignment,
                       enum tc_call call);
bool tc_guard_free(const struct tc_block *block, struct tc_event event);
struct tc_history tc_guard_history(const struct tc_block *block);

/* Finds the block to blame for a fault at any address. False if the fault is not ours. */
bool tc_guard_culprit(const char *address, struct tc_history *culprit);

/* For a program that carries on after a fault: makes the page accessible. */
bool tc_guard_open_page(char *address);

#endif
