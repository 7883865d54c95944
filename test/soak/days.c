/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * days SECONDS: the live bytes rise each morning and fall each evening, and the sizes in fashion
 * change from hour to hour. New threads work each hour, on the blocks that others have left. It
 * prints RSS and the count of mappings every hour, and ends after a multiple of eight days.
 */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { THREADS = 4, HOURS = 24, SLOTS = 1 << 16, PAGE = 4096 };

#define BYTES_AT_NOON ((size_t)120 << 20) /* for each thread */
#define LARGEST_SHIFT 25

static struct store {
    struct {
        unsigned char *start;
        size_t size;
    } blocks[SLOTS];
    size_t count, bytes;
    uint64_t random;
} stores[THREADS];

static size_t hour;

static size_t below(struct store *store, size_t bound)
{
    store->random = store->random * 6364136223846793005 + 1442695040888963407;
    return (store->random >> 24) % bound;
}

static unsigned char pattern_for(size_t size)
{
    return (unsigned char)(1 + size % 251);
}

/* Checks a byte of each page, among the first so many. */
static void expect(const unsigned char *start, size_t length, unsigned char byte)
{
    for (size_t at = 0; at < length; at += PAGE) {
        if (start[at] != byte) {
            fprintf(stderr, "hour %zu: %p has %d at %zu, not %d\n", hour, start, start[at], at,
                    byte);
            abort();
        }
    }
}

/* Most blocks are near the size in fashion. A few are of any size. */
static size_t draw_size(struct store *store)
{
    size_t shift = below(store, 2000) ? 6 + hour * 7 % 13 + below(store, 3)
                                      : 4 + below(store, LARGEST_SHIFT - 4);
    return ((size_t)1 << shift) + below(store, (size_t)1 << shift);
}

static void put(struct store *store, size_t slot, unsigned char *start, size_t size)
{
    if (!start)
        abort();
    store->bytes += size - store->blocks[slot].size;
    store->blocks[slot].start = memset(start, pattern_for(size), size);
    store->blocks[slot].size = size;
}

static void add_block(struct store *store)
{
    size_t size = draw_size(store);
    int zeroed = !below(store, 4);
    unsigned char *start = zeroed ? calloc(1, size) : malloc(size);
    if (start && zeroed)
        expect(start, size, 0);
    store->blocks[store->count].size = 0;
    put(store, store->count++, start, size);
}

static void resize_block(struct store *store, size_t slot)
{
    size_t old = store->blocks[slot].size;
    size_t size = old / 2 + 1 + below(store, old);
    unsigned char *start = realloc(store->blocks[slot].start, size);
    if (start)
        expect(start, size < old ? size : old, pattern_for(old));
    put(store, slot, start, size);
}

static void drop_block(struct store *store, size_t slot)
{
    expect(store->blocks[slot].start, store->blocks[slot].size,
           pattern_for(store->blocks[slot].size));
    free(store->blocks[slot].start);
    store->bytes -= store->blocks[slot].size;
    store->blocks[slot] = store->blocks[--store->count];
}

static void *work_an_hour(void *argument)
{
    struct store *store = argument;
    size_t of_day = hour % HOURS;
    size_t wanted =
        BYTES_AT_NOON * (1 + (of_day < HOURS / 2 ? of_day : HOURS - 1 - of_day)) / (HOURS / 2);
    for (size_t left = store->count / 4; left--;) {
        size_t slot = below(store, store->count);
        (below(store, 4) ? drop_block : resize_block)(store, slot);
    }
    while (store->bytes > wanted)
        drop_block(store, below(store, store->count));
    while (store->bytes < wanted && store->count < SLOTS)
        add_block(store);
    return NULL;
}

static void print_figures(void)
{
    char line[PAGE];
    size_t mappings = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, maps))
        mappings++;
    while (fgets(line, sizeof line, status)) {
        if (strncmp(line, "VmRSS:", strlen("VmRSS:")) == 0)
            printf("rss %ld\nmappings %zu\n", strtol(line + strlen("VmRSS:"), NULL, 10), mappings);
    }
    fclose(maps);
    fclose(status);
}

int main(int argc, char **argv)
{
    time_t end = time(NULL) + (argc > 1 ? strtol(argv[1], NULL, 10) : 0);
    for (size_t i = 0; i < THREADS; i++)
        stores[i].random = i;
    for (; !hour || hour % (8 * HOURS) || time(NULL) < end; hour++) {
        pthread_t threads[THREADS];
        for (size_t i = 0; i < THREADS; i++)
            pthread_create(&threads[i], NULL, work_an_hour, &stores[(i + hour) % THREADS]);
        for (size_t i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
        print_figures();
    }
    return 0;
}
