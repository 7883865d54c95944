/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Access to fields that one thread may write while another reads. The plain
 * forms order nothing, and compile to ordinary loads and stores.
 */
#ifndef TC_BASE_ATOMIC_H
#define TC_BASE_ATOMIC_H

#include "base/assert.h"

#define tc_load(p) __atomic_load_n(p, __ATOMIC_RELAXED)
#define tc_store(p, value) __atomic_store_n(p, value, __ATOMIC_RELAXED)
#define tc_load_acquire(p) __atomic_load_n(p, __ATOMIC_ACQUIRE)
#define tc_store_release(p, value) __atomic_store_n(p, value, __ATOMIC_RELEASE)

/*
 * For the fast paths. Compilers spend extra instructions on the address of an
 * atomic access, so these are ordinary ones except in the build that a race
 * detector watches. An aligned word is read and written whole either way.
 */
#if TC_PREFIXED
#define tc_load_plain(p) tc_load(p)
#define tc_store_plain(p, value) tc_store_release(p, value)
#else
#define tc_load_plain(p) (*(p))
#define tc_store_plain(p, value) ((void)(*(p) = (value)))
#endif

/* Keeps the compiler from moving an access across it. */
#define tc_compiler_barrier() __asm__ volatile("" ::: "memory")

/*
 * An acquire and a release for the fast paths, given a tc_compiler_barrier after the load and
 * before the store. x86-64 keeps loads in order, and stores too.
 */
#if defined(__x86_64__) && !TC_PREFIXED
#define tc_load_leading(p) (*(p))
#define tc_store_trailing(p, value) ((void)(*(p) = (value)))
#else
#define tc_load_leading(p) tc_load_acquire(p)
#define tc_store_trailing(p, value) tc_store_release(p, value)
#endif

/*
 * For a store and a later load whose order matters only to a thread that waits for the store to be
 * seen (cache/takeback.h). Tests that set the clock do not really wait, so they get a fence.
 */
#if TC_PREFIXED
#define tc_store_awaited(p, value) __atomic_store_n(p, value, __ATOMIC_SEQ_CST)
#define tc_load_awaited(p) tc_load_ordered(p)
#else
#define tc_store_awaited(p, value) ((void)(*(p) = (value)))
#define tc_load_awaited(p) (*(p))
#endif

/* No later load passes an earlier one. The race detector, which knows no fences, needs none. */
#if TC_PREFIXED
#define tc_loads_are_done() tc_compiler_barrier()
#else
#define tc_loads_are_done() __atomic_thread_fence(__ATOMIC_ACQUIRE)
#endif

/* For a counter with one writer at a time. */
#define tc_raise(p, n) tc_store(p, *(p) + (n))
#define tc_lower(p, n)           \
    do {                         \
        tc_assert(*(p) >= (n));  \
        tc_store(p, *(p) - (n)); \
    } while (0)

/* For a counter with many writers. Both give the new value. */
#define tc_atomic_add(p, n) __atomic_add_fetch(p, n, __ATOMIC_RELAXED)
#define tc_atomic_sub(p, n) __atomic_sub_fetch(p, n, __ATOMIC_RELAXED)

/* Sequentially consistent. On failure, *expected receives the value found. */
#define tc_compare_swap(p, expected, value) \
    __atomic_compare_exchange_n(p, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)
#define tc_exchange(p, value) __atomic_exchange_n(p, value, __ATOMIC_SEQ_CST)
#define tc_load_ordered(p) __atomic_load_n(p, __ATOMIC_SEQ_CST)

/* NOLINTNEXTLINE(readability-non-const-parameter): it misreads the atomic operation */
TC_INLINE void tc_atomic_max(size_t *most, size_t now)
{
    for (size_t old = tc_load(most); old < now && !tc_compare_swap(most, &old, now);)
        continue;
}

#endif
