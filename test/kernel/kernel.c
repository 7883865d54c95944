/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The emulated machines. Calls go through the C library, so that a sanitizer sees them. */
#include "kernel/kernel.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "meta/tables.h"
#include "support/blocks.h"
#include "support/random.h"
#include "sys/memory.h"

#define GIB (1024 * MIB)
#define SLAB_MAP_REACH (TC_FIRST_SLAB_MAP_ENTRIES * TC_SLAB_UNIT)

/* Gives the address to try for the n-th mapping. */
typedef uintptr_t placement(uint64_t n);

static uintptr_t below_39_bits(uint64_t n)
{
    return 256 * GIB + random_below(&n, 240 * GIB);
}

/* Every other mapping starts just under the end of a leaf of the page map. */
static uintptr_t anywhere(uint64_t n)
{
    size_t reach = n % 2 ? GIB : 4 * MIB;

    return (8 + random_below(&n, 1 << 16)) * GIB - random_below(&n, reach);
}

/* These also share the entries that NULL maps to. */
static uintptr_t on_the_same_first_entries(uint64_t n)
{
    return (1 + n % 4096) * SLAB_MAP_REACH;
}

/* In the map that replaces the first, too. */
static uintptr_t on_the_same_entries(uint64_t n)
{
    return 16 * on_the_same_first_entries(n);
}

static const struct machine {
    const char *name;
    size_t page_size; /* 0 for the real one */
    placement *place; /* NULL leaves it to the real kernel */
    size_t largest;   /* 0 for no limit */
    bool always_moves;
    bool always_huge;
    bool starts_exhausted;
    bool unreliable; /* one call in four fails, but for mmap */
    bool old;        /* Linux 4.4: no advice above MADV_DODUMP, and no MAP_FIXED_NOREPLACE */
} machines[] = {
    {.name = "plain"},
    {"moving", .always_moves = true},
    {"exhausted", .starts_exhausted = true},
    {"unreliable", .unreliable = true},
    {"old", .old = true},
    {"pages-16k", .page_size = 16 * KIB},
    {"pages-64k", .page_size = 64 * KIB},
    {"39-bits", .place = below_39_bits, .largest = 16 * GIB},
    {"scattered", .place = anywhere, .always_moves = true},
    {"colliding", .place = on_the_same_entries},
    {"colliding-at-first", .place = on_the_same_first_entries},
    {"always-huge", .always_huge = true},
};

static const struct machine *machine;
static size_t calls, calls_by_kind[CALL_KINDS], refusals, placements;
static size_t first_refused, refused_count;
static advice_watcher *watch_advice;
static enum aftermath aftermath = TARGET_IS_UNMAPPED;
static char *stranger;
static size_t stranger_size;

/* Relaxed, so that the count does not order the threads and hide their races. */
#define NEXT(counter) __atomic_fetch_add(&(counter), 1, __ATOMIC_RELAXED)

void kernel_refuse(size_t n, size_t count)
{
    first_refused = calls + n;
    refused_count = count;
}

size_t kernel_refusals(void)
{
    return refusals;
}

void kernel_set_aftermath(enum aftermath chosen)
{
    aftermath = chosen;
}

void kernel_check_stranger(void)
{
    CHECK(!stranger || is_filled(stranger, stranger_size, 's'));
}

size_t kernel_calls(enum kernel_call kind)
{
    return calls_by_kind[kind];
}

void kernel_watch_advice(advice_watcher *watcher)
{
    watch_advice = watcher;
}

static char *map_at(uintptr_t address, size_t size)
{
    return mmap((void *)address, size, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED_NOREPLACE : 0), -1, 0);
}

static char *map_aligned(size_t size)
{
    size_t extra = machine->page_size;
    char *mapping = map_at(0, size + extra);

    if (mapping == MAP_FAILED || !extra)
        return mapping;
    char *start = tc_align_down(mapping + extra, extra);
    munmap(mapping, (size_t)(start - mapping));
    if (start < mapping + extra)
        munmap(start + size, (size_t)(mapping + extra - start));
    return start;
}

static char *map(size_t size)
{
    char *start = MAP_FAILED;

    errno = ENOMEM;
    if (machine->largest && size > machine->largest)
        return MAP_FAILED;
    if (!machine->place)
        start = map_aligned(size);
    for (int tries = 0; machine->place && start == MAP_FAILED && tries < 100; tries++)
        start = map_at(machine->place(NEXT(placements)) & -tc_page_size, size);
    if (start != MAP_FAILED && machine->always_huge)
        madvise(start, size, MADV_HUGEPAGE);
    return start;
}

