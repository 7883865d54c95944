/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What mallctl's names do on libtcalloc, and that its figures are true. */
#include <unistd.h>

#include "compat/foreign.h"

#pragma weak tcalloc_set_option

#define LOAD (48 * MIB)

/* mapped, active and resident are bounds on what is allocated, and on what the kernel holds. */
SCENARIO(figures)
{
    size_t size = parse_number(arguments[0]);
    size_t before = fresh_figure("stats.allocated");
    size_t resident_before = resident_bytes();
    void *chain = chain_allocate(size, LOAD);
    size_t allocated = fresh_figure("stats.allocated");
    size_t active = READ(size_t, "stats.active");
    size_t sum = 0;

    for (void *block = chain; block; block = *(void **)block)
        sum += sallocx(block, 0);
    CHECK(allocated - before == sum);
    CHECK(allocated == READ(size_t, "stats.arenas.4096.small.allocated") +
                           READ(size_t, "stats.arenas.4096.large.allocated"));
    CHECK(active >= allocated && active == READ(size_t, "stats.arenas.4096.pactive") * page_size());
    CHECK_AT_MOST(active, allocated + allocated / 4);
    CHECK(READ(size_t, "stats.mapped") > active && READ(size_t, "stats.resident") > active);
    CHECK_AT_MOST(resident_bytes() - resident_before, READ(size_t, "stats.resident"));
    chain_free(chain);
    CHECK(fresh_figure("stats.allocated") == before);
    CHECK(act("arena.4096.purge") == 0);
    CHECK_AT_MOST(fresh_figure("stats.active"), 2 * MIB);
    CHECK(READ(size_t, "stats.arenas.4096.pdirty") == 0);
    CHECK_AT_MOST(resident_bytes(), resident_before + 4 * MIB);
}

SCENARIO(bins)
{
    size_t size = READ(size_t, "arenas.bin.20.size");
    size_t count = (size_t)5 * READ(uint32_t, "arenas.bin.20.nregs") / 2;
    size_t before = fresh_figure("stats.arenas.4096.bins.20.curregs");

    for (size_t i = 0; i < count; i++)
        CHECK(mallocx(size, 0) != NULL);
    CHECK(fresh_figure("stats.arenas.4096.bins.20.curregs") - before == count);
    CHECK(READ(size_t, "stats.arenas.4096.bins.20.curslabs") == 3);
}

static size_t of_arena(unsigned arena, const char *figure)
{
    char name[100];

    snprintf(name, sizeof name, "stats.arenas.%u.%s", arena, figure);
    return READ(size_t, name);
}

SCENARIO(by_arena)
{
    unsigned arena = READ(unsigned, "arenas.create");
    size_t size = READ(size_t, "arenas.bin.20.size");
    const char *const figures[] = {"small.allocated",  "large.allocated", "bins.20.curregs",
                                   "bins.20.curslabs", "pactive",         "pdirty",
                                   "resident"};
    size_t ordinary = fresh_figure("stats.arenas.0.small.allocated");

    for (size_t i = 0; i < 1000; i++)
        CHECK(mallocx(size, ARENA(arena)) != NULL);
    CHECK(mallocx(MIB, ARENA(arena)) != NULL);
    CHECK(fresh_figure("stats.arenas.0.small.allocated") == ordinary);
    CHECK(of_arena(arena, "small.allocated") == 1000 * size);
    CHECK(of_arena(arena, "large.allocated") == MIB && of_arena(arena, "bins.20.curregs") == 1000);
    CHECK(of_arena(arena, "pactive") * page_size() >= MIB + 1000 * size);
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        CHECK(of_arena(0, figures[i]) + of_arena(arena, figures[i]) ==
              of_arena(ALL_ARENAS, figures[i]));
    CHECK(act(indexed("arena.%u.reset", arena)) == 0);
    CHECK(of_arena(arena, "small.allocated") + of_arena(arena, "large.allocated") == 0);
}

