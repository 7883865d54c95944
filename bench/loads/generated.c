/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* "generated SEED" runs the load that the seed draws; "generated SEED recipe" only describes it.
 *
 * The main thread plans a batch of calls, and the load's threads then make them. So the calls are
 * the same on every allocator, and the planning is no part of the CPU time. */
#include "loads/crew.h"
#include "loads/gauge.h"

#include <string.h>

/* A batch ends at either of these. A block cannot die in the batch that makes it. */
#define BATCH_TASKS 8192
#define BATCH_BYTES MIB
#define SAMPLES_PER_PHASE 8

static recipe load;
static population alive;
static gauge meter;
static task *tasks;
static size_t task_count, batch_bytes;

static void run_batch(void)
{
    double start = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    crew_run(tasks, task_count);
    meter.cpu_seconds += seconds_on(CLOCK_PROCESS_CPUTIME_ID) - start;
    for (const task *job = tasks; job < tasks + task_count; job++) {
        if (job->is_free)
            meter.checksum = meter.checksum * 31 + job->tag;
        else
            population_add(&alive, job->subject);
    }
    task_count = batch_bytes = 0;
}

static void plan(task job)
{
    tasks[task_count++] = job;
    batch_bytes += job.is_free ? 0 : job.subject.size;
    if (task_count == BATCH_TASKS || batch_bytes >= BATCH_BYTES)
        run_batch();
}

static void plan_free(const phase *stage)
{
    block victim = population_take(&alive, stage->order, &load.random);
    size_t thread = victim.owner;
    if (stage->freer != OWNER)
        thread += stage->freer == NEIGHBOUR ? 1 : random_below(&load.random, load.threads);
    meter.live -= victim.size;
    plan((task){.subject = victim, .thread = (uint8_t)(thread % load.threads), .is_free = true});
}

static void plan_allocation(const phase *stage, size_t size)
{
    size_t thread = stage->first_thread + random_below(&load.random, stage->thread_count);
    size_t calls = stage->calls == MIXED ? random_below(&load.random, MIXED) : stage->calls;
    uint8_t owner = (uint8_t)(thread % load.threads);
    gauge_add(&meter, size);
    plan((task){.subject = {.size = (uint32_t)size, .owner = owner},
                .thread = owner,
                .calls = (uint8_t)calls,
                .touched_percent = (uint8_t)stage->touched_percent,
                .tag = (uint8_t)random_below(&load.random, UINT8_MAX + 1)});
}

static void sample(void)
{
    run_batch();
    gauge_sample(&meter);
}

static void run_phase(const phase *stage)
{
    size_t made = 0;
    size_t blocks = 0;
    for (size_t part = 1; part <= SAMPLES_PER_PHASE; part++) {
        while (made < stage->made_bytes * part / SAMPLES_PER_PHASE &&
               blocks++ < MAX_BLOCKS_PER_PHASE * part / SAMPLES_PER_PHASE) {
            size_t size = draw_size(stage, &load.random);
            while (meter.live + size > stage->live_bytes)
                plan_free(stage);
            plan_allocation(stage, size);
            made += size;
        }
        sample();
    }
    for (size_t survivors = alive.count * stage->surviving_percent / 100; alive.count > survivors;)
        plan_free(stage);
    sample();
}

int main(int argc, char **argv)
{
    char **words = gauge_options(argv);
    ptrdiff_t count = argv + argc - words;
    if (count != 1 && (count != 2 || strcmp(words[1], "recipe") != 0))
        die("usage: generated [--rss-only] SEED [recipe]");
    load = draw_recipe(parse_count(words[0]));
    if (count == 2) {
        print_recipe(&load);
        return 0;
    }
    alive.blocks = map_records(load.phase_count * MAX_BLOCKS_PER_PHASE, sizeof(block));
    tasks = map_records(BATCH_TASKS, sizeof *tasks);
    crew_start(load.threads);
    meter = gauge_start();
    for (size_t i = 0; i < load.phase_count; i++)
        run_phase(&load.phases[i]);
    gauge_print(&meter);
    return 0;
}
