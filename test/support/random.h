/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Seeded random numbers (SplitMix64), so that a failing run can be repeated. */
#ifndef TEST_SUPPORT_RANDOM_H
#define TEST_SUPPORT_RANDOM_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t random_next(uint64_t *state)
{
    uint64_t value = *state += 0x9e3779b97f4a7c15;

    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
}

static inline size_t random_below(uint64_t *state, size_t bound)
{
    return random_next(state) % bound;
}

/* A size from 2^low to 2^high, with each doubling as likely as the next. */
static inline size_t random_size(uint64_t *state, unsigned low, unsigned high)
{
    size_t base = (size_t)1 << (low + random_below(state, high - low));

    return base + random_below(state, base + 1);
}

#endif
