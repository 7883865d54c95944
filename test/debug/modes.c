/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Entering and leaving debug mode, and the quarantine's order and bounds. */
#include "debug/catch.h"

static bool is_debug_block(void *block)
{
    return malloc_usable_size(block) == 33;
}

static void *resize_and_free(void *block)
{
    block = realloc(block, 5000);
    CHECK(is_filled(block, 33, 7));
    free(block);
    return NULL;
}

SCENARIO(nesting)
{
    char *before[] = {filled_block(33, 7), filled_block(33, 7)};

    catch_reports();
    tcalloc_debug_begin();
    tcalloc_debug_begin();
    tcalloc_debug_end();
    char *during[] = {filled_block(33, 7), opaque(filled_block(33, 7))};
    CHECK(!is_debug_block(before[0]) && is_debug_block(during[0]));
    run_in_thread(resize_and_free, before[0]);
    free(before[1]);
    tcalloc_debug_end();
    CHECK(!is_debug_block(filled_block(33, 7)));
    run_in_thread(resize_and_free, during[0]);
    CHECK(count_caught() == 0);
    during[1][33] = 0;
    free(opaque(during[1]));
    CHECK(caught(TCALLOC_OVERFLOW, during[1], 33, 33));
}

static void *trade(void *index)
{
    static void *slots[256];

    for (size_t step = 0; step < 40000; step++) {
        size_t hash = (step + 1) * 0x9e3779b97f4a7c15 * (2 * (size_t)index + 1) >> 32;
        size_t size = 1 + hash % (step % 64 ? 500 : 40000);
        if (step % 1000 == 0)
            (step % 2000 ? tcalloc_debug_end : tcalloc_debug_begin)();
        if (step % 10000 == 500)
            tcalloc_check_heap();
        void *old = __atomic_exchange_n(&slots[hash % COUNT_OF(slots)], filled_block(size, 9),
                                        __ATOMIC_ACQ_REL);
        CHECK(!old || is_filled(old, 1, 9));
        free(step % 3 ? old : realloc(old, size));
    }
    return NULL;
}

SCENARIO(threads_switch_modes)
{
    run_threads(6, trade);
}

/* With quarantine=1m. */
SCENARIO(first_in_first_out)
{
    char *stale = malloc(1000);
    size_t freed = 0;

    catch_reports();
    free(opaque(stale));
    stale[3] = 0;
    for (; !count_caught(); freed += 1000) {
        char *block = malloc(1000);
        CHECK(block != stale && freed <= MIB);
        free(block);
    }
    CHECK(freed >= MIB * 3 / 4);
}

/* With quarantine=1m. */
SCENARIO(larger_than_the_quarantine)
{
    char *small = malloc(100);
    char *large = malloc(2 * MIB);

    catch_reports();
    free(opaque(small));
    free(opaque(large));
    small[1] = 0;
    tcalloc_check_heap();
    CHECK(caught(TCALLOC_WRITE_AFTER_FREE, small, 100, 1));
    large[MIB] = 0;
    free(opaque(malloc(2 * MIB)));
    CHECK(caught(TCALLOC_WRITE_AFTER_FREE, large, 2 * MIB, MIB));
}

static void *churn(void *unused)
{
    for (int i = 0; i < 40000; i++)
        free(filled_block(2000, 1));
    return unused;
}

/* With quarantine=8m. The caches take the rest of the allowance. */
SCENARIO(bounded_across_threads)
{
    size_t before = resident_bytes();

    run_threads(16, churn);
    CHECK_AT_MOST(resident_bytes(), before + 20 * MIB);
}

/* With check_every=10. */
SCENARIO(checks_every_few_calls)
{
    char *block = opaque(malloc(10));

    catch_reports();
    block[10] = 0;
    for (int i = 0; i < 5; i++)
        free(malloc(1));
    CHECK(caught(TCALLOC_OVERFLOW, block, 10, 10));
}
