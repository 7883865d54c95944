/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The stack store: a hash table whose chains only ever gain a new head. */
#include "trace/stacks.h"

#include "base/bits.h"
#include "meta/records.h"

#include <string.h>

/* Enough for the few hundred thousand stacks of a compiler; a small program touches few. */
#define BUCKETS ((size_t)1 << 18)
/* A stack's number is the position of its entry, in words, in a row of chunks. */
#define CHUNK_WORDS ((size_t)1 << 15)
#define MOST_WORDS ((size_t)1 << TC_STACK_BITS)

struct entry {
    uint64_t hash; /* compared in place of the frames; a collision only misnames a caller */
    tc_stack next;
    uint32_t depth;
    uintptr_t frames[];
};

struct store {
    tc_stack buckets[BUCKETS];
    uintptr_t *chunks[MOST_WORDS / CHUNK_WORDS];
};

static struct store *store;
static struct {
    struct tc_lock lock;
    size_t words;
} adding TC_LINE_ALIGNED;

static struct entry *entry_of(tc_stack stack)
{
    return (struct entry *)(store->chunks[stack / CHUNK_WORDS] + stack % CHUNK_WORDS);
}

TC_INLINE tc_stack find(uint64_t hash)
{
    if (tc_unlikely(!tc_load_acquire(&store)))
        return 0;
    tc_stack stack = tc_load_acquire(&store->buckets[hash % BUCKETS]);
    while (stack && entry_of(stack)->hash != hash)
        stack = entry_of(stack)->next;
    return stack;
}

static tc_stack add(uint64_t hash, const uintptr_t *frames, size_t depth)
{
    size_t words = sizeof(struct entry) / sizeof *frames + depth;
    size_t place = tc_max(adding.words, 1);
    if (place % CHUNK_WORDS + words > CHUNK_WORDS)
        place = tc_round_up(place, CHUNK_WORDS);
    if (!store)
        tc_store_release(&store, tc_metadata_alloc(sizeof *store));
    if (!store || place >= MOST_WORDS)
        return 0;
    uintptr_t **chunk = &store->chunks[place / CHUNK_WORDS];
    if (!*chunk)
        *chunk = tc_metadata_alloc(CHUNK_WORDS * sizeof *frames);
    if (!*chunk)
        return 0;
    tc_store(&adding.words, place + words);

    tc_stack *bucket = &store->buckets[hash % BUCKETS];
    struct entry *entry = entry_of((tc_stack)place);
    *entry = (struct entry){hash, *bucket, (uint32_t)depth};
    memcpy(entry->frames, frames, depth * sizeof *frames);
    tc_store_release(bucket, (tc_stack)place);
    return (tc_stack)place;
}

static TC_SLOW tc_stack find_or_add(uint64_t hash, const uintptr_t *frames, size_t depth)
{
    tc_lock_acquire(&adding.lock, TC_RANK_STACKS);
    tc_stack stack = find(hash);
    if (!stack)
        stack = add(hash, frames, depth);
    tc_lock_release(&adding.lock, TC_RANK_STACKS);
    return stack;
}

/* Hashes two frames. Pairs are hashed apart and summed, so that the multiplications overlap. */
TC_INLINE uint64_t mix(uint64_t a, uint64_t b, uint64_t salt)
{
    __uint128_t product = (__uint128_t)(a ^ salt) * (b ^ ~(salt * 5));
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

TC_INLINE uint64_t hash_of(const uintptr_t *frames, size_t depth)
{
    const uint64_t step = 0x9e3779b97f4a7c15;
    uint64_t salt = step;
    uint64_t hash = mix(frames[depth - 1], depth, salt);
    for (size_t i = 1; i < depth; i += 2)
        hash += mix(frames[i - 1], frames[i], salt += step);
    return hash;
}

uint64_t tc_stack_hash(const uintptr_t *frames, size_t depth)
{
    return depth ? hash_of(frames, depth) : 0;
}

tc_stack tc_stack_store(const uintptr_t *frames, size_t depth)
{
    if (!depth)
        return 0;
    uint64_t hash = hash_of(frames, depth);
    tc_stack stack = find(hash);
    return tc_likely(stack) ? stack : find_or_add(hash, frames, depth);
}

size_t tc_stack_read(tc_stack stack, const uintptr_t **frames)
{
    *frames = stack ? entry_of(stack)->frames : NULL;
    return stack ? entry_of(stack)->depth : 0;
}

void tc_stacks_lock_step(enum tc_lock_step step)
{
    tc_lock_step(&adding.lock, TC_RANK_STACKS, step);
}
