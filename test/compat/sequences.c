/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Seeded sequences of jemalloc's allocation calls, in several threads. Each step checks what the
 * manual promises. No choice depends on an answer, so every allocator gets the same calls.
 */
#include "compat/foreign.h"

enum { SLOTS = 200, OWN_ARENAS = 3, THREADS = 3 };

struct slot {
    char *p;
    size_t size, usable; /* the least and the most that sdallocx may be given */
    int alignment;       /* as flags */
    unsigned arena;      /* 0, or one of the created ones */
    uint64_t tag;
};

struct run {
    uint64_t random;
    unsigned arenas[OWN_ARENAS];
    unsigned cache;
    struct slot slots[SLOTS];
};

static uint64_t seed;
static size_t steps;
static unsigned automatic_arenas, shared_arena;
static uint64_t digests[THREADS];

static bool one_in(struct run *run, size_t cases)
{
    return random_below(&run->random, cases) == 0;
}

static size_t pick_size(struct run *run)
{
    if (one_in(run, 1500))
        return random_size(&run->random, 22, 26);
    return random_size(&run->random, 0, one_in(run, 8) ? 20 : 12);
}

/* jemalloc wants the blocks of an arena that will be reset kept out of its caches. */
static int flags_for(struct run *run, const struct slot *slot)
{
    const int caches[] = {0, 0, TCACHE_NONE, TCACHE(run->cache)};
    int cache = caches[random_below(&run->random, COUNT_OF(caches))];
    int automatic = ARENA(random_below(&run->random, automatic_arenas));

    if (one_in(run, 4) && !slot->arena)
        return slot->alignment | cache | automatic;
    return slot->alignment | (slot->arena ? ARENA(slot->arena) | TCACHE_NONE : cache);
}

/* The end is marked as well, since a program may use all that sallocx gives. */
static void fill(struct run *run, struct slot *slot)
{
    slot->usable = sallocx(slot->p, 0);
    CHECK(slot->usable >= slot->size && slot->usable == malloc_usable_size(slot->p));
    CHECK(is_aligned(slot->p, (size_t)1 << slot->alignment));
    CHECK(!slot->arena || arena_of(slot->p) == slot->arena);
    slot->tag = random_next(&run->random);
    stamp(slot->p, slot->usable, slot->tag);
}

static void allocate(struct run *run, struct slot *slot)
{
    size_t where = random_below(&run->random, (size_t)3 * OWN_ARENAS);

    slot->size = pick_size(run);
    slot->alignment = one_in(run, 3) ? (int)random_below(&run->random, 18) : 0;
    slot->arena = where < OWN_ARENAS ? run->arenas[where] : where == OWN_ARENAS ? shared_arena : 0;
    int flags = flags_for(run, slot) | (one_in(run, 3) ? ZERO : 0);
    bool by_malloc = !flags && one_in(run, 2);
    size_t promised = nallocx(slot->size, flags);

    slot->p = by_malloc ? malloc(slot->size) : mallocx(slot->size, flags);
    CHECK(slot->p != NULL);
    size_t usable = sallocx(slot->p, flags);
    /* malloc's block may be a larger one from the cache. */
    CHECK(by_malloc ? usable >= promised : usable == promised);
    CHECK(!(flags & ZERO) || is_filled(slot->p, usable, 0));
    fill(run, slot);
}

static void check_resized(const struct slot *slot, size_t kept, int flags)
{
    size_t usable = sallocx(slot->p, 0);

    CHECK(has_stamp(slot->p, slot->usable, kept, slot->tag));
    if (flags & ZERO && usable > slot->usable)
        CHECK(is_filled(slot->p + slot->usable, usable - slot->usable, 0));
}

static size_t pick_new_size(struct run *run, size_t size)
{
    size_t near = size / 2 + 1 + random_below(&run->random, size);

    return one_in(run, 3) ? pick_size(run) : near;
}

static void reallocate(struct run *run, struct slot *slot, size_t size)
{
    if (one_in(run, 5))
        slot->alignment = (int)random_below(&run->random, 14);
    int flags = flags_for(run, slot) | (one_in(run, 2) ? ZERO : 0);

    slot->p = rallocx(slot->p, size, flags);
    CHECK(slot->p && sallocx(slot->p, 0) >= nallocx(size, flags));
    slot->size = size;
    check_resized(slot, size, flags);
    fill(run, slot);
}