static char *remap(char *start, size_t size, size_t new_size)
{
    CHECK(new_size % tc_page_size == 0);
    if (new_size <= size || !machine->always_moves) {
        char *same = mremap(start, size, new_size, 0);
        if (same != MAP_FAILED || errno != ENOMEM)
            return same;
    }
    char *target = map(new_size);
    if (target == MAP_FAILED)
        return MAP_FAILED;
    /* A fixed move that fails may have unmapped its target, so that is left as it is. */
    return mremap(start, size, new_size, MREMAP_MAYMOVE | MREMAP_FIXED, target);
}

static void give_to_stranger(char *start, size_t size)
{
    CHECK(map_at((uintptr_t)start, size) == start);
    stranger = memset(start, 's', size);
    stranger_size = size;
}

static void refuse_move(char *start, size_t size, char *target)
{
    if (aftermath == HALF_MOVES_AND_ITS_HOLE_GOES_TO_A_STRANGER) {
        CHECK(mremap(start, size / 2, size / 2, MREMAP_MAYMOVE | MREMAP_FIXED, target) == target);
        give_to_stranger(start, size / 2);
    } else if (aftermath != TARGET_STAYS) {
        munmap(target, size);
    }
    if (aftermath == TARGET_GOES_TO_A_STRANGER)
        give_to_stranger(target, size);
}

static long perform(enum kernel_call kind, char *start, size_t size, long argument, char *target)
{
    switch (kind) {
    case CALL_MAP:
        if (start && machine->old)
            return (long)mmap(start, size, (int)argument, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        return (long)(start ? map_at((uintptr_t)start, size) : map(size));
    case CALL_UNMAP:
        return munmap(start, size);
    case CALL_REMAP:
        return (long)remap(start, size, (size_t)argument);
    case CALL_MOVE:
        return (long)mremap(start, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, target);
    default:
        if (watch_advice)
            watch_advice(start, size, (int)argument);
        return madvise(start, size, machine->old && argument > MADV_DODUMP ? -1 : (int)argument);
    }
}

static long hook(long number, long start, long size, long argument, long flags, long target)
{
    static const long numbers[] = {SYS_mmap, SYS_munmap, SYS_mremap, SYS_madvise};
    enum kernel_call kind = CALL_MAP;

    while (kind < CALL_MOVE && numbers[kind] != number)
        kind++;
    CHECK(kind < CALL_MOVE);
    if (kind == CALL_REMAP && flags & MREMAP_FIXED)
        kind = CALL_MOVE;
    CHECK((size_t)start % tc_page_size == 0 && (size_t)size % tc_page_size == 0);
    NEXT(calls_by_kind[kind]);
    size_t call = NEXT(calls);
    bool unlucky = machine->unreliable && kind != CALL_MAP && tc_scramble(call) % 4 == 0;
    int saved_errno = errno;
    long result = kind == CALL_ADVISE ? -EAGAIN : -ENOMEM;
    if (unlucky || (call >= first_refused && call - first_refused < refused_count)) {
        NEXT(refusals);
        if (kind == CALL_MOVE)
            refuse_move((char *)start, (size_t)size, (char *)target);
    } else if ((result = perform(kind, (char *)start, (size_t)size, argument, (char *)target)) ==
               -1) {
        result = -errno;
    }
    errno = saved_errno;
    return result;
}

static void install(int argc, char **argv, char **environment)
{
    static const char variable[] = "MACHINE=";

    (void)argc;
    (void)argv;
    for (; *environment; environment++) {
        for (size_t i = 0; i < COUNT_OF(machines); i++)
            if (strncmp(*environment, variable, strlen(variable)) == 0 &&
                strcmp(*environment + strlen(variable), machines[i].name) == 0)
                machine = &machines[i];
    }
    CHECK(machine != NULL);
    tc_page_size = machine->page_size;
    tc_memory_hook = hook;
    if (machine->starts_exhausted)
        kernel_refuse(0, SIZE_MAX);
    if (machine->always_huge)
        madvise(tc_align_up((char *)&tc_tables, TC_MAX_PAGE_SIZE),
                sizeof tc_tables - 2 * TC_MAX_PAGE_SIZE, MADV_HUGEPAGE);
}

/* The allocator starts in a constructor, and only this comes before those. */
__attribute__((used, section(".preinit_array"))) static __typeof__(install) *installer = install;
