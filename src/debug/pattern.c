/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The versions of the fill and the validator. */
#include "debug/pattern.h"

#include <string.h>

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

/* Keeps the compiler from turning a loop into vectors, or into a call to memset. */
#define IN_REGISTER(value) __asm__("" : "+r"(value))

/* One word a step: what the others do with short ranges, and what they are measured against. */
static void word_fill(char *start, size_t size, uint8_t byte)
{
    uint64_t word = tc_pattern_word(byte);
    char *end = start + size;
    for (; end - start >= (ptrdiff_t)sizeof word; start += sizeof word) {
        IN_REGISTER(word);
        *(tc_any_word *)start = word;
    }
    for (; start < end; start++) {
        IN_REGISTER(word);
        *start = (char)word;
    }
}

static bool word_holds(const char *start, size_t size, uint8_t byte)
{
    uint64_t word = tc_pattern_word(byte);
    uint64_t difference = 0;
    const char *end = start + size;
    for (; end - start >= (ptrdiff_t)sizeof word; start += sizeof word) {
        difference |= *(const tc_any_word *)start ^ word;
        IN_REGISTER(difference);
    }
    for (; start < end; start++) {
        difference |= (uint8_t)*start ^ byte;
        IN_REGISTER(difference);
    }
    return !difference;
}

/*
 * A version takes four units a step, from an aligned address. One unaligned unit
 * covers the head, and one step that ends with the range covers the tail.
 */
/* NOLINTBEGIN(bugprone-macro-parentheses): `unit` is a type and `target` an attribute */
#define DEFINE_VERSION(name, target, unit, spread, is_zero)                                        \
    typedef unit __attribute__((may_alias, aligned(1))) name##_unit;                               \
    static target void name##_fill(char *start, size_t size, uint8_t byte)                         \
    {                                                                                              \
        if (size < 4 * sizeof(unit))                                                               \
            return word_fill(start, size, byte);                                                   \
        unit value = spread(byte);                                                                 \
        name##_unit *last = (name##_unit *)(start + size) - 4;                                     \
        *(name##_unit *)start = value;                                                             \
        for (name##_unit *at = (void *)tc_align_up(start, sizeof(unit)); at < last; at += 4) {     \
            IN_REGISTER(at);                                                                       \
            at[0] = at[1] = at[2] = at[3] = value;                                                 \
        }                                                                                          \
        last[0] = last[1] = last[2] = last[3] = value;                                             \
    }                                                                                              \
    static target bool name##_holds(const char *start, size_t size, uint8_t byte)                  \
    {                                                                                              \
        if (size < 4 * sizeof(unit))                                                               \
            return word_holds(start, size, byte);                                                  \
        unit value = spread(byte);                                                                 \
        const name##_unit *last = (const name##_unit *)(start + size) - 4;                         \
        const name##_unit *at = (const void *)tc_align_up((char *)start, sizeof(unit));            \
        unit even = (*(const name##_unit *)start ^ value) | (last[0] ^ value) | (last[1] ^ value); \
        unit odd = (last[2] ^ value) | (last[3] ^ value);                                          \
        for (; at < last; at += 4) {                                                               \
            IN_REGISTER(at);                                                                       \
            even |= (at[0] ^ value) | (at[1] ^ value);                                             \
            odd |= (at[2] ^ value) | (at[3] ^ value);                                              \
        }                                                                                          \
        return is_zero(even | odd);                                                                \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_VERSION(portable, , uint64_t, tc_pattern_word, !)

#if defined(__x86_64__)
#define SSE2_IS_ZERO(v) (_mm_movemask_epi8(_mm_cmpeq_epi8(v, _mm_setzero_si128())) == 0xffff)
#define AVX2_IS_ZERO(v) _mm256_testz_si256(v, v)
DEFINE_VERSION(sse2, , __m128i, _mm_set1_epi8, SSE2_IS_ZERO)
DEFINE_VERSION(avx2, __attribute__((target("avx2"))), __m256i, _mm256_set1_epi8, AVX2_IS_ZERO)
#elif defined(__aarch64__)
DEFINE_VERSION(neon, , uint8x16_t, vdupq_n_u8, !vmaxvq_u8)
#endif

static const struct tc_pattern_version VERSIONS[] = {
    {"word", word_fill, word_holds},
    {"portable", portable_fill, portable_holds},
#if defined(__x86_64__)
    {"sse2", sse2_fill, sse2_holds},
    {"avx2", avx2_fill, avx2_holds},
#elif defined(__aarch64__)
    {"neon", neon_fill, neon_holds},
#endif
};

struct tc_pattern_version tc_pattern = {"portable", portable_fill, portable_holds};

size_t tc_pattern_versions(const struct tc_pattern_version **versions)
{
    *versions = VERSIONS;
#if defined(__x86_64__)
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2"))
        return TC_COUNT_OF(VERSIONS) - 1;
#endif
    return TC_COUNT_OF(VERSIONS);
}

void tc_pattern_init(void)
{
    const struct tc_pattern_version *versions;
    size_t count = tc_pattern_versions(&versions);
    tc_pattern = versions[count - 1];
    for (size_t i = 0; i < count; i++) {
        if (strcmp(versions[i].name, TC_VARIANT_PATTERN) == 0)
            tc_pattern = versions[i];
    }
}