static void resize_in_place(struct run *run, struct slot *slot, size_t size)
{
    size_t extra = one_in(run, 2) ? 0 : pick_size(run);
    int flags = slot->alignment | (one_in(run, 2) ? ZERO : 0);
    size_t answer = xallocx(slot->p, size, extra, flags);
    size_t usable = sallocx(slot->p, 0);

    /* jemalloc 5.3 can give the old size for a block that has grown, but without the extra. */
    CHECK(answer == usable || (!tcalloc_version && extra && answer == slot->usable));
    CHECK(usable >= (size < slot->usable ? size : slot->usable));
    check_resized(slot, usable, flags);
    if (usable != slot->usable)
        slot->size = usable;
    fill(run, slot);
}

static void release(struct run *run, struct slot *slot)
{
    int flags = flags_for(run, slot);
    size_t between = slot->size + random_next(&run->random) % (slot->usable - slot->size + 1);
    const size_t sizes[] = {slot->size, between, slot->usable};
    size_t way = random_below(&run->random, COUNT_OF(sizes) + 2);

    CHECK(has_stamp(slot->p, slot->usable, slot->usable, slot->tag));
    if (way < COUNT_OF(sizes))
        sdallocx(slot->p, sizes[way], flags);
    else if (way == COUNT_OF(sizes) || slot->arena)
        dallocx(slot->p, flags);
    else
        free(slot->p);
    slot->p = NULL;
}

static void discard_arena(struct run *run)
{
    unsigned *arena = &run->arenas[random_below(&run->random, OWN_ARENAS)];
    bool destroy = one_in(run, 2);

    for (struct slot *slot = run->slots; slot < run->slots + SLOTS; slot++) {
        if (slot->arena == *arena)
            slot->p = NULL;
    }
    CHECK(act(indexed(destroy ? "arena.%u.destroy" : "arena.%u.reset", *arena)) == 0);
    if (destroy)
        *arena = READ(unsigned, "arenas.create");
}

static void maintain(struct run *run)
{
    const char *const names[] = {"thread.tcache.flush", "thread.idle", "arena.0.decay",
                                 "arena.4096.purge"};

    CHECK(act(names[random_below(&run->random, COUNT_OF(names))]) == 0);
    CHECK(WRITE(unsigned, "tcache.flush", run->cache) == 0);
}

static void *run_sequence(void *thread)
{
    struct run *run = calloc(1, sizeof *run);
    size_t sizes[SLOTS] = {0}; /* as asked for, whatever xallocx made of them */

    run->random = seed * THREADS + (uintptr_t)thread;
    run->cache = READ(unsigned, "tcache.create");
    for (size_t i = 0; i < OWN_ARENAS; i++)
        run->arenas[i] = READ(unsigned, "arenas.create");
    for (size_t step = 0; step < steps; step++) {
        size_t i = random_below(&run->random, SLOTS);
        struct slot *slot = &run->slots[i];
        if (one_in(run, 300)) {
            (one_in(run, 2) ? discard_arena : maintain)(run);
        } else if (!slot->p) {
            allocate(run, slot);
            sizes[i] = slot->size;
        } else if (one_in(run, 2)) {
            sizes[i] = pick_new_size(run, sizes[i]);
            (one_in(run, 2) ? reallocate : resize_in_place)(run, slot, sizes[i]);
        } else {
            release(run, slot);
        }
    }
    for (struct slot *slot = run->slots; slot < run->slots + SLOTS; slot++) {
        if (slot->p)
            release(run, slot);
    }
    CHECK(WRITE(unsigned, "tcache.destroy", run->cache) == 0);
    digests[(uintptr_t)thread] = run->random;
    free(run);
    return NULL;
}

/* sequences SEED STEPS: prints where each thread's random numbers ended. */
SCENARIO(sequences)
{
    /* Once a guarded block has been made, a first question would get only the size asked. */
    CHECK(nallocx(1, 0) > 0);
    seed = parse_number(arguments[0]);
    steps = parse_number(arguments[1]);
    automatic_arenas = READ(unsigned, "opt.narenas");
    shared_arena = READ(unsigned, "arenas.create");
    /* jemalloc 5.3 now and then crashes if these run at once, so there they take turns. */
    if (tcalloc_version)
        run_threads(THREADS, run_sequence);
    for (uintptr_t i = 0; !tcalloc_version && i < THREADS; i++)
        run_in_thread(run_sequence, (void *)i);
    for (size_t i = 0; i < THREADS; i++)
        printf("%llx\n", (unsigned long long)digests[i]);
    if (tcalloc_check_heap)
        tcalloc_check_heap();
}
