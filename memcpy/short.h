/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Short copies and fills, as two stores that may overlap: one from the start and one up to
 * the end. Every load comes before the first store, so the ranges may overlap too.
 */
#ifndef TC_MEMCPY_SHORT_H
#define TC_MEMCPY_SHORT_H

#include "base/compiler.h"

/* Longer ones gain more from libc's wide registers than the jump there costs. */
#define TC_SHORT_MAX 32

typedef uint32_t __attribute__((may_alias, aligned(1))) tc_4_bytes;
typedef uint64_t __attribute__((may_alias, aligned(1))) tc_8_bytes;
typedef uint64_t __attribute__((vector_size(16), may_alias, aligned(1))) tc_16_bytes;

/* NOLINTBEGIN(bugprone-macro-parentheses): `unit` is a type */
#define TC_STORE_ENDS(unit, to, size, first, last) \
    do {                                           \
        unit head = first;                         \
        unit tail = last;                          \
        *(unit *)(to) = head;                      \
        ((unit *)((to) + (size)))[-1] = tail;      \
    } while (0)

#define TC_MOVE_ENDS(unit, to, from, size) \
    TC_STORE_ENDS(unit, to, size, *(const unit *)(from), ((const unit *)((from) + (size)))[-1])
/* NOLINTEND(bugprone-macro-parentheses) */

/* Both take 1 to TC_SHORT_MAX bytes. */
TC_INLINE void tc_short_move(char *to, const char *from, size_t size)
{
    if (tc_likely(size - 8 <= 8)) {
        TC_MOVE_ENDS(tc_8_bytes, to, from, size);
    } else if (size > 16) {
        TC_MOVE_ENDS(tc_16_bytes, to, from, size);
    } else if (size >= 4) {
        TC_MOVE_ENDS(tc_4_bytes, to, from, size);
    } else {
        char middle = from[size / 2];
        TC_MOVE_ENDS(char, to, from, size);
        to[size / 2] = middle;
    }
}

TC_INLINE void tc_short_fill(char *to, uint8_t byte, size_t size)
{
    uint64_t word = byte * (UINT64_MAX / UINT8_MAX);
    if (size >= 16) {
        tc_16_bytes words = {word, word};
        TC_STORE_ENDS(tc_16_bytes, to, size, words, words);
    } else if (size >= 8) {
        TC_STORE_ENDS(tc_8_bytes, to, size, word, word);
    } else if (size >= 4) {
        TC_STORE_ENDS(tc_4_bytes, to, size, (uint32_t)word, (uint32_t)word);
    } else {
        to[0] = to[size / 2] = to[size - 1] = (char)byte;
    }
}

#endif
