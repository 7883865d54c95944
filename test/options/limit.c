/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* limit=64m and its handler. */
#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support/scenario.h"

#define LIMIT (64 * MIB)

static const size_t sizes[] = {64, 4000, 100 * KIB, 3 * MIB};

/* glibc declares malloc a leaf, so the compiler takes it that no call of it reaches these. */
static void *volatile reserve;
static volatile size_t handler_calls;
static volatile size_t handler_size;

/* What one size frees must serve the next, so caches and free spans have to be given up. */
SCENARIO(limit_holds_in_every_tier)
{
    size_t before = resident_bytes();

    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        void *chain = NULL;
        size_t gained = chain_exhaust(&chain, sizes[i], 2 * LIMIT);

        CHECK_AT_MOST(LIMIT * 3 / 4, gained);
        CHECK_AT_MOST(gained, LIMIT);
        CHECK_AT_MOST(resident_bytes(), before + LIMIT + 4 * MIB);
        tcalloc_check_heap();
        chain_free(chain);
        free(filled_block(48 * MIB, 1));
    }
}

SCENARIO(limit_holds_for_every_call)
{
    void *block;

    errno = 0;
    CHECK(calloc(2, LIMIT) == NULL && errno == ENOMEM);
    CHECK(memalign(4096, 2 * LIMIT) == NULL);
    CHECK(posix_memalign(&block, 64, 2 * LIMIT) == ENOMEM);
    for (size_t size = 100; size < LIMIT; size *= 25) {
        block = filled_block(size, 7);
        errno = 0;
        CHECK(realloc(opaque(block), LIMIT + MIB) == NULL && errno == ENOMEM);
        CHECK(is_filled(block, size, 7));
        free(block);
    }
}

static void *exhaust_and_free(void *index)
{
    for (int round = 0; round < 4; round++) {
        void *chain = NULL;

        CHECK_AT_MOST(chain_exhaust(&chain, sizes[(size_t)index], 2 * LIMIT), LIMIT);
        chain_free(chain);
    }
    return NULL;
}

SCENARIO(limit_is_not_used_up_by_races)
{
    run_threads(COUNT_OF(sizes), exhaust_and_free);
    tcalloc_check_heap();
    free(filled_block(56 * MIB, 1));
}

/* It allocates and walks the heap, which would hang if a lock were held. */
static int release_reserve(size_t size)
{
    handler_calls++;
    handler_size = size;
    tcalloc_check_heap();
    if (!reserve)
        return 0;
    free(reserve);
    reserve = NULL;
    free(filled_block(100 * KIB, 1));
    errno = EIO;
    return 1;
}

SCENARIO(handler_makes_room)
{
    CHECK(tcalloc_set_limit_handler(release_reserve) == NULL);
    reserve = filled_block(40 * MIB, 1);
    CHECK(handler_calls == 0);

    errno = 0;
    CHECK(malloc(41 * MIB) != NULL && errno == 0);
    CHECK(handler_calls == 1 && handler_size == 41 * MIB);

    errno = 0;
    CHECK(malloc(30 * MIB) == NULL && errno == ENOMEM);
    CHECK(handler_calls == 2 && handler_size == 30 * MIB);

    CHECK(tcalloc_set_limit_handler(NULL) == release_reserve);
    CHECK(malloc(30 * MIB) == NULL && handler_calls == 2);
}

SCENARIO(handler_serves_every_tier)
{
    tcalloc_set_limit_handler(release_reserve);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        void *chain = NULL;

        handler_calls = 0;
        reserve = filled_block(40 * MIB, 1);
        CHECK(handler_calls == 0);
        CHECK_AT_MOST(LIMIT * 3 / 4, chain_exhaust(&chain, sizes[i], 2 * LIMIT));
        CHECK(handler_calls == 2);
        chain_free(chain);
    }
}

SCENARIO(handler_is_only_for_the_limit)
{
    tcalloc_set_limit_handler(release_reserve);
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){0, 0}) == 0);
    CHECK(malloc(40 * MIB) == NULL && handler_calls == 0);
}

static int ask_for_too_much(size_t size)
{
    CHECK_AT_MOST(++handler_calls, 100);
    CHECK(malloc(size) == NULL);
    return 0;
}

SCENARIO(handler_hits_the_limit_itself)
{
    filled_block(40 * MIB, 1);
    tcalloc_set_limit_handler(ask_for_too_much);
    CHECK(malloc(40 * MIB) == NULL && handler_calls > 0);
}

/* Twice, a page in sixteen is freed: first from full slabs, and then from purged ones. */
SCENARIO(limit_finds_single_free_pages)
{
    static void *blocks[LIMIT / KIB];
    size_t count = 0;

    if (page_size() > 4 * KIB)
        skip_test("a slab has too few pages here");
    while (count < COUNT_OF(blocks) && (blocks[count] = malloc(KIB)))
        count++;
    for (size_t page = 0; page < 2; page++) {
        for (size_t i = 0; i < count; i++)
            if ((uintptr_t)blocks[i] / page_size() % 16 == page)
                free(blocks[i]);
        filled_block(LIMIT / 16 - MIB / 2, 1);
    }
    tcalloc_check_heap();
}

/* Argument: whether to trim. The survivors keep every slab, but only a page of each. */
SCENARIO(limit_leaves_out_pages_purged_inside_slabs)
{
    static void *blocks[56000];
    size_t before = resident_bytes();
    void *chain = NULL;

    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = filled_block(KIB, 1);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        if (i % 64)
            free(blocks[i]);
    if (page_size() > 16 * KIB)
        skip_test("a slab is one page here");
    if (parse_number(arguments[0]))
        malloc_trim(0);
    filled_block(32 * MIB, 1);

    /* The purged pages count again as they are used. */
    CHECK_AT_MOST(chain_exhaust(&chain, KIB, LIMIT), LIMIT - 32 * MIB);
    CHECK_AT_MOST(resident_bytes(), before + LIMIT + 4 * MIB);
    tcalloc_check_heap();
}

static pthread_barrier_t filled;

/* Four blocks of each class from 64 to 256 KiB. */
static void *fill_bins_and_sleep(void *unused)
{
    void *blocks[68];

    for (int round = 0; round < 12; round++) {
        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            CHECK((blocks[i] = malloc(i < 32 ? (64 + i / 4 * 8) * KIB : i / 4 * 16 * KIB)) != NULL);
        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            free(blocks[i]);
    }
    pthread_barrier_wait(&filled);
    pause();
    return unused;
}

/* No thread makes a call during the sleep, so the request is the first to find a sleeper. */
SCENARIO(a_sleepers_cache_leaves_room_under_the_limit)
{
    pthread_barrier_init(&filled, NULL, 2);
    start_thread(fill_bins_and_sleep, NULL);
    pthread_barrier_wait(&filled);
    usleep(100 * 1000);
    CHECK(malloc(LIMIT - MIB) != NULL);
}
