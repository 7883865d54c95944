/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The lock: it spins briefly, then sleeps on a futex. All zeroes is unlocked.
 *
 * A thread waits only for a lock of a higher rank than any that it holds; test
 * builds check this. Nothing aborts or calls the program while holding one.
 *
 * A thread that holds every lock, to look at the whole heap, passes through its own locks.
 * No lock is held for a fork; see cache/gate.h.
 */
#ifndef TC_SYS_LOCK_H
#define TC_SYS_LOCK_H

#include "base/assert.h"
#include "base/atomic.h"
#include "sys/holds.h"
#include "sys/sharing.h"

#ifdef HAVE_SYS_SINGLE_THREADED_H
#include <sys/single_threaded.h>
#define tc_single_threaded() (__libc_single_threaded != 0)
#else
#define tc_single_threaded() false
#endif

enum tc_rank {
    TC_RANK_STARTUP,
    TC_RANK_MODE,
    TC_RANK_SIDE_HEAP,
    TC_RANK_USER_HEAPS,
    TC_RANK_GUARDS,
    TC_RANK_LEDGER,
    TC_RANK_STACKS,
    TC_RANK_SITES, /* of the profile */
    TC_RANK_SHARD, /* of the quarantine */
    TC_RANK_CACHES,
    TC_RANK_ARENAS,
    TC_RANK_SHELF,
    TC_RANK_ARENA,
    TC_RANK_SPACE,
    TC_RANK_PAGEMAP,
    TC_RANK_RECORDS,
};

enum { TC_UNLOCKED, TC_LOCKED, TC_LOCKED_WITH_SLEEPERS };

struct tc_lock {
    uint32_t word;
    uint32_t passes; /* acquisitions by a thread that already holds every lock */
};

/* What a module is asked to do with all its locks. A forked child resets those left held. */
enum tc_lock_step { TC_LOCK_ALL, TC_UNLOCK_ALL, TC_RESET_ALL };

/* Test builds: a hexadecimal digit per rank, counting the locks that this thread holds. */
#if TC_TESTING
#define TC_RANKS_STORAGE TC_THREAD_LOCAL
#else
#define TC_RANKS_STORAGE /* never used, and thread-local space is scarce */
#endif
extern TC_HIDDEN TC_RANKS_STORAGE uint64_t tc_ranks_held;
/* Set by a thread while it holds every lock. */
extern TC_HIDDEN TC_THREAD_LOCAL bool tc_holds_every_lock;

void tc_lock_wait(struct tc_lock *lock);
void tc_lock_wait_light(struct tc_lock *lock);
void tc_lock_wake(struct tc_lock *lock);
/* Treats a lock as one of the whole set, which is taken in order of rank, and then of address. */
void tc_lock_step(struct tc_lock *lock, enum tc_rank rank, enum tc_lock_step step);

TC_INLINE uint64_t tc_rank_unit(enum tc_rank rank)
{
    return (uint64_t)1 << (4 * rank);
}

TC_INLINE void tc_lock_note(enum tc_rank rank)
{
    bool per_arena = rank >= TC_RANK_SHELF && rank <= TC_RANK_SPACE;
    if (rank == TC_RANK_SHARD)
        tc_sharing_count(TC_SHARD_LOCKS);
    else
        tc_sharing_count(per_arena ? TC_ARENA_LOCKS : TC_GLOBAL_LOCKS);
    if (TC_TESTING)
        tc_ranks_held += tc_rank_unit(rank);
}

TC_INLINE bool tc_lock_is_held(const struct tc_lock *lock)
{
    return tc_load(&lock->word) != TC_UNLOCKED;
}

/* For assertions. It cannot tell one lock of this thread's from another of the same rank. */
TC_INLINE bool tc_lock_is_mine(const struct tc_lock *lock, enum tc_rank rank)
{
    return tc_lock_is_held(lock) &&
           (tc_holds_every_lock || tc_ranks_held / tc_rank_unit(rank) % 16);
}

TC_INLINE bool tc_lock_grab(struct tc_lock *lock)
{
    if (tc_single_threaded() && !tc_lock_is_held(lock)) {
        tc_store(&lock->word, TC_LOCKED);
        return true;
    }
    uint32_t expected = TC_UNLOCKED;
    return tc_compare_swap(&lock->word, &expected, TC_LOCKED);
}

TC_INLINE bool tc_lock_try(struct tc_lock *lock, enum tc_rank rank)
{
    tc_holds(asking());
    if (!tc_lock_grab(lock)) {
        tc_holds(carry_on());
        return false;
    }
    tc_holds(taken(lock));
    tc_lock_note(rank);
    return true;
}

TC_INLINE void tc_lock_acquire(struct tc_lock *lock, enum tc_rank rank)
{
    tc_assert(tc_ranks_held < tc_rank_unit(rank));
    tc_holds(asking());
    if (tc_unlikely(!tc_lock_grab(lock)))
        tc_lock_wait(lock);
    tc_holds(taken(lock));
    tc_lock_note(rank);
}

TC_INLINE void tc_lock_drop(struct tc_lock *lock)
{
    if (tc_single_threaded())
        tc_store(&lock->word, TC_UNLOCKED);
    else if (tc_unlikely(tc_exchange(&lock->word, TC_UNLOCKED) == TC_LOCKED_WITH_SLEEPERS))
        tc_lock_wake(lock);
}

TC_INLINE void tc_lock_release(struct tc_lock *lock, enum tc_rank rank)
{
    tc_assert(tc_lock_is_mine(lock, rank));
    if (TC_TESTING)
        tc_ranks_held -= tc_rank_unit(rank);
    tc_holds(dropping(lock));
    if (tc_unlikely(lock->passes))
        lock->passes--;
    else
        tc_lock_drop(lock);
    tc_holds(carry_on());
}

/*
 * A light lock is dropped with a plain store, which halves its cost. That can miss a thread which
 * is just going to sleep, so its sleepers wake by themselves now and then.
 */
TC_INLINE void tc_lock_acquire_light(struct tc_lock *lock, enum tc_rank rank)
{
    tc_assert(tc_ranks_held < tc_rank_unit(rank));
    tc_holds(asking());
    if (tc_unlikely(!tc_lock_grab(lock)))
        tc_lock_wait_light(lock);
    tc_holds(taken(lock));
    tc_lock_note(rank);
}

TC_INLINE void tc_lock_release_light(struct tc_lock *lock, enum tc_rank rank)
{
    if (tc_unlikely(tc_load(&lock->word) != TC_LOCKED || lock->passes)) {
        tc_lock_release(lock, rank);
        return;
    }
    if (TC_TESTING)
        tc_ranks_held -= tc_rank_unit(rank);
    tc_holds(dropping(lock));
    tc_store_release(&lock->word, TC_UNLOCKED);
    tc_holds(carry_on());
}

#endif
