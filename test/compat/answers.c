/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Calls with right and wrong arguments, whose answers are printed, to compare with jemalloc's. */
#include "compat/foreign.h"

/* A value that is written must be harmless, so it is the one that was read. */
static const struct control {
    const char *name;
    size_t size;
} CONTROLS[] = {
    {"version", 8},
    {"epoch", 8},
    {"background_thread", 1},
    {"config.debug", 1},
    {"config.fill", 1},
    {"config.prof", 1},
    {"config.stats", 1},
    {"opt.background_thread", 1},
    {"opt.dirty_decay_ms", 8},
    {"opt.muzzy_decay_ms", 8},
    {"opt.narenas", 4},
    {"opt.stats_print", 1},
    {"opt.tcache", 1},
    {"thread.arena", 4},
    {"thread.idle", 0},
    {"thread.tcache.enabled", 1},
    {"thread.tcache.flush", 0},
    {"arena.0.initialized", 1},
    {"arena.0.decay", 0},
    {"arena.4096.purge", 0},
    {"arena.0.reset", 0},
    {"arena.0.destroy", 0},
    {"arena.4096.destroy", 0},
    {"arena.0.dirty_decay_ms", 8},
    {"arena.0.muzzy_decay_ms", 8},
    {"arenas.narenas", 4},
    {"arenas.dirty_decay_ms", 8},
    {"arenas.muzzy_decay_ms", 8},
    {"arenas.quantum", 8},
    {"arenas.page", 8},
    {"arenas.tcache_max", 8},
    {"arenas.nbins", 4},
    {"arenas.bin.3.size", 8},
    {"arenas.bin.3.nregs", 4},
    {"arenas.bin.3.slab_size", 8},
    {"stats.allocated", 8},
    {"stats.active", 8},
    {"stats.metadata", 8},
    {"stats.resident", 8},
    {"stats.mapped", 8},
    {"stats.retained", 8},
    {"stats.arenas.4096.nthreads", 4},
    {"stats.arenas.4096.pactive", 8},
    {"stats.arenas.4096.pdirty", 8},
    {"stats.arenas.4096.pmuzzy", 8},
    {"stats.arenas.4096.mapped", 8},
    {"stats.arenas.4096.resident", 8},
    {"stats.arenas.4096.retained", 8},
    {"stats.arenas.4096.small.allocated", 8},
    {"stats.arenas.4096.large.allocated", 8},
    {"stats.arenas.4096.bins.3.curregs", 8},
    {"stats.arenas.4096.bins.3.curslabs", 8},
    {"stats.arenas.0.pactive", 8},
    /* No controls. */
    {"", 8},
    {".", 8},
    {"stats", 8},
    {"stats.", 8},
    {"stats..active", 8},
    {"stats.activ", 8},
    {"stats.actives", 8},
    {"Version", 8},
    {"arena.0", 0},
    {"arena.purge", 0},
    {"arena.x.purge", 0},
    {"arena.-1.purge", 0},
    {"arena.4000.purge", 0},
    {"arena.18446744073709551616.purge", 0},
    {"arenas.bin.1000.size", 8},
    {"a.b.c.d.e.f.g.h.i.j", 8},
};

#define UNTOUCHED 0xee

static size_t pick_length(uint64_t *random, size_t right)
{
    return random_below(random, 3) ? right : 1 + random_below(random, 12);
}

static void ask(uint64_t *random, const struct control *control)
{
    unsigned char old[16];
    unsigned char new[16] = {0};
    size_t mib[8];
    size_t count = COUNT_OF(mib);
    bool reads = random_below(random, 2);
    bool writes = random_below(random, 2);
    size_t room = pick_length(random, control->size);
    size_t new_size = writes ? pick_length(random, control->size) : 0;
    bool by_mib = random_below(random, 2) && mallctlnametomib(control->name, mib, &count) == 0;

    if (control->size)
        mallctl(control->name, new, &(size_t){control->size}, NULL, 0);
    memset(old, UNTOUCHED, sizeof old);
    printf("%s: room %d, new %d: ", control->name, reads ? (int)room : -1,
           writes ? (int)new_size : -1);
    void *arguments[] = {reads ? old : NULL, reads ? &room : NULL, writes ? new : NULL};
    int error = by_mib
                    ? mallctlbymib(mib, count, arguments[0], arguments[1], arguments[2], new_size)
                    : mallctl(control->name, arguments[0], arguments[1], arguments[2], new_size);
    CHECK(is_filled(old + room, sizeof old - room, UNTOUCHED));
    /* With two wrong lengths, the manual does not say which is noticed. */
    printf("error %d, length %d\n", error, writes && new_size != control->size ? -1 : (int)room);
}

