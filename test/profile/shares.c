/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Programs whose true shares of the heap are known. */
#include "profile/api.h"

static void *kept(void *block)
{
    CHECK(opaque(block) != NULL);
    return block;
}

#define KEEPER(name, expression) \
    NAMED static void name(void) \
    {                            \
        kept(expression);        \
    }

KEEPER(keep_tiny, malloc(32))
KEEPER(keep_small, calloc(8, 64))
KEEPER(keep_aligned, aligned_alloc(256, 8 * KIB))
KEEPER(keep_medium, malloc(64 * KIB))
KEEPER(keep_huge, malloc(64 * MIB))
KEEPER(keep_later, malloc(4 * KIB))

NAMED static void churn(void)
{
    free(kept(malloc(128)));
}

NAMED static void keep_grown(void)
{
    void *block = NULL;

    for (size_t size = 16; size <= 128 * KIB; size *= 2)
        block = kept(realloc(block, size));
}

/* In MiB: tiny 16, small 32, aligned 32, medium 64, grown 32, huge 64; and 64 freed by churn. */
SCENARIO(shares)
{
    for (size_t i = 0; i < 16 * MIB / 32; i++) {
        keep_tiny();
        churn();
        if (i % 8 == 0)
            keep_small();
        if (i % 128 == 0)
            keep_aligned();
        if (i % 512 == 0)
            keep_medium();
        if (i % 2048 == 0)
            keep_grown();
    }
    keep_huge();
    CHECK(tcalloc_profile_dump() == 0);
    for (size_t i = 0; i < 48 * MIB / (4 * KIB); i++)
        keep_later();
}

static void *churn_briefly(void *unused)
{
    for (size_t i = 0; i < 16; i++)
        churn();
    return unused;
}

/* 4,000 KiB in all, from threads that each make fewer calls than a stride has. */
SCENARIO(short_threads)
{
    for (size_t i = 0; i < 2000; i++)
        run_in_thread(churn_briefly, NULL);
}

/* Each call follows frees that make the cache do slow work, and so run the countdown down. */
SCENARIO(rounds)
{
    static void *blocks[2048];

    for (size_t round = 0; round < 500; round++) {
        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            blocks[i] = malloc(200);
        for (size_t i = 0; i < COUNT_OF(blocks); i++) {
            free(blocks[i]);
            churn();
        }
    }
}

/* 32 MiB of keep_small are sampled; what comes before and after is not. */
SCENARIO(start_and_stop)
{
    keep_huge();
    CHECK(tcalloc_profile_start(arguments[0]) == 0);
    for (size_t i = 0; i < 32 * MIB / 512; i++) {
        keep_small();
        if (i % 8192 == 0) {
            tcalloc_profile_stop();
            keep_huge();
            CHECK(tcalloc_profile_start(NULL) == 0);
        }
    }
    tcalloc_profile_stop();
    for (size_t i = 0; i < 100000; i++)
        keep_tiny();
}