/* Prints the KiB that are still dirty just after much was freed. */
SCENARIO(decay)
{
    if (arguments[0])
        CHECK(WRITE(ssize_t, "arenas.dirty_decay_ms", strtol(arguments[0], NULL, 10)) == 0);
    chain_free(chain_allocate(MIB, LOAD));
    CHECK(act("arena.0.decay") == 0);
    printf("%zu\n", fresh_figure("stats.arenas.4096.pdirty") * page_size() / KIB);
}

static size_t threads(void)
{
    return proc_number("/proc/self/status", "Threads", 10);
}

SCENARIO(background_thread)
{
    bool was_on = true;

    CHECK(mallctl("background_thread", &was_on, &(size_t){1}, &(bool){true}, 1) == 0);
    CHECK(!was_on && threads() == 2 && READ(bool, "background_thread"));
    CHECK(WRITE(bool, "background_thread", true) == 0 && threads() == 2);
    CHECK(WRITE(bool, "background_thread", false) == 0);
    /* A program may go straight on to a call that needs it to have one thread. */
    CHECK(threads() == 1);
}

/* threads_in_child [mallctl|option]: asks for the purge thread in that way, and forks. */
SCENARIO(threads_in_child)
{
    if (arguments[0] && strcmp(arguments[0], "mallctl") == 0)
        CHECK(WRITE(bool, "background_thread", true) == 0);
    else if (arguments[0])
        CHECK(tcalloc_set_option("purge_thread=1") == 0);
    CHECK(threads() == 2);
    pid_t child = fork_child();
    if (!child) {
        CHECK(READ(bool, "background_thread") == (threads() == 2));
        dprintf(STDOUT_FILENO, "%zu\n", threads());
        CHECK(WRITE(bool, "background_thread", true) == 0 && threads() == 2);
        _exit(0);
    }
    await_child(child);
    CHECK(READ(bool, "background_thread"));
}

SCENARIO(refusals)
{
    size_t size = 8;
    uint64_t value = 0;
    unsigned arena = READ(unsigned, "arenas.create");
    unsigned limit = READ(unsigned, "arenas.narenas");
    ssize_t decay = READ(ssize_t, "arenas.dirty_decay_ms");
    uint64_t epoch = READ(uint64_t, "epoch");
    void *block = mallocx(10, ARENA(arena));

    errno = 0;
    CHECK(mallctl("background_thread", &value, &size, &(bool){true}, 1) == EINVAL && size == 1);
    CHECK(WRITE(int, "background_thread", 1) == EINVAL && threads() == 1);
    CHECK(mallctl("epoch", &value, &size, &value, 8) == EINVAL && READ(uint64_t, "epoch") == epoch);
    CHECK(WRITE(int, indexed("arena.%u.destroy", arena), 0) == EPERM);
    CHECK(mallctl("arenas.create", &arena, &(size_t){4}, &block, sizeof block) == ENOENT);
    CHECK(WRITE(unsigned, "thread.arena", arena) == ENOENT);
    CHECK(WRITE(bool, "thread.tcache.enabled", false) == ENOENT);
    CHECK(WRITE(ssize_t, indexed("arena.%u.dirty_decay_ms", arena), 1) == ENOENT);
    CHECK(WRITE(ssize_t, "arenas.muzzy_decay_ms", 1) == ENOENT);
    CHECK(WRITE(unsigned, "tcache.destroy", 5) == EFAULT);
    CHECK(WRITE(void *, "arenas.lookup", &size) == EINVAL);
    CHECK(act("prof.dump") == ENOENT && act("arena.0.purge.") == ENOENT && act(NULL) == ENOENT);
    CHECK(errno == 0);
    CHECK(!mallocx(10, ARENA(arena + 1)) && !rallocx(block, 1000, ARENA(arena + 1)));
    CHECK(READ(unsigned, "arenas.narenas") == limit && arena_of(block) == arena);
    CHECK(READ(ssize_t, "arenas.dirty_decay_ms") == decay);
}

enum { CREATORS = 4, INDICES = 4095 };

static void *blocks[INDICES];

