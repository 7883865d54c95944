/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What every benchmark program needs: failure, clocks, random numbers and tables of sizes. */
#ifndef BENCH_UTIL_H
#define BENCH_UTIL_H

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* The distance between writes that reach every page, whatever the page size. */
#define PAGE_STRIDE 4096

/* Sizes are drawn beforehand, so that the timed loops do no floating-point work. */
#define SIZE_COUNT 32768

typedef enum { UNIFORM, LOG_UNIFORM, INVERSE_SQUARE } distribution;

typedef struct {
    uint32_t sizes[SIZE_COUNT];
} size_table;

/* Print the message and exit with status 2. */
__attribute__((noreturn, format(printf, 1, 2))) void die(const char *format, ...);

/* The value of a positive decimal number; anything else ends the program. */
size_t parse_count(const char *text);

double seconds_on(clockid_t clock);

/* Time spent waiting or measuring, which is no part of a case's cost. */
void leave_out(double seconds);
double seconds_left_out(void);

void fill_sizes(size_table *table, distribution shape, size_t min, size_t max);

/* Threads take the CPUs that the process may use in turn. */
int cpu_for(size_t thread);

void pin_this_thread(int cpu);

/* Start a thread with a small stack, pinned to the CPU unless that is negative. */
pthread_t start_thread(void *(*body)(void *), void *argument, int cpu);

static inline size_t size_at(const size_table *table, size_t step)
{
    return table->sizes[step % SIZE_COUNT];
}

static inline uint64_t random_seed(uint64_t stream)
{
    return (stream + 1) * 0x9e3779b97f4a7c15U;
}

/* A number below the bound (at most 2^32), from the high half of a linear congruential state. */
static inline size_t random_below(uint64_t *state, size_t bound)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(((*state >> 32) * bound) >> 32);
}

static inline void *checked(void *block)
{
    if (__builtin_expect(block == NULL, 0))
        die("out of memory");
    return block;
}

/* Write the first and the last byte, as a program that fills in a header and a terminator. */
static inline unsigned char *touch_ends(void *block, size_t size, size_t tag)
{
    unsigned char *bytes = checked(block);
    bytes[size - 1] = (unsigned char)tag;
    bytes[0] = (unsigned char)tag;
    return bytes;
}

/* Make the whole block resident without measuring memset. */
static inline unsigned char *touch_pages(void *block, size_t size, size_t tag)
{
    unsigned char *bytes = touch_ends(block, size, tag);
    for (size_t offset = PAGE_STRIDE; offset < size; offset += PAGE_STRIDE)
        bytes[offset] = (unsigned char)tag;
    return bytes;
}

#endif
