/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The lock's contended paths. */
#include "sys/lock.h"

#include "sys/futex.h"

/* A few microseconds: longer than most holders need, shorter than a sleep and a wake-up. */
#define SPINS 128
/* The most that a lost wake-up costs. Less makes the sleepers of a long wait busier. */
#define LIGHT_SLEEP_NS 1000000

TC_RANKS_STORAGE uint64_t tc_ranks_held;
TC_THREAD_LOCAL bool tc_holds_every_lock;

/* aarch64's "yield" takes no time on most cores, and the spin would be over before it helped. */
TC_INLINE void pause_briefly(void)
{
#if defined(__aarch64__)
    __asm__ volatile("isb" ::: "memory");
#else
    __builtin_ia32_pause();
#endif
}

static void wait_for(struct tc_lock *lock, const struct timespec *longest_sleep)
{
    if (tc_holds_every_lock) {
        lock->passes++;
        return;
    }
    for (unsigned spin = 0; spin < SPINS; spin++) {
        pause_briefly();
        if (!tc_lock_is_held(lock) && tc_lock_grab(lock))
            return;
    }
    while (tc_exchange(&lock->word, TC_LOCKED_WITH_SLEEPERS) != TC_UNLOCKED)
        tc_futex_wait(&lock->word, TC_LOCKED_WITH_SLEEPERS, longest_sleep);
}

void tc_lock_wait(struct tc_lock *lock)
{
    wait_for(lock, NULL);
}

void tc_lock_wait_light(struct tc_lock *lock)
{
    wait_for(lock, &(struct timespec){.tv_nsec = LIGHT_SLEEP_NS});
}

void tc_lock_wake(struct tc_lock *lock)
{
    tc_futex_wake(&lock->word, 1);
}

static void check_order(const struct tc_lock *lock, enum tc_rank rank, enum tc_lock_step step)
{
    static TC_RANKS_STORAGE uint64_t last_taken;
    uint64_t place = (uint64_t)rank << 56 | (uintptr_t)lock;
    tc_assert(step != TC_LOCK_ALL || (tc_ranks_held == 0 && place > last_taken));
    last_taken = step == TC_LOCK_ALL ? place : 0;
}

void tc_lock_step(struct tc_lock *lock, enum tc_rank rank, enum tc_lock_step step)
{
    if (TC_TESTING)
        check_order(lock, rank, step);
    if (step == TC_UNLOCK_ALL) {
        tc_holds(dropping(lock));
        tc_lock_drop(lock);
        tc_holds(carry_on());
    } else if (step == TC_LOCK_ALL) {
        tc_holds(asking());
        if (!tc_lock_grab(lock))
            (rank == TC_RANK_USER_HEAPS ? tc_lock_wait_light : tc_lock_wait)(lock);
        tc_holds(taken(lock));
    } else if (tc_lock_is_held(lock)) { /* a needless store would copy the page */
        *lock = (struct tc_lock){TC_UNLOCKED, 0};
    }
}