static void *create_until_refused(void *unused)
{
    unsigned arena;
    int error;

    while (!(error = mallctl("arenas.create", &arena, &(size_t){sizeof arena}, NULL, 0))) {
        CHECK(arena < INDICES && !blocks[arena]);
        blocks[arena] = arena % 64 == 62 ? mallocx(100, ARENA(arena)) : blocks;
    }
    CHECK(error == EAGAIN);
    return unused;
}

SCENARIO(many_arenas)
{
    unsigned first = READ(unsigned, "arenas.narenas");

    run_threads(CREATORS, create_until_refused);
    size_t before = fresh_figure("stats.allocated");
    CHECK(READ(unsigned, "arenas.narenas") == INDICES);
    for (unsigned arena = first; arena < INDICES; arena++) {
        if (blocks[arena] != blocks) {
            CHECK(arena_of(blocks[arena]) == arena);
            before -= sallocx(blocks[arena], 0);
        }
        CHECK(READ(bool, indexed("arena.%u.initialized", arena)));
        CHECK(act(indexed("arena.%u.destroy", arena)) == 0);
        CHECK(!READ(bool, indexed("arena.%u.initialized", arena)));
    }
    CHECK(fresh_figure("stats.allocated") == before);
}

/* automatic_arenas COUNT */
SCENARIO(automatic_arenas)
{
    size_t count = parse_number(arguments[0]);

    CHECK(READ(unsigned, "arenas.create") >= count);
    for (size_t arena = 0; arena < count; arena++)
        CHECK(arena_of(mallocx(10, ARENA(arena))) == 0);
}

/* Leaves a profile with 2 MiB in "named", which it has open, and one with the prefix "next". */
SCENARIO(profile)
{
    FILE *named = fopen("named", "w+");
    char line[100];

    CHECK(READ(bool, "opt.prof") && !READ(bool, "prof.active"));
    CHECK(READ(size_t, "prof.lg_sample") == 12);
    CHECK(mallocx(5 * MIB, 0) != NULL);
    CHECK(WRITE(bool, "prof.active", true) == 0 && READ(bool, "prof.active"));
    CHECK(mallocx(2 * MIB, 0) != NULL);
    CHECK(WRITE(bool, "prof.active", false) == 0);
    CHECK(mallocx(5 * MIB, 0) != NULL);
    CHECK(WRITE(char *, "prof.dump", "named") == 0);
    CHECK(fgets(line, sizeof line, named) && strcmp(line, "heap_v2/1\n") == 0);
    CHECK(fgets(line, sizeof line, named) && strstr(line, "  t*: 1: 2097152 ["));
    CHECK(WRITE(char *, "prof.dump", "missing/named") == EFAULT);
    CHECK(WRITE(char *, "prof.prefix", "next") == 0 && act("prof.dump") == 0);
}

/* Leaves a profile in "named" of 1,000 blocks that hold nothing, or one byte. */
SCENARIO(tiny_profile)
{
    size_t size = parse_number(arguments[0]);

    for (size_t i = 0; i < 1000; i++)
        CHECK(opaque(malloc(size)) != NULL);
    CHECK(WRITE(char *, "prof.dump", "named") == 0);
}

static void print_piece(void *stream, const char *text)
{
    free(malloc(100000));
    fputs(text, stream);
}

extern WEAK void (*malloc_message)(void *, const char *);

/* print callback|variable|default LETTERS */
SCENARIO(print)
{
    CHECK(mallocx(10 * MIB, 0) != NULL);
    if (strcmp(arguments[0], "variable") == 0)
        malloc_message = print_piece;
    malloc_stats_print(strcmp(arguments[0], "callback") ? NULL : print_piece, stdout, arguments[1]);
}

SCENARIO(first_byte)
{
    printf("%x\n", *(unsigned char *)opaque(malloc(100)));
}

