/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a seed draws. A change here changes every load, and so every published figure. */
#include "loads/recipe.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

/* These seeds draw large loads. bench/harness/loads.py has the same range. */
#define FIRST_LARGE_SEED 100000
#define LAST_LARGE_SEED 199999

typedef struct {
    size_t smallest, largest;
    size_t size_draws; /* a size is the smallest of so many, as programs mostly ask for little */
    size_t least_live_mib, most_live_mib;
} load_scale;

static const load_scale small_loads = {24, 4 * MIB, 2, 32, 64};
static const load_scale large_loads = {4 * KIB, 64 * MIB, 1, 256, 1024};

/* A value that is listed twice is twice as likely. */
#define ONE_OF(random, values) ((values)[random_below(random, LENGTH(values))])
static const size_t thread_counts[] = {1, 1, 1, 2, 4, MAX_LOAD_THREADS};
static const death_order orders[] = {AT_RANDOM, AT_RANDOM, OLDEST_FIRST, NEWEST_FIRST};
static const size_t surviving_percents[] = {0, 1, 10, 25, 50, 90};
static const call_kind call_kinds[] = {MALLOC, MALLOC, MALLOC,  MALLOC, CALLOC,
                                       GROW,   SHRINK, ALIGNED, MIXED};
static const size_t touched_percents[] = {100, 100, 100, 100, 50, 10};
static const freer_kind freers[] = {OWNER, OWNER, NEIGHBOUR, ANYONE};
static const size_t range_widths[] = {2, 4, 16, 256};

static size_t between(uint64_t *random, size_t min, size_t max)
{
    return min + random_below(random, max - min + 1);
}

static size_t log_uniform(uint64_t *random, size_t min, size_t max)
{
    double share = (double)random_below(random, MIB) / MIB;
    return (size_t)((double)min * pow((double)max / (double)min, share));
}

static size_t typical_size(const load_scale *scale, uint64_t *random, size_t max)
{
    size_t size = SIZE_MAX;
    for (size_t i = 0; i < scale->size_draws; i++) {
        size_t drawn = log_uniform(random, scale->smallest, max);
        size = drawn < size ? drawn : size;
    }
    return size;
}

static void draw_sizes(phase *stage, const load_scale *scale, uint64_t *random)
{
    if (random_below(random, 2) == 0) {
        stage->fixed_count = between(random, 1, MAX_FIXED_SIZES);
        for (size_t i = 0; i < stage->fixed_count; i++)
            stage->fixed[i] = typical_size(scale, random, scale->largest);
    } else {
        size_t width = ONE_OF(random, range_widths);
        stage->min = typical_size(scale, random, scale->largest / width);
        stage->max = stage->min * width;
    }
}

static phase draw_phase(const load_scale *scale, uint64_t *random, size_t threads)
{
    phase stage = {0};
    draw_sizes(&stage, scale, random);
    stage.live_bytes = between(random, scale->least_live_mib, scale->most_live_mib) * MIB;
    stage.made_bytes = stage.live_bytes * between(random, 1, 3);
    stage.order = ONE_OF(random, orders);
    stage.surviving_percent = ONE_OF(random, surviving_percents);
    stage.calls = ONE_OF(random, call_kinds);
    stage.touched_percent = ONE_OF(random, touched_percents);
    stage.first_thread = random_below(random, threads);
    stage.thread_count = between(random, 1, threads);
    stage.freer = threads == 1 ? OWNER : ONE_OF(random, freers);
    return stage;
}

/* The generator is linear, so neighbouring seeds would draw in step without this. */
static uint64_t scramble(uint64_t seed)
{
    for (int i = 0; i < 3; i++)
        seed = random_seed(seed ^ seed >> 32);
    return seed;
}

recipe draw_recipe(uint64_t seed)
{
    bool large = seed >= FIRST_LARGE_SEED && seed <= LAST_LARGE_SEED;
    recipe load = {.random = scramble(seed)};
    /* In turn and not drawn, so that any thirty seeds in a row have the same mix. */
    load.threads = thread_counts[seed % LENGTH(thread_counts)];
    load.phase_count = between(&load.random, 3, MAX_PHASES);
    for (size_t i = 0; i < load.phase_count; i++)
        load.phases[i] =
            draw_phase(large ? &large_loads : &small_loads, &load.random, load.threads);
    return load;
}

size_t draw_size(const phase *stage, uint64_t *random)
{
    if (stage->fixed_count > 0)
        return stage->fixed[random_below(random, stage->fixed_count)];
    return log_uniform(random, stage->min, stage->max);
}

static void print_phase(const phase *stage)
{
    static const char *const order_names[] = {"random", "oldest", "newest"};
    static const char *const call_names[] = {"malloc", "calloc",  "grow",
                                             "shrink", "aligned", "mixed"};
    static const char *const freer_names[] = {"owner", "neighbour", "anyone"};
    if (stage->fixed_count == 0)
        printf(" sizes=%zu-%zu", stage->min, stage->max);
    for (size_t i = 0; i < stage->fixed_count; i++)
        printf("%s%zu", i == 0 ? " sizes=" : ",", stage->fixed[i]);
    printf(" live_mib=%zu made_mib=%zu death=%s surviving=%zu%% calls=%s touched=%zu%%",
           stage->live_bytes / MIB, stage->made_bytes / MIB, order_names[stage->order],
           stage->surviving_percent, call_names[stage->calls], stage->touched_percent);
    printf(" first_thread=%zu allocating=%zu freed_by=%s\n", stage->first_thread,
           stage->thread_count, freer_names[stage->freer]);
}

void print_recipe(const recipe *load)
{
    printf("threads=%zu phases=%zu\n", load->threads, load->phase_count);
    for (size_t i = 0; i < load->phase_count; i++) {
        printf("phase=%zu", i + 1);
        print_phase(&load->phases[i]);
    }
}
