/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sizes, and ways to fill and verify blocks. */
#ifndef TEST_SUPPORT_BLOCKS_H
#define TEST_SUPPORT_BLOCKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "support/check.h"

#ifdef __cplusplus
extern "C" {
#endif

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define SMALL_MAX (16 * KIB)
#define MEDIUM_MAX (32 * MIB)

/* Sizes within each tier and on both sides of its ends. The list ends with 0. */
extern const size_t tier_sizes[];

/* Hide a value from the compiler, which would otherwise warn of, or remove, a deliberate misuse. */
static inline void *opaque(void *pointer)
{
    __asm__ volatile("" : "+r"(pointer));
    return pointer;
}

static inline size_t opaque_size(size_t size)
{
    __asm__ volatile("" : "+r"(size));
    return size;
}

static inline bool is_aligned(void *block, size_t alignment)
{
    return (uintptr_t)opaque(block) % alignment == 0;
}

static inline void *filled_block(size_t size, int byte)
{
    void *block = malloc(size);

    CHECK(block != NULL);
    return memset(block, byte, size);
}

bool is_filled(const void *block, size_t size, int byte);

/*
 * A stamp is a pattern that depends on `tag` and on the offset. Past its first KiB a block gets
 * it only here and there, which keeps large blocks cheap. `length` limits the check to a prefix.
 */
void stamp(void *block, size_t size, uint64_t tag);
bool has_stamp(const void *block, size_t size, size_t length, uint64_t tag);

/* Allocates and fills `total` bytes in blocks of `size`, linked through their first words. */
void *chain_allocate(size_t size, size_t total);
/* Adds filled blocks to `*chain` until malloc fails, and returns the bytes gained. */
size_t chain_exhaust(void **chain, size_t size, size_t give_up_at);
void chain_free(void *chain);

#ifdef __cplusplus
}
#endif

#endif
