/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The footprint cases and the steps that they share. */
#ifndef BENCH_FOOTPRINT_H
#define BENCH_FOOTPRINT_H

#include "common/cases.h"

#include <stdlib.h>

case_fn case_survivors, case_tiny, case_phases, case_heap;
case_fn case_turns, case_idle, case_parked, case_crowd, case_stranded, case_cache, case_churn;
case_fn case_reuse_buffers, case_reuse_structure, case_shifting, case_shifting_peak;
case_fn case_survivors_trim, case_calloc_again, case_sleepers, case_handoff;
case_fn case_sparse_calloc, case_part_used_256k, case_part_used_1m, case_part_used_8k;
case_fn case_shrink_small, case_shrink_huge, case_limit_after_trim, case_mlockall;
case_fn case_temporaries, case_temporaries_left, case_beside, case_beside_left, case_bursts;
case_fn case_doubling, case_shrink_to_fit, case_refusal_time, case_refusal_mappings;
case_fn case_threshold_mappings, case_fork_mappings, case_hole_mappings;
case_fn case_idle_purge_thread, case_reuse_buffers_purge_thread, case_reuse_structure_purge_thread;

/* A block with every byte written. */
void *written(size_t size);

/* An array of so many written blocks, and its end. */
void **hold(size_t count, size_t size);
void drop(void **blocks, size_t count);

/* Three seconds of ten small allocations a millisecond. */
void light_work(void);
void sleep_three_seconds(void);

/* Run the body in threads of its own and wait until it has returned in all. The threads then
 * block until the process exits, keeping whatever the allocator holds for them. */
void run_and_park(size_t threads, void (*body)(size_t thread));

#endif
