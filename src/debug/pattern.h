/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Filling memory with one byte, and validating that it still holds it. Nothing
 * outside the range is touched, and no branch depends on the data.
 *
 * Short ranges are done in line, with words that may overlap. Longer ones go to
 * the best version that the processor can run.
 */
#ifndef TC_DEBUG_PATTERN_H
#define TC_DEBUG_PATTERN_H

#include "base/atomic.h"

/* For the benchmark: use the version of this name, wherever the processor has it. */
#ifndef TC_VARIANT_PATTERN
#define TC_VARIANT_PATTERN ""
#endif
/* Up to here, a call costs more than wider registers save. From 64 to 256. */
#ifndef TC_PATTERN_SHORT
#define TC_PATTERN_SHORT 128
#endif

/* Each takes any length and alignment. */
struct tc_pattern_version {
    const char *name;
    void (*fill)(char *start, size_t size, uint8_t byte);
    bool (*holds)(const char *start, size_t size, uint8_t byte);
};

/* The versions that this processor can run, the best last. Returns how many. */
size_t tc_pattern_versions(const struct tc_pattern_version **versions);

extern TC_HIDDEN struct tc_pattern_version tc_pattern;
void tc_pattern_init(void);

typedef uint64_t __attribute__((may_alias, aligned(1))) tc_any_word;

TC_INLINE uint64_t tc_pattern_word(uint8_t byte)
{
    return byte * (uint64_t)0x0101010101010101;
}

/* Both ends of a range of `reach` to 2 * `reach` bytes. */
TC_INLINE void tc_fill_ends(char *start, size_t size, size_t reach, uint64_t word)
{
#pragma GCC unroll 16
    for (size_t i = 0; i < reach; i += sizeof word)
        *(tc_any_word *)(start + i) = word;
#pragma GCC unroll 16
    for (size_t i = 0; i < reach; i += sizeof word)
        *(tc_any_word *)(start + size - reach + i) = word;
}

TC_INLINE uint64_t tc_ends_differ(const char *start, size_t size, size_t reach, uint64_t word)
{
    uint64_t difference = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < reach; i += sizeof word)
        difference |= (*(const tc_any_word *)(start + i) ^ word) |
                      (*(const tc_any_word *)(start + size - reach + i) ^ word);
    return difference;
}

TC_INLINE void tc_pattern_fill(char *start, size_t size, uint8_t byte)
{
    uint64_t word = tc_pattern_word(byte);
    if (size < sizeof word || size > TC_PATTERN_SHORT)
        tc_pattern.fill(start, size, byte);
    else if (size <= 16)
        tc_fill_ends(start, size, 8, word);
    else if (size <= 32)
        tc_fill_ends(start, size, 16, word);
    else if (size <= 64)
        tc_fill_ends(start, size, 32, word);
    else if (size <= 128)
        tc_fill_ends(start, size, 64, word);
    else
        tc_fill_ends(start, size, 128, word);
}

TC_INLINE bool tc_pattern_holds(const char *start, size_t size, uint8_t byte)
{
    uint64_t word = tc_pattern_word(byte);
    if (size < sizeof word || size > TC_PATTERN_SHORT)
        return tc_pattern.holds(start, size, byte);
    if (size <= 16)
        return !tc_ends_differ(start, size, 8, word);
    if (size <= 32)
        return !tc_ends_differ(start, size, 16, word);
    if (size <= 64)
        return !tc_ends_differ(start, size, 32, word);
    if (size <= 128)
        return !tc_ends_differ(start, size, 64, word);
    return !tc_ends_differ(start, size, 128, word);
}

#endif
