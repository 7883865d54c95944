/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Times the process's memcpy against libc's own, on the same copies and in alternating
 * rounds. Without libtcalloc-memcpy both are libc's, and the ratios show the noise.
 */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define BLOCKS 256
#define LARGEST 4096
#define MOST_COPIES 65536
#define CALLS_IN_ROUND (2 * MOST_COPIES)
#define ROUNDS 201

typedef void *copier(void *to, const void *from, size_t size);

struct copy {
    char *to;
    uint32_t from, size;
};

struct recipe {
    const char *name;
    size_t size;          /* 0 draws from the mix */
    int short_only;       /* only the mix's copies under 32 bytes */
    int stack_in_hundred; /* destinations that are not on the heap */
    size_t copies;        /* before the sequence repeats: the processor learns a short one */
};

static const struct recipe RECIPES[] = {
    {"mix", 0, 0, 0, MOST_COPIES},
    {"mix, 30% to the stack", 0, 0, 30, MOST_COPIES},
    {"mix, learnt", 0, 0, 0, 512},
    {"mix, learnt, 30% to the stack", 0, 0, 30, 512},
    {"under 32 bytes", 0, 1, 0, MOST_COPIES},
    {"under 32 bytes, learnt", 0, 1, 0, 512},
    {"always 8 bytes", 8, 0, 0, 512},
    {"always 24 bytes", 24, 0, 0, 512},
    {"always 256 bytes", 256, 0, 0, 512},
    {"always 4096 bytes", 4096, 0, 0, 512},
};

static struct copy copies[MOST_COPIES];
static char source[2 * LARGEST];

static size_t below(size_t limit)
{
    static unsigned short seed[3] = {1, 2, 3};
    return (size_t)nrand48(seed) % limit;
}

/* Nine in ten are under 32 bytes, and nineteen in twenty of the rest under 512. */
static size_t draw_size(const struct recipe *recipe)
{
    if (recipe->size)
        return recipe->size;
    if (recipe->short_only || below(10))
        return 1 + below(31);
    return below(20) ? 32 + below(480) : 512 + below(LARGEST - 512);
}

static double nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* A loop for each contestant, as a call that changes its target is predicted more slowly. */
#define DEFINE_TIMER(name)                                                               \
    __attribute__((noinline, aligned(64))) static double name(copier *run, size_t count) \
    {                                                                                    \
        double start = nanoseconds();                                                    \
        for (size_t done = 0; done < CALLS_IN_ROUND; done += count) {                    \
            for (const struct copy *copy = copies; copy < copies + count; copy++)        \
                run(copy->to, source + copy->from, copy->size);                          \
        }                                                                                \
        __asm__ volatile("# " #name); /* keeps the compiler from merging the two */      \
        return (nanoseconds() - start) / CALLS_IN_ROUND;                                 \
    }
DEFINE_TIMER(time_stock)
DEFINE_TIMER(time_ours)

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values)
{
    qsort(values, ROUNDS, sizeof *values, ascending);
    return values[ROUNDS / 2];
}

static void measure(const struct recipe *recipe, copier *stock, copier *ours)
{
    char frame[2 * LARGEST];
    /* Each size has blocks of about its own length to go to, as a string or a vector would. */
    static char *blocks[LARGEST / 16 + 1][BLOCKS];
    for (struct copy *copy = copies; copy < copies + recipe->copies; copy++) {
        size_t size = draw_size(recipe);
        char **block = &blocks[size / 16][below(size < 32 ? BLOCKS : 4)];
        if (!*block && !(*block = malloc(size / 16 * 16 + 32)))
            abort();
        char *to = below(100) < (size_t)recipe->stack_in_hundred ? frame + below(256) : *block;
        *copy = (struct copy){to + below(16), (uint32_t)below(LARGEST), (uint32_t)size};
    }
    double theirs[ROUNDS];
    double mine[ROUNDS];
    double ratios[ROUNDS];
    for (size_t round = 0; round < ROUNDS; round++) {
        if (round % 2)
            mine[round] = time_ours(ours, recipe->copies);
        theirs[round] = time_stock(stock, recipe->copies);
        if (round % 2 == 0)
            mine[round] = time_ours(ours, recipe->copies);
        ratios[round] = mine[round] / theirs[round];
    }
    double ratio = median(ratios);
    printf("%-30s %8.2f %8.2f %6.2f  %.2f-%.2f\n", recipe->name, median(theirs), median(mine),
           ratio, ratios[ROUNDS / 4], ratios[3 * ROUNDS / 4]);
    memset(copies, 0, sizeof copies);
}

int main(void)
{
    void *libc = dlopen("libc.so.6", RTLD_NOW | RTLD_NOLOAD);
    void *stock = libc ? dlsym(libc, "memcpy") : NULL;
    void *ours = dlsym(RTLD_DEFAULT, "memcpy");
    Dl_info provider;
    if (!stock || !dladdr(ours, &provider)) {
        fputs("mix: cannot find memcpy\n", stderr);
        return 1;
    }
    memset(source, 1, sizeof source);
    printf("memcpy from %s\n", provider.dli_fname);
    printf("%-30s %8s %8s %6s  %s\n", "", "libc ns", "this ns", "ratio", "quartiles");
    for (size_t i = 0; i < sizeof RECIPES / sizeof *RECIPES; i++)
        measure(&RECIPES[i], (copier *)stock, (copier *)ours);
    return 0;
}
