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

#include "base/bits.h"

/* For the benchmark: use the version of this name, wherever the processor has it. */
#ifndef TC_VARIANT_PATTERN
#define TC_VARIANT_PATTERN ""
#endif
/* Up to here, a call costs more than wider registers save. A multiple of 16. */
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
TC_COLD void tc_pattern_init(void);

typedef uint64_t __attribute__((may_alias, aligned(1))) tc_any_word;

TC_INLINE uint64_t tc_pattern_word(uint8_t byte)
{
    return byte * (uint64_t)0x0101010101010101;
}

/*
 * A branch on the size is hard to predict, so short ranges have only two cases. Up to this size,
 * three overlapping words cover the range. Above it, a fixed number of word pairs do, and those
 * that would pass the end are moved back to end with it.
 */
#define TC_PATTERN_TINY 24

typedef uint64_t __attribute__((vector_size(16), may_alias, aligned(1))) tc_word_pair;

TC_INLINE void tc_pattern_fill(char *start, size_t size, uint8_t byte)
{
    uint64_t word = tc_pattern_word(byte);
    tc_word_pair pair = {word, word};
    if (size < sizeof word || size > TC_PATTERN_SHORT) {
        tc_pattern.fill(start, size, byte);
    } else if (size <= TC_PATTERN_TINY) {
        *(tc_any_word *)start = word;
        *(tc_any_word *)(start + (size - sizeof word) / 2) = word;
        *(tc_any_word *)(start + size - sizeof word) = word;
    } else {
#pragma GCC unroll 16
        for (size_t i = 0; i < TC_PATTERN_SHORT; i += sizeof pair)
            *(tc_word_pair *)(start + tc_min(i, size - sizeof pair)) = pair;
    }
}

TC_INLINE bool tc_pattern_holds(const char *start, size_t size, uint8_t byte)
{
    uint64_t word = tc_pattern_word(byte);
    if (size < sizeof word || size > TC_PATTERN_SHORT)
        return tc_pattern.holds(start, size, byte);
    if (size <= TC_PATTERN_TINY)
        return !((*(const tc_any_word *)start ^ word) |
                 (*(const tc_any_word *)(start + (size - sizeof word) / 2) ^ word) |
                 (*(const tc_any_word *)(start + size - sizeof word) ^ word));
    tc_word_pair pair = {word, word};
    tc_word_pair difference = {0, 0};
#pragma GCC unroll 16
    for (size_t i = 0; i < TC_PATTERN_SHORT; i += sizeof pair)
        difference |= *(const tc_word_pair *)(start + tc_min(i, size - sizeof pair)) ^ pair;
    return !(difference[0] | difference[1]);
}

#endif
