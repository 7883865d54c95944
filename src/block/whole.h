/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Locking, checking and trimming the whole heap. */
#ifndef TC_BLOCK_WHOLE_H
#define TC_BLOCK_WHOLE_H

#include "cache/cache.h"

/* Takes or drops every lock, in order of rank. */
void tc_every_lock_step(enum tc_lock_step step);

/* The caller holds no lock, or all of them. Returns what to hand to tc_unlock_all. */
bool tc_lock_all(void);
void tc_unlock_all(bool taken);

/* Validates every red zone and freed debug block. `call` is a function's name, or NULL at exit. */
void tc_validate_blocks(const char *call);

/* Validates the blocks, then checks the heap's invariants. */
void tc_check_heap(void);

/* As tc_heap_trim, with the quarantine and the ledger too. During a fork it may do nothing. */
size_t tc_trim(struct tc_cache *cache, size_t keep);

#endif
