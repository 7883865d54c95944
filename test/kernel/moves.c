/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Large blocks that are built from the pages of freed ones. */
#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kernel/kernel.h"
#include "kernel/sweep.h"
#include "model/shadow.h"
#include "span/mappings.h"
#include "span/resident.h"
#include "support/scenario.h"
#include "sys/memory.h"
#include "sys/options.h"

enum { PIECES = 8 };
#define PIECE (6 * MIB)
#define WHOLE (11 * MIB)

static char *pieces[PIECES];

/* Leaves gaps that together hold a WHOLE block, though none does alone. */
static void make_gaps(void (*before_free)(char *piece))
{
    for (size_t i = 0; i < PIECES; i++) {
        CHECK((pieces[i] = ALLOC(malloc)(PIECE)) != NULL);
        memset(pieces[i], (int)i + 1, PIECE);
    }
    for (size_t i = 0; i < PIECES; i += 2) {
        if (before_free)
            before_free(pieces[i]);
        ALLOC(free)(pieces[i]);
    }
}

static void check_neighbours(void)
{
    for (size_t i = 1; i < PIECES; i += 2)
        CHECK(is_filled(pieces[i], PIECE, (int)i + 1));
    tcalloc_check_heap();
    check_spaces();
    kernel_check_stranger();
}

SCENARIO(gaps_serve_a_larger_block)
{
    make_gaps(NULL);
    size_t held = tc_resident_bytes();
    size_t in_use = bytes_in_use();
    size_t faults = page_faults();
    char *block = ALLOC(malloc)(WHOLE);

    CHECK(block != NULL && kernel_calls(CALL_MOVE) > 0);
    memset(block, 9, WHOLE);
    CHECK_AT_MOST(page_faults() - faults, (size_t)50);
    CHECK_AT_MOST(tc_resident_bytes(), held);
    CHECK(bytes_in_use() == in_use + ALLOC(malloc_usable_size)(block));
    check_neighbours();
}

SCENARIO(calloc_clears_moved_pages)
{
    make_gaps(NULL);
    char *block = ALLOC(calloc)(1, WHOLE);

    CHECK(block != NULL && kernel_calls(CALL_MOVE) > 0 && is_filled(block, WHOLE, 0));
}

SCENARIO(moves_need_no_room_under_the_limit)
{
    make_gaps(NULL);
    tc_options.limit = tc_resident_bytes();
    CHECK(ALLOC(malloc)(WHOLE) != NULL && tc_resident.purged == 0);
    check_neighbours();
}

static void *whole_pages_of(char *piece)
{
    return tc_align_up(piece, tc_page_size);
}

static void lock_part(char *piece)
{
    if (mlock(whole_pages_of(piece + 3 * MIB), 16 * KIB) != 0)
        skip_test("this process may not lock memory");
}

static void advise_part(char *piece)
{
    CHECK(madvise(whole_pages_of(piece + 3 * MIB), 64 * KIB, MADV_HUGEPAGE) == 0 ||
          errno == EINVAL);
}

/* Argument: lock or advise. Either splits a mapping inside a region. A child reads the result. */
SCENARIO(split_mappings_do_no_harm)
{
    make_gaps(strcmp(arguments[0], "lock") == 0 ? lock_part : advise_part);
    char *block = ALLOC(calloc)(1, WHOLE);

    CHECK(block != NULL && kernel_calls(CALL_MOVE) > 0 && is_filled(block, WHOLE, 0));
    memset(block, 9, WHOLE);
    pid_t child = fork_child();
    if (child == 0)
        _exit(!is_filled(block, WHOLE, 9));
    await_child(child);
    ALLOC(free)(block);
    ALLOC(malloc_trim)(0);
    check_neighbours();
}

static void move_and_recover(void)
{
    char *block = ALLOC(malloc)(WHOLE);

    CHECK(block || (errno == ENOMEM && kernel_refusals() > 0));
    kernel_refuse(0, 0);
    if (block)
        stamp(block, WHOLE, 1);
    char *next = ALLOC(calloc)(1, WHOLE);
    CHECK(next != NULL && is_filled(next, WHOLE, 0));
    CHECK(!block || has_stamp(block, WHOLE, SIZE_MAX, 1));
    check_neighbours();
    ALLOC(free)(block);
    ALLOC(free)(next);
    ALLOC(malloc_trim)(0);
    check_neighbours();
}

/* Argument: how many calls in a row are refused. */
SCENARIO(refuses_each_step_of_a_move)
{
    make_gaps(NULL);
    for (enum aftermath aftermath = 0; aftermath < AFTERMATHS; aftermath++) {
        kernel_set_aftermath(aftermath);
        CHECK(refuse_in_turn(parse_number(arguments[0]), 1, move_and_recover) > WHOLE / (2 * MIB));
    }
}