/* What libraries do that use these functions only if they find them. */
SCENARIO(probes)
{
    /* folly takes it for jemalloc only if this counter exists, and follows malloc. */
    uint64_t *counter;
    CHECK(mallctl("thread.allocatedp", &counter, &(size_t){sizeof counter}, NULL, 0) == ENOENT);

    /* BoringSSL gives blocks from malloc to sdallocx, and folly asks malloc for nallocx's size. */
    for (const size_t *size = tier_sizes; *size; size++) {
        sdallocx(filled_block(*size, 1), *size, 0);
        size_t good = nallocx(*size, 0);
        sdallocx(filled_block(good, 1), good, 0);
    }

    /* The manual leaves a size of zero undefined, but programs pass it. */
    sdallocx(rallocx(mallocx(0, ZERO), 0, 0), 0, 0);

    /* RocksDB's own allocator gives up with a status if an arena's hooks cannot be read. */
    unsigned arena = READ(unsigned, "arenas.create");
    CHECK(mallctl(indexed("arena.%u.extent_hooks", arena), &counter, &(size_t){sizeof counter},
                  NULL, 0) == ENOENT);
    CHECK(act(indexed("arena.%u.destroy", arena)) == 0);

    /* MariaDB prints this without looking at the result. */
    CHECK(strstr(READ(char *, "version"), tcalloc_version()) != NULL);
}

/* wrong_size SIZE CLAIMED */
SCENARIO(wrong_size)
{
    sdallocx(mallocx(parse_number(arguments[0]), 0), parse_number(arguments[1]), 0);
}

SCENARIO(stale)
{
    unsigned arena = READ(unsigned, "arenas.create");
    void *block = mallocx(100, ARENA(arena));

    CHECK(act(indexed("arena.%u.destroy", arena)) == 0);
    dallocx(block, 0);
}

/* A block with free pages behind it grows where it is, and gives them back. */
/* Such blocks are staggered, so whole pages more or less never give the size that nallocx does. */
SCENARIO(resizes_large_blocks_of_malloc)
{
    const size_t sizes[] = {64 * KIB, 100 * KIB, 200 * KIB, 300 * KIB, 400 * KIB + 1, 900 * KIB};

    for (size_t pair = 0; pair < COUNT_OF(sizes) * COUNT_OF(sizes); pair++) {
        size_t from = sizes[pair / COUNT_OF(sizes)], to = sizes[pair % COUNT_OF(sizes)];
        /* It leaves dirty pages behind it. */
        char *block = realloc(filled_block(2 * MIB, 1), from);
        size_t before = sallocx(block, 0);
        block = rallocx(block, to, ZERO);
        size_t after = sallocx(block, 0);

        CHECK_AT_MOST(nallocx(to, 0), after);
        CHECK(is_filled(block, from < to ? from : to, 1));
        CHECK(after <= before || is_filled(block + before, after - before, 0));
        sdallocx(block, to, 0);
    }
}

static bool switched_enough;

static void *switch_modes(void *unused)
{
    for (int i = 0; i < 20000; i++)
        CHECK(tcalloc_set_option(i % 2 ? "debug=0" : "debug=1") == 0);
    __atomic_store_n(&switched_enough, true, __ATOMIC_RELAXED);
    return unused;
}

/* A request may be sized in one mode, and get its block in the other. */
SCENARIO(resizes_while_modes_change)
{
    pthread_t thread = start_thread(switch_modes, NULL);

    while (!__atomic_load_n(&switched_enough, __ATOMIC_RELAXED)) {
        char *block = mallocx(130, ZERO);
        size_t before = sallocx(block, 0);
        CHECK(is_filled(block, before, 0));
        block = rallocx(memset(block, 1, before), 260, ZERO | 5);
        CHECK(is_filled(block + before, sallocx(block, 0) - before, 0));
        block = rallocx(memset(block, 1, sallocx(block, 0)), 130, 6);
        CHECK(is_filled(block, 130, 1));
        sdallocx(block, 130, 6);
    }
    join_thread(thread);
}

SCENARIO(in_place)
{
    char *block = memset(mallocx(8 * MIB, 0), 1, 8 * MIB);

    CHECK(xallocx(block, MIB, 0, 0) == MIB);
    CHECK(xallocx(block, 2 * MIB, MIB, ZERO) == 3 * MIB);
    CHECK(is_filled(block, MIB, 1) && is_filled(block + MIB, 2 * MIB, 0));
    sdallocx(block, 2 * MIB, 0);
}
