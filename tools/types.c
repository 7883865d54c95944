/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * --types. The reader sums the live blocks by class and by first word, where that points into a
 * module. Each such word is then looked up once, to see whether it names a type.
 */
#include "commands.h"
#include "common.h"
#include "image.h"
#include "names.h"
#include "reader.h"

#include "block/find.h"
#include "stats/totals.h"

#include <stdlib.h>
#include <string.h>

#define MOST_SUMS ((size_t)1 << 20)
#define BUCKET_BITS 16

struct sum {
    uintptr_t word; /* zero if it cannot point to a vtable */
    size_t class_size;
    size_t blocks, bytes;
    uint32_t next; /* in its bucket, counting from 1 */
};

struct census {
    size_t count;
    size_t unsorted; /* blocks that found no room for their first word */
    uint32_t buckets[1 << BUCKET_BITS];
    struct sum sums[MOST_SUMS];
};

struct walk {
    const struct target *target;
    struct census *census;
    size_t done, total;
};

/* As in the statistics: the small classes, and then the powers of two. */
static size_t class_size_of(size_t size)
{
    return size <= TC_SMALL_MAX ? tc_classes[tc_class_of(size)].size
                                : (size_t)2 << tc_highest_bit(size - 1);
}

/* Half of the room is kept for the sums with no word, of which there is one for each class. */
static struct sum *sum_for(struct census *census, uintptr_t word, size_t class_size)
{
    uint32_t *bucket =
        &census
             ->buckets[(word + class_size * class_size) * 0x9e3779b97f4a7c15 >> (64 - BUCKET_BITS)];
    for (uint32_t at = *bucket; at; at = census->sums[at - 1].next) {
        if (census->sums[at - 1].word == word && census->sums[at - 1].class_size == class_size)
            return &census->sums[at - 1];
    }
    if (word && census->count >= MOST_SUMS / 2)
        return NULL;
    census->sums[census->count] = (struct sum){word, class_size, .next = *bucket};
    *bucket = (uint32_t)++census->count;
    return &census->sums[*bucket - 1];
}

static void count_block(struct tc_block *block, void *context)
{
    struct walk *walk = context;
    if (block->state != TC_BLOCK_LIVE)
        return;
    uintptr_t word = first_word_of(block);
    const struct mapped_file *file = file_at(walk->target, word);
    bool may_be_vtable = file && file->is_module && word % sizeof word == 0;
    size_t class_size = class_size_of(block->size);
    struct sum *sum = sum_for(walk->census, may_be_vtable ? word : 0, class_size);
    if (!sum) {
        walk->census->unsorted++;
        sum = sum_for(walk->census, 0, class_size);
    }
    sum->blocks++;
    sum->bytes += tc_live_bytes_of(block);
    note_progress(walk->done += block->size, walk->total);
}

static void take_census(void *census, const void *target)
{
    struct tc_stats stats;
    tc_stats_read(&stats);
    tc_blocks_walk(TC_EVERY_KIND, count_block, &(struct walk){target, census, 0, stats.live});
}

struct row {
    const char *name;
    size_t blocks, bytes;
};

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct row *)a)->name, ((const struct row *)b)->name);
}

static int largest_first(const void *a, const void *b)
{
    const struct row *left = a;
    const struct row *right = b;
    return left->bytes == right->bytes ? by_name(a, b) : left->bytes < right->bytes ? 1 : -1;
}

/* A type has a sum for each size of block that it begins, and for each copy of its vtable. */
static size_t merge_namesakes(struct row *rows, size_t count)
{
    size_t merged = 0;
    qsort(rows, count, sizeof *rows, by_name);
    for (size_t i = 0; i < count; i++) {
        if (merged && by_name(&rows[merged - 1], &rows[i]) == 0) {
            rows[merged - 1].blocks += rows[i].blocks;
            rows[merged - 1].bytes += rows[i].bytes;
        } else {
            rows[merged++] = rows[i];
        }
    }
    return merged;
}

static void print_row(struct row row)
{
    printf("%15zu %11zu  ", row.bytes, row.blocks);
    print_name(stdout, row.name);
    putchar('\n');
}

int show_types(struct target *target)
{
    const struct census *census = read_heap_or_exit(target, take_census, target, sizeof *census);
    size_t count = tc_min(census->count, MOST_SUMS);
    struct row *rows = or_exit(calloc(count + 1, sizeof *rows));
    struct row total = {.name = "(all)"};
    for (size_t i = 0; i < count; i++) {
        const struct sum *sum = &census->sums[i];
        const char *name = sum->word ? type_name(target, sum->word) : NULL;
        rows[i] =
            (struct row){name ? name : text_of("(others of up to %zu bytes)", sum->class_size),
                         sum->blocks, sum->bytes};
        total.blocks += sum->blocks;
        total.bytes += sum->bytes;
    }
    count = merge_namesakes(rows, count);
    qsort(rows, count, sizeof *rows, largest_first);
    printf("%15s %11s  %s\n", "live bytes", "blocks", "type");
    print_row(total);
    for (size_t i = 0; i < count; i++)
        print_row(rows[i]);
    free(rows);
    if (census->unsorted)
        say("there were too many first words to look up: %zu of the others may have types",
            census->unsorted);
    return 0;
}
