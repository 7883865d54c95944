/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Every number of the core that could be tuned, each with its one job and what it trades. A share
 * of N means one part in N. Sizes that a data structure depends on stand beside that structure.
 */
#ifndef TC_BASE_TUNING_H
#define TC_BASE_TUNING_H

#include "base/bits.h"

/* Idle memory (arena/idle.h) */

/*
 * What each strategy lets stay, as {bytes, how far to shift the live bytes that come on top}. More,
 * and a longer period, save page faults. Under strategy=speed only age and peaks set a bound.
 */
/* clang-format off */
#define TC_IDLE_FOR_SPEED   {.at_peak = {64 * TC_MIB, 0}, .period_ms = 10000}
#define TC_IDLE_FOR_BALANCE {.always = {32 * TC_MIB, 2}, .at_peak = {3 * TC_MIB, 4}, .period_ms = 1000}
#define TC_IDLE_FOR_MEMORY  {.always = {TC_MIB, 5}, .at_peak = {TC_MIB, 5}, .period_ms = 250}
/* clang-format on */

/* Growth, or idle bytes, between two reviews. More shares less between threads, and overshoots. */
#define TC_REVIEW_STEP (256 * TC_KIB)

/* What may stay at a peak in dirty pieces of regions. Less splits more huge pages. */
#define TC_LEAST_IN_PIECES (12 * TC_MIB)
/* Within that, they may always hold so many blocks like the last: fewer refaults, a higher peak. */
#define TC_PIECES_PER_REQUEST 64

/* This share of growth raises the peak unpaid. More ends a round of purges and faults sooner. */
#define TC_UNPAID_SHARE 32

/* A purge goes this share of the cap below it. Further means fewer reviews, and keeps less. */
#define TC_HEADROOM_SHARE 8

/* Upkeep (heap/upkeep.h) */

/* The time that a call gives to upkeep. Longer needs fewer calls, and stalls each for longer. */
#define TC_SLICE_US 400

/* How often in a period the caches adapt. What they give up costs no page fault to get back. */
#define TC_ROUNDS_PER_PERIOD 4

/* Calls between readings of the clock: their cost, against noticing a quiet spell late. */
#define TC_TICK_LEAST_CALLS 8
#define TC_TICK_MOST_CALLS 1024

/* A thread that has not read it for this long is quiet. Shorter takes caches that are in use. */
#define TC_QUIET_MS 20

/* Pages (span/) */

/* From this size a block is staggered. That costs a page, which is then at most 1/16 of it. */
#define TC_LEAST_STAGGERED (64 * TC_KIB)

/* Larger blocks get a mapping of their own. Smaller ones share mappings, and each other's pages. */
#define TC_MEDIUM_MAX (32 * TC_MIB)

/* The heap's mappings. More allow more moves and holes, and leave the program fewer. */
#define TC_MOST_MAPPINGS 8192

/* The bounds on a space's next mapping. Larger takes fewer calls, and more unused addresses. */
#define TC_LEAST_MAPPING TC_MIB
#define TC_MOST_MAPPING (64 * TC_MIB)

/* A clean span of this size is worth the mapping that its hole costs. */
#define TC_LEAST_HOLE (8 * TC_MIB)
/* Free spans of this size go when addresses run out. Smaller ones are too many to look at. */
#define TC_LEAST_UNMAPPED_IN_NEED (512 * TC_KIB)

/* Medium blocks up to this size are rounded to a class, and cached: speed, against packing. */
#define TC_CACHED_MAX (256 * TC_KIB)
/* From this size a block is built from moved regions. A smaller one would waste most of one. */
#define TC_LEAST_MOVED (4 * TC_MIB)
/* From this size, calloc reads a page before it clears it, since the program may never use it. */
#define TC_LEAST_SPARSE (128 * TC_KIB)

/* Fresh bytes for each sample. Fewer follow the program sooner, with more system calls. */
#define TC_SAMPLE_EVERY TC_MIB
/* Only so much of a block is judged. Less bets on more blocks, and each may waste a huge page. */
#define TC_MOST_SAMPLED (16 * TC_MIB)
/* After so many empty samples in a row, only one in so many is taken: fewer faults, later bets. */
#define TC_LONG_EMPTY_RUN 16
/* The pages of a sample that are read, and the words of each: better verdicts, more calls. */
#define TC_PAGES_TRIED 8
#define TC_WORDS_TRIED 4
/* Each end of a first block stays on small pages. More suits blocks that are barely used. */
#define TC_UNTRUSTED_END TC_MIB
/* What is made resident ahead of use, as a share of what has been filled: speed, against waste. */
#define TC_UNTOUCHED_SHARE 8
/* Ranges that are open to huge pages at once. Each may cost two mappings. */
#define TC_INVITATIONS 32
/* Regions that go back to huge pages in a round of upkeep. Each takes about a slice. */
#define TC_COLLAPSES_PER_ROUND 16

