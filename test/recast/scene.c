/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Building the scene. Nothing here lets the C library allocate, so every block is known. */
#include "recast/scene.h"

#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#define GENERATION_BYTES (4 * MIB)
/* So far apart, on average, that whole pages between survivors are free. */
#define SURVIVOR_SPACING (16 * KIB)

struct scene scene;

static void add_generation(size_t size, uint64_t *random)
{
    static char *made[GENERATION_BYTES / 16];
    size_t one_in = size * 4 > SURVIVOR_SPACING ? 4 : SURVIVOR_SPACING / size;

    for (size_t i = 0; i < GENERATION_BYTES / size; i++) {
        made[i] = malloc(size);
        CHECK(made[i] && malloc_usable_size(made[i]) == size);
        stamp(made[i], size, (uintptr_t)made[i]);
    }
    for (size_t i = 0; i < GENERATION_BYTES / size; i++) {
        if (random_below(random, one_in)) {
            scene_free(&(struct held){made[i], size});
        } else {
            CHECK(scene.count < COUNT_OF(scene.blocks));
            scene.blocks[scene.count++] = (struct held){made[i], size};
        }
        made[i] = NULL; /* or a leak scan would take it for a pointer to a later block */
    }
    tcalloc_thread_flush();
    scene.newest_size = size;
}

bool is_in_unit(const struct held *block)
{
    return (uintptr_t)block->start - (uintptr_t)scene.unit < UNIT;
}

static bool unit_has_every_size(char **sizes)
{
    for (; *sizes; sizes++) {
        size_t size = parse_number(*sizes);
        size_t count = 0;
        for_each_held (block)
            count += block->size == size && is_in_unit(block);
        if (count < 2)
            return false;
    }
    return true;
}

static bool unit_has_a_purged_page(void)
{
    unsigned char resident[UNIT / (4 * KIB)];

    CHECK(mincore(scene.unit, UNIT, resident) == 0);
    return memchr(resident, 0, UNIT / page_size());
}

static bool find_unit(char **sizes, bool purged)
{
    for_each_held (block) {
        scene.unit = block->start - (uintptr_t)block->start % UNIT;
        if (unit_has_every_size(sizes) && (!purged || unit_has_a_purged_page()))
            return true;
    }
    return false;
}

/* A free that finds no room in its bin goes the slow way, which would hide the quick checks. */
static void give_bin_room(size_t size)
{
    size_t freed = 0;

    for_each_held (block) {
        if (block->size == size && !is_in_unit(block) && freed++ < 2)
            scene_free(block);
    }
}

void scene_build(char **arguments)
{
    bool trimmed = strcmp(arguments[0], "trimmed") == 0;
    bool outlived = strcmp(arguments[0], "outlived") == 0;
    uint64_t random = 1;

    CHECK((trimmed || outlived || strcmp(arguments[0], "mixed") == 0) && arguments[1] &&
          arguments[2]);
    for (char **size = arguments + 1; *size; size++)
        add_generation(parse_number(*size), &random);
    if (trimmed)
        malloc_trim(0);
    bool a_slab_was_recast = find_unit(arguments + 1, trimmed && page_size() == 4 * KIB);
    CHECK(a_slab_was_recast);
    for_each_held (block) {
        if (outlived && block->size != scene.newest_size)
            scene_free(block);
    }
    tcalloc_thread_flush();
    for (char **size = arguments + 1; *size; size++)
        give_bin_room(parse_number(*size));
}

void scene_free(struct held *block)
{
    CHECK(has_stamp(block->start, block->size, block->size, (uintptr_t)block->start));
    free(block->start);
    block->start = NULL;
}

void scene_end(void)
{
    tcalloc_check_heap();
    for_each_held (block)
        scene_free(block);
    tcalloc_check_heap();
    tcalloc_thread_flush();
    tcalloc_check_heap();
}

static sigjmp_buf after_abort;

static void jump_back(int number)
{
    siglongjmp(after_abort, number);
}

/* Thousands of misuses are tried, and a process for each would take too long. */
const char *report_of(void (*misuse)(char *pointer, size_t size), char *pointer, size_t size)
{
    static char text[4096];
    static int ends[2], real_stderr;

    if (!real_stderr) {
        real_stderr = dup(STDERR_FILENO);
        CHECK(pipe2(ends, O_NONBLOCK) == 0);
    }
    signal(SIGABRT, jump_back);
    dup2(ends[1], STDERR_FILENO);
    if (!sigsetjmp(after_abort, 1)) {
        misuse(pointer, size);
        dup2(real_stderr, STDERR_FILENO);
        CHECK(!"the misuse was caught");
    }
    dup2(real_stderr, STDERR_FILENO);
    signal(SIGABRT, SIG_DFL);
    ssize_t length = read(ends[0], text, sizeof text - 1);
    CHECK(length > 0);
    text[length] = '\0';
    return text;
}
