/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Bad frees and overflowing copies in a recast slab. */
#include <stdarg.h>
#include <stdio.h>

#include "recast/scene.h"

static void by_free(char *pointer, size_t size)
{
    (void)size;
    free(pointer);
}

static void by_free_sized(char *pointer, size_t size)
{
    free_sized(pointer, size);
}

static void by_realloc(char *pointer, size_t size)
{
    opaque(realloc(pointer, size));
}

static void (*const releases[])(char *pointer, size_t size) = {by_free, by_free_sized, by_realloc};

__attribute__((format(printf, 2, 3))) static void must_say(const char *report, const char *format,
                                                           ...)
{
    char expected[200];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(expected, sizeof expected, format, arguments);
    va_end(arguments);
    if (!strstr(report, expected))
        fprintf(stderr, "no '%s' in: %s", expected, report);
    CHECK(strstr(report, expected));
}

static const struct held *block_around(const char *pointer)
{
    for_each_held (block) {
        if ((uintptr_t)pointer - (uintptr_t)block->start < block->size)
            return block;
    }
    return NULL;
}

static void refuse_address(char *pointer, void (*release)(char *pointer, size_t size))
{
    const struct held *block = block_around(pointer);

    if (block && block->start == pointer)
        return;
    const char *report = report_of(release, pointer, scene.newest_size);
    if (block)
        must_say(report, "invalid pointer %p (%td bytes into the %zu-byte block at %p)",
                 (void *)pointer, pointer - block->start, block->size, (void *)block->start);
    else
        must_say(report, strstr(report, "double free of") ? "double free of %p" : "pointer %p",
                 (void *)pointer);
}

/* That takes in the free blocks, those that a survivor blocks, and the grids of earlier sizes. */
SCENARIO(frees_every_other_address)
{
    uint64_t random = 2;

    scene_build(arguments);
    for (char *pointer = scene.unit; pointer < scene.unit + UNIT; pointer += 16) {
        refuse_address(pointer, releases[random_below(&random, COUNT_OF(releases))]);
        if (random_below(&random, 16) == 0)
            refuse_address(pointer + 1 + random_below(&random, 15), by_free);
    }
    scene_end();
}

static bool any_in_unit(void)
{
    for_each_held (block) {
        if (is_in_unit(block))
            return true;
    }
    return false;
}

/* The older generations go first, so the slab becomes ordinary on the way. */
SCENARIO(frees_each_block_twice)
{
    scene_build(arguments);
    for_each_held (block) {
        struct held was = *block;
        if (!is_in_unit(block))
            continue;
        /* A bin that has never been used would pass the block straight on. */
        free(malloc(was.size));
        scene_free(block);
        for (size_t i = 0; i < COUNT_OF(releases); i++) {
            const char *report = report_of(releases[i], was.start, was.size);
            /* The slab goes with its last block. */
            must_say(report,
                     any_in_unit() ? "double free of %p (%zu-byte block)" : "double free of %p",
                     (void *)was.start, was.size);
        }
        tcalloc_thread_flush();
        for (size_t i = 0; i < COUNT_OF(releases); i++)
            must_say(report_of(releases[i], was.start, was.size), " %p", (void *)was.start);
    }
    scene_end();
}

static void free_twice_unmarked(char *pointer, size_t size)
{
    free(malloc(size));
    free(opaque(pointer));
    memset(opaque(pointer), 0, 16);
    free(opaque(pointer));
    tcalloc_thread_flush();
}

/* The heap is not whole afterwards, so each run tries one block. */
static void free_twice_with_the_mark_wiped(char **arguments, bool newest)
{
    scene_build(arguments);
    for_each_held (block) {
        if (is_in_unit(block) && (block->size == scene.newest_size) == newest) {
            /* A survivor is back in its slab at once, and the write wipes the trace of its size. */
            must_say(report_of(free_twice_unmarked, block->start, block->size),
                     newest ? "double free of %p (%zu-byte block)" : " %p", (void *)block->start,
                     block->size);
            return;
        }
    }
    CHECK(!"there is such a block");
}

SCENARIO(wipes_a_survivors_mark)
{
    free_twice_with_the_mark_wiped(arguments, false);
}

SCENARIO(wipes_a_new_blocks_mark)
{
    free_twice_with_the_mark_wiped(arguments, true);
}

SCENARIO(frees_with_wrong_sizes)
{
    scene_build(arguments);
    for_each_held (block) {
        size_t wrong[] = {block->size + 1, block->size > 32 ? block->size / 4 : 4 * block->size};
        for (size_t i = 0; is_in_unit(block) && i < COUNT_OF(wrong); i++)
            must_say(report_of(by_free_sized, block->start, wrong[i]),
                     "invalid size %zu for %p (%zu-byte block)", wrong[i], (void *)block->start,
                     block->size);
    }
    for_each_held (block) {
        free_sized(block->start, block->size);
        block->start = NULL;
    }
    scene_end();
}

static void by_memcpy(char *pointer, size_t size)
{
    static const char source[SMALL_MAX + 1];

    memcpy(pointer, source, size);
}

SCENARIO(copies_up_to_and_past_the_end)
{
    scene_build(arguments);
    for_each_held (block) {
        size_t offsets[] = {0, 1, block->size / 2, block->size - 2, block->size - 1};
        for (size_t i = 0; is_in_unit(block) && i < COUNT_OF(offsets); i++) {
            size_t room = block->size - offsets[i];
            by_memcpy(block->start + offsets[i], room);
            stamp(block->start, block->size, (uintptr_t)block->start);
            must_say(report_of(by_memcpy, block->start + offsets[i], room + 1),
                     "write %zu bytes at offset %zu of %p (%zu-byte block)", room + 1, offsets[i],
                     (void *)block->start, block->size);
        }
    }
    scene_end();
}
