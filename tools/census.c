/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sorting blocks into kinds, and kinds into types. */
#include "census.h"

#include "common.h"
#include "image.h"
#include "names.h"

#include "stats/totals.h"
#include "sys/maps.h"
#include "sys/memory.h"

#include <string.h>

/* As in the statistics: the small classes, and then the powers of two. */
static size_t class_size_of(size_t size)
{
    return size <= TC_SMALL_MAX ? tc_classes[tc_class_of(size)].size
                                : (size_t)2 << tc_highest_bit(size - 1);
}

/* Half of the room is kept for the plain kinds, of which there is one for each class. */
static struct kind *find_kind(struct census *census, struct kind key)
{
    uint64_t hash = (key.word + key.origin + key.class_size * key.class_size) * 0x9e3779b97f4a7c15;
    uint32_t *bucket = &census->buckets[hash >> (64 - BUCKET_BITS)];
    for (uint32_t at = *bucket; at; at = census->kinds[at - 1].next) {
        struct kind *kind = &census->kinds[at - 1];
        if (kind->word == key.word && kind->class_size == key.class_size &&
            kind->origin == key.origin)
            return kind;
    }
    if ((key.word || key.origin) && census->count >= MOST_KINDS / 2)
        return NULL;
    key.next = *bucket;
    census->kinds[census->count] = key;
    *bucket = (uint32_t)++census->count;
    return &census->kinds[*bucket - 1];
}

/* gdb leaves guarded blocks out, or writes zeroes for them, where their red zones should show. */
static bool is_left_out(const struct target *target, const struct tc_block *block)
{
    if (target->directory || block->kind != TC_GUARDED)
        return false;
    const char *page = tc_page_view(tc_align_down(block->start, tc_page_size));
    return !page || (!*page && memcmp(page, page + 1, tc_page_size - 1) == 0);
}

size_t census_add(struct census *census, const struct target *target, const struct tc_block *block,
                  bool by_stack)
{
    bool unreadable = is_left_out(target, block);
    uintptr_t word = unreadable ? 0 : first_word_of(block);
    const struct mapped_file *file = word % sizeof word ? NULL : file_at(target, word);
    size_t class_size = class_size_of(block->size);
    struct kind *kind =
        find_kind(census, (struct kind){file && file->is_module ? word : 0, class_size,
                                        .origin = by_stack ? origin_of(block) : 0});
    if (!kind) {
        census->unsorted++;
        kind = find_kind(census, (struct kind){.class_size = class_size});
    }
    if (kind->origin && !kind->blocks && census->stack_count + 1 < MOST_STACKS) {
        kind->stack = (uint32_t)++census->stack_count;
        copy_origin(&census->stacks[kind->stack], block);
    }
    census->unreadable += unreadable;
    kind->blocks++;
    kind->bytes += tc_live_bytes_of(block);
    return (size_t)(kind - census->kinds);
}

static int by_name(const struct type *left, const struct type *right)
{
    if (left->name && right->name)
        return strcmp(left->name, right->name);
    return left->name || right->name ? compare(!right->name, !left->name)
                                     : compare(left->class_size, right->class_size);
}

/* A kind, with the figures of its whole type once those are known. */
struct entry {
    struct type type;
    size_t kind;
};

static int namesakes_together(const void *a, const void *b)
{
    return by_name(&((const struct entry *)a)->type, &((const struct entry *)b)->type);
}

static int largest_first(const void *a, const void *b)
{
    int order =
        compare(((const struct entry *)b)->type.bytes, ((const struct entry *)a)->type.bytes);
    return order ? order : namesakes_together(a, b);
}

/* A type has a kind for each size of block that it begins, and for each copy of its vtable. */
static void sum_namesakes(struct entry *entries, size_t count)
{
    qsort(entries, count, sizeof *entries, namesakes_together);
    for (size_t first = 0, end; first < count; first = end) {
        struct type sum = entries[first].type;
        for (end = first + 1; end < count && by_name(&sum, &entries[end].type) == 0; end++) {
            sum.blocks += entries[end].type.blocks;
            sum.bytes += entries[end].type.bytes;
        }
        for (size_t i = first; i < end; i++)
            entries[i].type = sum;
    }
}

struct types types_in(const struct target *target, struct census *census)
{
    size_t count = census->count = tc_min(census->count, MOST_KINDS);
    struct entry *entries = new_array(count, sizeof *entries);
    struct types types = {new_array(count, sizeof *types.list),
                          .of_kind = new_array(count, sizeof *types.of_kind)};
    for (size_t i = 0; i < count; i++) {
        const struct kind *kind = &census->kinds[i];
        const char *name = kind->word ? type_name(target, kind->word) : NULL;
        entries[i] = (struct entry){{name, kind->class_size, kind->blocks, kind->bytes}, i};
        types.blocks += kind->blocks;
        types.bytes += kind->bytes;
    }
    sum_namesakes(entries, count);
    qsort(entries, count, sizeof *entries, largest_first);
    for (size_t i = 0; i < count; i++) {
        if (!i || namesakes_together(&entries[i - 1], &entries[i]) != 0)
            types.list[types.count++] = entries[i].type;
        types.of_kind[entries[i].kind] = types.count - 1;
    }
    free(entries);
    if (census->unsorted)
        say("there were too many first words to look up: %zu of the others may have types",
            census->unsorted);
    if (census->unreadable)
        say("could not read %zu guarded block%s, whose contents %s lacks; their types and pointers "
            "are unknown",
            census->unreadable, plural(census->unreadable), target->name);
    return types;
}

const char *title_of(const struct type *type)
{
    return type->name ? type->name : text_of("(others of up to %zu bytes)", type->class_size);
}