enum { MODEL_SLOTS = 12, MODEL_STEPS = 150 };

static struct {
    atomic_bool taken;
    struct shadow record;
} slots[MODEL_SLOTS];

static void *change_large_blocks(void *index)
{
    uint64_t random = (size_t)index << 32;

    for (size_t step = 0; step < MODEL_STEPS; step++) {
        size_t slot = random_below(&random, MODEL_SLOTS);
        struct shadow *record = &slots[slot].record;
        size_t size = random_size(&random, 21, 26);
        if (atomic_exchange(&slots[slot].taken, true))
            continue;
        if (!record->block)
            shadow_allocate(record, size, &random);
        else if (step % 4 == 0)
            shadow_resize(record, size, &random);
        else
            shadow_free(record, &random);
        atomic_store(&slots[slot].taken, false);
        if (step % 50 == 49) {
            pid_t child = fork_child();
            if (child == 0) {
                tcalloc_check_heap();
                _exit(0);
            }
            await_child(child);
        }
    }
    return NULL;
}

/* Needs strategy=speed, since the model does not fill its blocks. */
SCENARIO(moves_follow_the_model)
{
    run_threads(4, change_large_blocks);
    tcalloc_check_heap();
    check_spaces();
    CHECK(kernel_calls(CALL_MOVE) > 0);
}

/* The limit leaves no room for a copy. A bet on huge pages has split the block's mapping. */
SCENARIO(invited_block_grows_without_a_copy)
{
    const size_t size = MEDIUM_MAX + 9 * MIB;
    char *block = NULL;

    for (int i = 0; i < 2; i++) {
        CHECK((block = ALLOC(malloc)(size)) != NULL);
        memset(block, 1, size);
    }
    tc_options.limit = tc_resident_bytes() + size * 3 / 4;
    block = ALLOC(realloc)(block, size + 4 * MIB);
    CHECK(block != NULL && is_filled(block, size, 1));
}

enum { MAPPINGS_LEFT = 24, ATTEMPTS = 3 * MAPPINGS_LEFT };

/* Gives small blocks mappings of their own until little of the budget is left. */
static void use_up_most_mappings(void)
{
    tc_options.mmap_threshold = 32 * KIB;
    while (tc_mappings_allow(MAPPINGS_LEFT + 1))
        CHECK(ALLOC(malloc)(32 * KIB) != NULL);
    tc_options.mmap_threshold = TC_UNSET;
}

/* The spaces go on growing, by a mapping for each 64 MiB at most. */
static void check_new_mappings(size_t before, size_t bytes_mapped)
{
    CHECK(!tc_mappings_allow(MAPPINGS_LEFT / 4));
    CHECK_AT_MOST(count_mappings() - before, MAPPINGS_LEFT + bytes_mapped / TC_MOST_MAPPING + 4);
    tcalloc_check_heap();
    check_spaces();
}

/* Each block is larger than the gap that the one before has left. */
SCENARIO(moves_stop_at_the_budget)
{
    size_t moves_when_spent = 0;
    size_t total = 0;

    use_up_most_mappings();
    size_t before = count_mappings();
    for (size_t i = 0; i < ATTEMPTS; i++) {
        size_t size = 5 * MIB + i * 64 * KIB;
        char *block = ALLOC(malloc)(size);
        CHECK(block != NULL && ALLOC(malloc)(4 * MIB - 64 * KIB) != NULL);
        block[0] = block[size - 1] = 1;
        ALLOC(free)(block);
        total += size;
        if (!moves_when_spent && !tc_mappings_allow(1))
            moves_when_spent = kernel_calls(CALL_MOVE);
    }
    CHECK(moves_when_spent > 0 && kernel_calls(CALL_MOVE) == moves_when_spent);
    check_new_mappings(before, total);
}

SCENARIO(holes_stop_at_the_budget)
{
    const size_t size = TC_LEAST_HOLE + MIB;
    char *blocks[ATTEMPTS];

    for (size_t i = 0; i < ATTEMPTS; i++) {
        CHECK((blocks[i] = ALLOC(malloc)(size)) != NULL);
    }
    use_up_most_mappings();
    size_t before = count_mappings();
    for (size_t i = 0; i < ATTEMPTS; i++) {
        memset(blocks[i], 1, KIB);
        CHECK(ALLOC(realloc)(blocks[i], 512 * KIB) == blocks[i]);
    }
    ALLOC(malloc_trim)(0);
    for (size_t i = 0; i < ATTEMPTS; i++)
        CHECK(is_filled(blocks[i], KIB, 1));
    check_new_mappings(before, 0);
}