SCENARIO(answers)
{
    uint64_t random = parse_number(arguments[0]);

    for (size_t step = parse_number(arguments[1]); step > 0; step--)
        ask(&random, &CONTROLS[random_below(&random, COUNT_OF(CONTROLS))]);
}

#define SHOW(expression) printf("%s: %ld\n", #expression, (long)(expression))

static void show_creation(const char *name)
{
    uint64_t value = 7;
    size_t size = sizeof value;
    unsigned before = READ(unsigned, "arenas.narenas");

    SHOW(mallctl(name, &value, &size, NULL, 0));
    SHOW(value * 100 + size);
    SHOW(READ(unsigned, "arenas.narenas") - before);
}

static void show_impossible_requests(void)
{
    char *block = mallocx(100, ZERO);
    size_t usable = sallocx(block, 0);
    const size_t sizes[] = {SIZE_MAX, SIZE_MAX - 100, PTRDIFF_MAX};

    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        for (int flags = 0; flags <= ZERO + 12; flags += ZERO / 2 + 6) {
            SHOW(mallocx(sizes[i], flags) || nallocx(sizes[i], flags));
            SHOW(rallocx(block, sizes[i], flags) != NULL);
        }
        SHOW(xallocx(block, sizes[i], 0, ZERO) == usable);
    }
    SHOW(mallocx(1, 63) || nallocx(1, 63) || rallocx(block, 1, 63));
    SHOW(xallocx(block, 100, SIZE_MAX - 100, 0) >= usable);
    SHOW(is_filled(block, usable, 0));
    sdallocx(block, 100, 0);
}

static void show_mibs(void)
{
    size_t mib[8] = {0};
    size_t count = COUNT_OF(mib);
    size_t size;
    unsigned arena = READ(unsigned, "arenas.create");

    SHOW(mallctlnametomib("arenas.bin.2.size", mib, &count));
    SHOW(count * 100 + mib[2]);
    for (size_t bin = 0, last = 0; bin < READ(unsigned, "arenas.nbins"); bin++, last = size) {
        mib[2] = bin;
        CHECK(mallctlbymib(mib, count, &size, &(size_t){sizeof size}, NULL, 0) == 0);
        CHECK(size > last && nallocx(size, 0) == size);
    }
    SHOW(mallctlbymib(mib, count - 1, &size, &(size_t){sizeof size}, NULL, 0));
    mib[2] = 1000;
    SHOW(mallctlbymib(mib, count, &size, &(size_t){sizeof size}, NULL, 0));
    mib[0] = 1000;
    SHOW(mallctlbymib(mib, count, &size, &(size_t){sizeof size}, NULL, 0));
    SHOW(mallctlnametomib("arenas.bin", mib, &count));
    SHOW(count);
    count = 3;
    SHOW(mallctlnametomib("arena.0.destroy", mib, &count));
    mib[1] = arena;
    SHOW(mallctlbymib(mib, count, NULL, NULL, NULL, 0));
    SHOW(mallctlbymib(mib, count, NULL, NULL, NULL, 0));
    SHOW(act(indexed("arena.%u.reset", arena)));
    SHOW(READ(unsigned, "arenas.create") == arena);
}

static void show_partial_reads_and_epochs(void)
{
    size_t page = 0;
    size_t size = 2;
    uint64_t epoch = READ(uint64_t, "epoch");

    SHOW(mallctl("arenas.page", &page, &size, NULL, 0));
    SHOW(page * 100 + size);
    size_t before = fresh_figure("stats.allocated");
    void *block = mallocx(10 * MIB, TCACHE_NONE);
    SHOW(READ(size_t, "stats.allocated") - before);
    SHOW((fresh_figure("stats.allocated") - before) / MIB);
    dallocx(block, TCACHE_NONE);
    SHOW(READ(uint64_t, "epoch") - epoch);
}

SCENARIO(edges)
{
    show_creation("arenas.create");
    show_creation("tcache.create");
    show_impossible_requests();
    show_mibs();
    show_partial_reads_and_epochs();
    SHOW(act("tcache.flush"));
    SHOW(WRITE(unsigned, "thread.arena", 4000));
    SHOW(WRITE(ssize_t, "arenas.dirty_decay_ms", -2));
    SHOW(act(indexed("arena.%u.purge", READ(unsigned, "arenas.narenas"))));
    for (ssize_t ms = -1; ms < 10000; ms = ms * 70 + 70) {
        SHOW(WRITE(ssize_t, "arena.0.dirty_decay_ms", ms));
        SHOW(READ(ssize_t, "arena.0.dirty_decay_ms"));
    }
}
