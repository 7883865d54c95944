/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The stack store: a hash table whose chains only ever gain a new head. */
#include "trace/stacks.h"

#include "base/bits.h"
#include "base/shown.h"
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
    uint16_t depth, plugin_count;
    uintptr_t frames[]; /* and after them, the plugins that they are in */
};

struct store {
    tc_stack buckets[BUCKETS];
    uintptr_t *chunks[MOST_WORDS / CHUNK_WORDS];
};

static struct store *store;
TC_SHOW(store);
static struct {
    struct tc_lock lock;
    size_t words;
} adding TC_LINE_ALIGNED;

static struct entry *entry_of(tc_stack stack)
{
    return (struct entry *)(store->chunks[stack / CHUNK_WORDS] + stack % CHUNK_WORDS);
}

static const struct tc_plugin **plugins_of(struct entry *entry)
{
    return (const struct tc_plugin **)(entry->frames + entry->depth);
}

static TC_SLOW bool plugins_are_loaded(struct entry *entry)
{
    for (size_t i = 0; i < entry->plugin_count; i++) {
        if (!tc_plugin_is_loaded(plugins_of(entry)[i]))
            return false;
    }
    return true;
}

/* The same addresses in another plugin are another stack. */
TC_INLINE bool is_same(struct entry *entry, uint64_t hash)
{
    return entry->hash == hash && (tc_likely(!entry->plugin_count) || plugins_are_loaded(entry));
}

TC_INLINE tc_stack find(uint64_t hash)
{
    if (tc_unlikely(!tc_load_acquire(&store)))
        return 0;
    tc_stack stack = tc_load_acquire(&store->buckets[hash % BUCKETS]);
    while (stack && !is_same(entry_of(stack), hash))
        stack = entry_of(stack)->next;
    return stack;
}

static const struct tc_plugin *plugin_among(const struct tc_plugin **plugins, size_t count,
                                            uintptr_t return_address)
{
    for (size_t i = 0; i < count; i++) {
        if (plugins[i]->start < return_address && return_address <= plugins[i]->end)
            return plugins[i];
    }
    return NULL;
}

static void add_plugins(struct entry *entry)
{
    const struct tc_plugin **plugins = plugins_of(entry);
    for (size_t i = 0; i < entry->depth; i++) {
        if (plugin_among(plugins, entry->plugin_count, entry->frames[i]))
            continue;
        const struct tc_plugin *plugin = tc_plugin_at(entry->frames[i] - 1);
        if (plugin)
            plugins[entry->plugin_count++] = plugin;
    }
}

static tc_stack add(uint64_t hash, const uintptr_t *frames, size_t depth)
{
    size_t words = sizeof(struct entry) / sizeof *frames + depth;
    size_t place = tc_max(adding.words, 1);
    if (place % CHUNK_WORDS + words + depth > CHUNK_WORDS) /* each frame may add a plugin */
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

    tc_stack *bucket = &store->buckets[hash % BUCKETS];
    struct entry *entry = entry_of((tc_stack)place);
    *entry = (struct entry){hash, *bucket, .depth = (uint16_t)depth};
    memcpy(entry->frames, frames, depth * sizeof *frames);
    add_plugins(entry);
    adding.words = place + words + entry->plugin_count;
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

const struct tc_plugin *tc_stack_plugin(tc_stack stack, uintptr_t return_address)
{
    struct entry *entry = entry_of(stack);
    return plugin_among(plugins_of(entry), entry->plugin_count, return_address);
}

void tc_stacks_lock_step(enum tc_lock_step step)
{
    tc_lock_step(&adding.lock, TC_RANK_STACKS, step);
}
