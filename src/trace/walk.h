/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The quick stack walk, for x86-64. The compiler's unwinder is asked once, for
 * each return address, where that frame keeps the next one. The answer fits in a
 * word and is cached, so a walk takes two loads a frame, and no lock.
 */
#ifndef TC_TRACE_WALK_H
#define TC_TRACE_WALK_H

#include "trace/unwind.h"

#define TC_WALK_FAILED SIZE_MAX

/*
 * Fills `frames` and returns the depth. Fails on a frame that one word cannot
 * describe, such as a signal's, and on other processors.
 */
size_t tc_walk(const struct tc_frame *from, size_t most, uintptr_t *frames);

/*
 * The same for the samplers. tc_walk notices an unloading by the frees that it causes,
 * which a sampler misses. So this caches rules only for code that is never unloaded.
 */
size_t tc_walk_for_sample(const struct tc_frame *from, size_t most, uintptr_t *frames);

/* Drops tc_walk's cache. Walks do so themselves when they see a library being unloaded. */
void tc_walk_forget(void);

#endif
