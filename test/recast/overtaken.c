/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A lookup that takes no lock is stopped after each instruction, while its slab is recast. */
#include <sys/wait.h>
#include <unistd.h>

#include "arena/recast.h"
#include "arena/shelf.h"
#include "support/scenario.h"
#include "support/steps.h"

enum { OLD_SIZE = 128, BLOCKS = 1 << 14, SLABS = BLOCKS * OLD_SIZE / TC_SLAB_UNIT };
enum { STATUS_ENDED = 3, STATUS_SKIPPED = 77 };

/* A slab of any of these needs the same kind of record, so that one can come back to it. */
static const size_t SIZES[] = {2048, 1024, 4096};

static char *blocks[BLOCKS];
static char *survivor;
static size_t recasts, measured;

/* Recasts the slab under a block as a refill does, and reuses records as soon as one could. */
static void recast_under(const char *block, size_t size)
{
    struct tc_slab *slab = tc_slab_of(block);
    CHECK(slab != NULL);
    struct tc_shelf *donor = tc_shelf_of(slab);
    struct tc_arena *arena = tc_shelf_arena(donor);
    size_t cls = tc_class_of(size);
    struct tc_shelf *shelf = &arena->shelves[cls];
    unsigned kind = tc_survivors_record_kind(slab->span);

    tc_shelf_lock(shelf);
    CHECK(tc_lock_try(&donor->lock, TC_RANK_SHELF));
    struct tc_survivors *survivors = tc_arena_take_record(arena, kind);
    struct tc_slab *recast =
        tc_arena_take_record(arena, tc_slab_record_kind(tc_recast_blocks(slab, cls)));
    CHECK(survivors && recast && tc_recast_try(slab, cls, survivors));
    tc_shelf_remove(donor, slab);
    recast->shelf = shelf->number;
    tc_recast(slab, cls, survivors, recast);
    tc_shelf_add(shelf, recast);
    tc_shelf_file(shelf, recast, false);
    if (slab->survivors)
        tc_arena_put_record(arena, kind, slab->survivors);
    tc_arena_put_record(arena, tc_slab_record_kind(slab->blocks), slab);
    tc_shelf_unlock(donor);
    tc_shelf_unlock(shelf);
}

/* Each recast hands the old record of survivors to a slab that has none at the same offset. */
static void overtake(void)
{
    const struct tc_slab *first = tc_slab_of(survivor);

    for (size_t i = 1; i <= recasts; i++) {
        recast_under(survivor, SIZES[i]);
        /* Both records of this other slab are of other kinds. */
        recast_under(blocks[i * (BLOCKS / SLABS) + BLOCKS / SLABS / 2], 64);
    }
    CHECK((tc_slab_of(survivor) == first) == (recasts == 2));
}

static void measure(void)
{
    measured = ALLOC(malloc_usable_size)(survivor);
}

/* False if the lookup ended before that step. */
static bool is_right_when_overtaken_at(size_t step)
{
    int status;
    pid_t child = fork_child();

    if (child == 0) {
        if (!stop_at_step(measure, step, overtake))
            _exit(STATUS_ENDED);
        CHECK(measured == OLD_SIZE);
        tcalloc_check_heap();
        _exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
    if (WEXITSTATUS(status) == STATUS_SKIPPED)
        skip_test("a thread cannot step through itself here");
    CHECK(WEXITSTATUS(status) == 0 || WEXITSTATUS(status) == STATUS_ENDED);
    return WEXITSTATUS(status) == 0;
}

/* After one recast the slab has another record. After two it has the first again. */
SCENARIO(measures_a_survivor_during_recasts)
{
    for (size_t i = 0; i < BLOCKS; i++)
        blocks[i] = ALLOC(malloc)(OLD_SIZE);
    survivor = blocks[0];
    CHECK(is_aligned(survivor, TC_SLAB_UNIT));
    for (size_t i = 1; i < BLOCKS; i++) {
        if (i % (BLOCKS / SLABS) != BLOCKS / SLABS / 2)
            ALLOC(free)(blocks[i]);
    }
    tcalloc_thread_flush();
    recast_under(survivor, SIZES[0]);
    for (recasts = 1; recasts < COUNT_OF(SIZES); recasts++) {
        size_t step = 1;
        while (is_right_when_overtaken_at(step))
            step++;
        CHECK(step > 1);
    }
}