/* Candidates that any search tries: a better choice, against a cache miss each. */
#define TC_CANDIDATES 8
/* Threads that cannot run at once do not contend, and a larger space finds a fit more often. */
#define TC_SPACES_PER_CPU 2
/* A busy space keeps this share of its use as dirty memory. Lending more mixes threads. */
#define TC_UNLENT_SHARE 32

/* Resizing (heap/) */

/* The room that realloc adds to a block that grows in small steps: fewer copies, against memory. */
#define TC_GROWTH_SHARE 4

/* Slabs (arena/) */

/* A class keeps this share of its slabs free for itself. Less packs better, and recasts more. */
#define TC_CLASS_MARGIN_SHARE 32
/* From this size, running threads may have blocks in one slab. Smaller ones would share lines. */
#define TC_LEAST_UNSHARED_BLOCK 1024
/* How many times larger each slab map is than the last: fewer moves, against addresses. */
#define TC_SLAB_MAP_GROWTH 16

/* Caches (cache/) */

/* Blocks share the cost of a lock in batches of this size: fewer locks, against memory. */
#define TC_BATCH_BYTES (16 * TC_KIB)
/* Larger bins hold a whole round of a program's blocks, and keep more slabs from emptying. */
#define TC_BIN_MOST_BLOCKS ((size_t)4096)
#define TC_BIN_MOST_BYTES (256 * TC_KIB)
/* A bin that trades with a depot grows to so many blocks at least: fewer locks, against memory. */
#define TC_LEAST_TRADING_BIN 12
/* All depots may hold this share of cache_budget on top of it. More spares more trips to slabs. */
#define TC_DEPOTS_SHARE 8
/* The share of its empty room that a pool gives up in a round: spare budget, against misses. */
#define TC_EMPTY_ROOM_SHARE 8
/* The most in a bin or depot of spans, and so the largest block that is cached when it repeats. */
#define TC_SPAN_BIN_MOST_BYTES (4 * TC_MIB)
/* The most in all of a thread's bins of spans. More takes fewer locks, and escapes every purge. */
#define TC_MOST_IN_SPAN_BINS (12 * TC_MIB)
/* One gets this part of its thread's share. More suits a single size, and starves the others. */
#define TC_SPAN_BIN_SHARE 8
/* malloc_trim leaves a cache of up to this size. Flushing it would gain little, and cost faults. */
#define TC_UNTRIMMED_BLOCKS 512
#define TC_UNTRIMMED_BYTES (256 * TC_KIB)

/* Small blocks get this share of the budget. Spans, of which far fewer fit, get the rest. */
#define TC_BUDGET_PARTS 4
/* In a large heap, the bins together may hold this share of it. More takes fewer locks. */
#define TC_CACHED_SHARE 32
/* A cache draws on the budget in steps. Larger means fewer shared writes, and more of it unused. */
#define TC_MOST_CHARGE_STEP (128 * TC_KIB)

/* Caches kept for future threads. Each saves three system calls, and holds a few pages. */
#define TC_SPARE_CACHES 8

/* How long a call waits for a fork. Longer spares more forks the side heap, and may delay them. */
#define TC_GATE_PATIENCE_MS 2
/* The same for a second fork. Forks that always overlapped would never let the side heap go. */
#define TC_FORK_PATIENCE_MS 1000

/* User heaps (user/) */

/* A thread owns a shard after so many calls in a row, and after 2^shift times as many each time
 * that it has been taken away. Fewer spare more locks, and make other threads wait more often. */
#define TC_FIRST_OWNING_RUN 256
#define TC_OWNING_RUN_SHIFT 3
/* The freed places of a class that wait for its next blocks: fewer searches, more idle memory. */
#define TC_MOST_PARKED 32
#define TC_MOST_PARKED_BYTES (32 * TC_KIB)

#endif
