/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Programs that leak, and programs that only seem to. */
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "debug/catch.h"

#define FRAME __attribute__((noinline)) static

FRAME void lose_plain(size_t size)
{
    opaque(malloc(size));
}

FRAME void lose_cycle(void)
{
    void **first = malloc(64);
    void **second = aligned_alloc(64, 64);

    *first = second;
    *second = first;
    opaque(first);
}

FRAME void *lose_many(void *unused)
{
    for (size_t i = 0; i < 50; i++)
        lose_plain(i % 10 ? 24 * i : 30000 * i);
    for (size_t i = 0; i < 25; i++)
        lose_cycle();
    return unused;
}

/* Prints how many of its 500 leaks were found. */
SCENARIO(planted)
{
    catch_reports();
    lose_many(NULL);
    run_threads(4, lose_many);
    printf("%zu\n", tcalloc_check_leaks());
}

FRAME void lose_large(void)
{
    void **block = malloc(5000);

    *block = opaque(filled_block(7, 0));
    opaque(block);
}

SCENARIO(two_places)
{
    printf("output\n");
    for (size_t i = 0; i < opaque_size(3); i++)
        lose_plain(100);
    lose_large();
}

FRAME void lose_on_purpose(void)
{
    void **block = malloc(40);

    *block = malloc(40);
    CHECK(tcalloc_expect_leak(block + 1) && !tcalloc_expect_leak(&block));
}

SCENARIO(expected)
{
    lose_on_purpose();
}

static sem_t ready;
static __thread void *volatile in_thread_storage;
static void *volatile in_global[3];

/* Its block is only in a register or on its stack, and it blocks every signal that it can. */
static void *hold_and_sleep(void *unused)
{
    sigset_t all;
    void *block = malloc(10);

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    in_thread_storage = malloc(20);
    sem_post(&ready);
    while (opaque(block))
        pause();
    return unused;
}

/* Keeps moving the only pointers to its blocks between the heap and its registers. */
static void *juggle(void *unused)
{
    void *volatile *box = calloc(1, 8);
    void *held = malloc(30);

    sem_post(&ready);
    for (size_t step = 0; opaque(held); step++) {
        void *taken = *box;
        *box = held;
        held = step % 4 && taken ? taken : realloc(taken, 1 + step % 20000);
    }
    return unused;
}

static void hold_in_odd_places(void)
{
    size_t page = page_size();
    void **mapping = mmap(NULL, 1024 * MIB, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    char *fenced = aligned_alloc(page, 2 * page);

    CHECK(mapping != MAP_FAILED);
    mapping[MIB] = malloc(50);
    in_global[0] = (char *)opaque(malloc(60)) + 59;
    in_global[1] = malloc(0);
    in_global[2] = fenced;
    *(void **)(fenced + page) = malloc(70);
    CHECK(mprotect(fenced, page, PROT_NONE) == 0);
    in_thread_storage = malloc(80);
}

SCENARIO(correct_with_threads)
{
    hold_in_odd_places();
    run_in_thread(opaque, NULL);
    sem_init(&ready, 0, 0);
    for (int i = 0; i < 4; i++) {
        start_thread(i % 2 ? juggle : hold_and_sleep, NULL);
        sem_wait(&ready);
    }
    for (int i = 0; i < 20; i++)
        CHECK(tcalloc_check_leaks() == 0);
}

static void *outlive_main(void *main_thread)
{
    join_thread(*(pthread_t *)main_thread);
    CHECK(tcalloc_check_leaks() == 0);
    exit(0);
}

SCENARIO(main_thread_ends_first)
{
    static pthread_t self;

    self = pthread_self();
    start_thread(outlive_main, &self);
    pthread_exit(NULL);
}

SCENARIO(held_by_ordinary_block)
{
    void *volatile *ordinary = malloc(100);

    in_global[0] = (void *)ordinary;
    tcalloc_debug_begin();
    ordinary[5] = malloc(10);
    tcalloc_debug_end();
    CHECK(tcalloc_check_leaks() == 0);
}

#define GAP (6 * MIB)
#define MOVED (11 * MIB)

static char *volatile around_gaps[8];
static void *volatile *volatile moved;

/* Builds `moved` from the pages of freed blocks. Returns a page that they have left unmapped. */
FRAME char *move_pages(void)
{
    char *hole = NULL;

    for (size_t i = 0; i < COUNT_OF(around_gaps); i++)
        around_gaps[i] = filled_block(GAP, 1);
    for (size_t i = 0; i < COUNT_OF(around_gaps); i += 2)
        free(around_gaps[i]);
    moved = opaque(malloc(MOVED));
    for (size_t i = 0; i < COUNT_OF(around_gaps); i += 2) {
        /* The lowest: the page map remembers where a range began, but not all its inside. */
        char *page = around_gaps[i] - (uintptr_t)around_gaps[i] % page_size();
        page += -(uintptr_t)page % (2 * MIB);
        for (; !hole && page < around_gaps[i] + GAP; page += 2 * MIB)
            hole = msync(page, 1, MS_ASYNC) == 0 ? NULL : page;
        around_gaps[i] = NULL;
    }
    CHECK(moved != NULL && hole != NULL);
    return hole;
}

/* Leaves one block held by each MiB of the moved one, and one by a mapping in the hole. */
static void *hold_in_moved_pages(void *unused)
{
    char *hole = move_pages();
    void *volatile *mapping =
        mmap(hole, page_size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK((char *)mapping == hole);
    *mapping = malloc(10);
    for (size_t offset = MIB; offset <= MOVED; offset += MIB)
        moved[offset / sizeof *moved - 1] = malloc(10);
    return unused;
}

SCENARIO(held_by_moved_pages)
{
    catch_reports();
    run_in_thread(hold_in_moved_pages, NULL);
    CHECK(tcalloc_check_leaks() == 0);
    moved = NULL;
    CHECK(tcalloc_check_leaks() == 1 + MOVED / MIB);
}

SCENARIO(frees_in_a_hole)
{
    catch_reports();
    char *hole = move_pages();
    free(opaque(hole));
    CHECK(count_caught() == 1);
    CHECK(mmap(hole, page_size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == hole);
    free(opaque(hole));
    CHECK(count_caught() == 1);
    tcalloc_check_heap();
}
