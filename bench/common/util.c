/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The out-of-line half of util.h. */
#include "common/util.h"

#include <errno.h>
#include <math.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STACK_BYTES (256 * KIB)

static double left_out;

void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    vfprintf(stderr, format, arguments); /* NOLINT(clang-analyzer-valist.Uninitialized) */
    fputc('\n', stderr);
    va_end(arguments);
    _Exit(2);
}

size_t parse_count(const char *text)
{
    char *end;
    errno = 0;
    long long value = strtoll(text, &end, 10);
    if (errno != 0 || *end != '\0' || value <= 0)
        die("'%s' is not a positive whole number", text);
    return (size_t)value;
}

double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void leave_out(double seconds)
{
    left_out += seconds;
}

double seconds_left_out(void)
{
    return left_out;
}

static double quantile(distribution shape, double low, double high, double share)
{
    if (shape == UNIFORM)
        return low + share * (high - low);
    if (shape == LOG_UNIFORM)
        return low * pow(high / low, share);
    return 1 / (1 / low - share * (1 / low - 1 / high));
}

/* Evenly spaced quantiles, shuffled: the rare large sizes get their exact share. */
void fill_sizes(size_table *table, distribution shape, size_t min, size_t max)
{
    uint64_t random = random_seed(min + max);
    if (min > max || max > UINT32_MAX)
        die("cannot draw sizes from %zu to %zu", min, max);
    for (size_t i = 0; i < SIZE_COUNT; i++) {
        double share = ((double)i + 0.5) / SIZE_COUNT;
        size_t other = random_below(&random, i + 1);
        table->sizes[i] = table->sizes[other];
        table->sizes[other] = (uint32_t)quantile(shape, (double)min, (double)max + 1, share);
    }
}

int cpu_for(size_t thread)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        die("cannot read the CPU affinity");
    size_t skip = thread % (size_t)CPU_COUNT(&allowed);
    int cpu = 0;
    while (!CPU_ISSET(cpu, &allowed) || skip-- > 0)
        cpu++;
    return cpu;
}

void pin_this_thread(int cpu)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    if (sched_setaffinity(0, sizeof set, &set) != 0)
        die("cannot pin a thread to CPU %d", cpu);
}

pthread_t start_thread(void *(*body)(void *), void *argument, int cpu)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    if (cpu >= 0) {
        cpu_set_t set;
        CPU_ZERO(&set);
        CPU_SET(cpu, &set);
        if (pthread_attr_setaffinity_np(&attributes, sizeof set, &set) != 0)
            die("cannot pin a thread to CPU %d", cpu);
    }
    int error = pthread_create(&thread, &attributes, body, argument);
    if (error != 0)
        die("cannot start%s a thread: %s", cpu >= 0 ? " and pin" : "", strerror(error));
    pthread_attr_destroy(&attributes);
    return thread;
}
