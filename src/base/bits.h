/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Arithmetic on sizes and addresses. Every alignment is a power of two. */
#ifndef TC_BASE_BITS_H
#define TC_BASE_BITS_H

#include "base/compiler.h"

#define TC_KIB ((size_t)1 << 10)
#define TC_MIB ((size_t)1 << 20)

TC_INLINE size_t tc_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

TC_INLINE size_t tc_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* a - b, or zero if b is the larger. */
TC_INLINE size_t tc_excess(size_t a, size_t b)
{
    return a > b ? a - b : 0;
}

TC_INLINE bool tc_is_power_of_two(size_t n)
{
    return n != 0 && (n & (n - 1)) == 0;
}

TC_INLINE size_t tc_round_up(size_t n, size_t alignment)
{
    return (n + alignment - 1) & ~(alignment - 1);
}

TC_INLINE bool tc_is_aligned(const void *p, size_t alignment)
{
    return ((uintptr_t)p & (alignment - 1)) == 0;
}

TC_INLINE char *tc_align_up(char *p, size_t alignment)
{
    return p + (-(uintptr_t)p & (alignment - 1));
}

TC_INLINE char *tc_align_down(char *p, size_t alignment)
{
    return p - ((uintptr_t)p & (alignment - 1));
}

/* These two need n > 0. */
TC_INLINE unsigned tc_highest_bit(uint64_t n)
{
    return 63 ^ (unsigned)__builtin_clzll(n);
}

TC_INLINE unsigned tc_lowest_bit(uint64_t n)
{
    return (unsigned)__builtin_ctzll(n);
}

/*
 * A log-linear scale has 2^bits steps in each doubling, and steps of 1 where
 * those would be finer. This gives the last step that is at most n.
 */
TC_INLINE unsigned tc_scale_step(size_t n, unsigned bits)
{
    unsigned shift = tc_highest_bit(n | ((size_t)1 << bits)) - bits;
    return (shift << bits) + (unsigned)(n >> shift);
}

/* The number at which a step begins. */
TC_INLINE size_t tc_scale_value(unsigned step, unsigned bits)
{
    unsigned shift = (unsigned)tc_excess(step >> bits, 1);
    return (size_t)(step - (shift << bits)) << shift;
}

/* A one-to-one scramble: inputs that differ in one bit give unrelated results. */
TC_INLINE uint64_t tc_scramble(uint64_t n)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    n = (n ^ (n >> 32)) * golden_ratio;
    n = (n ^ (n >> 29)) * golden_ratio;
    return n ^ (n >> 32);
}

#endif
