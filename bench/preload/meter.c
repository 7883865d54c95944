/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Preloaded in front of an allocator, in samples of their own: counts the calls of malloc and free
 * and times a random one in sixteen. A time includes one reading of the clock. */
#include "common/util.h"
#include "preload/note.h"

#include <dlfcn.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>

#define MEAN_INTERVAL 16
#define MAX_THREADS 8192
/* Nanoseconds are counted in sixteen buckets per doubling, up to 2^35. */
#define STEP_BITS 4
#define BUCKETS (32 << STEP_BITS)

typedef struct {
    alignas(128) uint64_t calls;
    uint64_t next_timed_call, random;
    uint32_t counts[BUCKETS];
} thread_record;

static thread_record records[MAX_THREADS];
static atomic_size_t records_used;
static __thread thread_record *self __attribute__((tls_model("initial-exec")));
static void *(*next_malloc)(size_t);
static void (*next_free)(void *);

static void enrol_thread(void)
{
    size_t index = atomic_fetch_add(&records_used, 1);
    if (index >= MAX_THREADS)
        abort();
    self = &records[index];
    self->random = random_seed(index);
    if (index == 0) {
        next_malloc = (void *(*)(size_t))dlsym(RTLD_NEXT, "malloc");
        next_free = (void (*)(void *))dlsym(RTLD_NEXT, "free");
    }
}

static bool count_call(void)
{
    if (self == NULL)
        enrol_thread();
    if (self->calls++ < self->next_timed_call)
        return false;
    self->next_timed_call = self->calls + random_below(&self->random, 2 * MEAN_INTERVAL - 1);
    return true;
}

static uint64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void record_since(uint64_t start)
{
    uint64_t elapsed = nanoseconds() - start;
    size_t shift = (size_t)(63 - STEP_BITS - __builtin_clzll(elapsed | 1 << STEP_BITS));
    size_t bucket = (shift << STEP_BITS) + (elapsed >> shift);
    self->counts[bucket < BUCKETS ? bucket : BUCKETS - 1]++;
}

static uint64_t bucket_floor(size_t bucket)
{
    size_t shift = bucket < 1 << STEP_BITS ? 0 : (bucket >> STEP_BITS) - 1;
    return (uint64_t)(bucket - (shift << STEP_BITS)) << shift;
}

void *malloc(size_t size)
{
    if (!count_call())
        return next_malloc(size);
    uint64_t start = nanoseconds();
    void *block = next_malloc(size);
    record_since(start);
    return block;
}

void free(void *block) /* NOLINT(readability-inconsistent-declaration-parameter-name) */
{
    if (!count_call()) {
        next_free(block);
        return;
    }
    uint64_t start = nanoseconds();
    next_free(block);
    record_since(start);
}

static const char *library_of(void *function)
{
    Dl_info info;
    return dladdr(function, &info) ? info.dli_fname : "none";
}

__attribute__((destructor)) static void note_results(void)
{
    unsigned long calls = 0;
    for (size_t i = 0; i < records_used; i++)
        calls += records[i].calls;
    note("metered_malloc=%s\n", library_of((void *)next_malloc));
    note("metered_free=%s\n", library_of((void *)next_free));
    note("calls=%lu\n", calls);
    for (size_t bucket = 0; bucket < BUCKETS; bucket++) {
        unsigned long count = 0;
        for (size_t i = 0; i < records_used; i++)
            count += records[i].counts[bucket];
        if (count != 0)
            note("latency=%lu:%lu\n", (unsigned long)bucket_floor(bucket), count);
    }
}
