/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sampled and guarded blocks that change hands, while the profile and the heap are looked at. */
#include "profile/api.h"

#include <signal.h>
#include <unistd.h>

#define WORKERS 3
#define ROUNDS 4000

struct parcel {
    size_t size;
    char bytes[];
};

static struct parcel *parcels[64];
static size_t finished;

static struct parcel *resized(struct parcel *parcel, size_t size)
{
    size_t kept = !parcel ? 0 : parcel->size < size ? parcel->size : size;

    parcel = realloc(parcel, sizeof *parcel + size);
    CHECK(parcel && is_filled(parcel->bytes, kept, 7));
    CHECK(tcalloc_remaining_bytes(parcel->bytes + size - 1) >= 1);
    parcel->size = size;
    memset(parcel->bytes, 7, size);
    return parcel;
}

static void trade(uint64_t state)
{
    for (size_t i = 0; i < ROUNDS; i++) {
        struct parcel **place = &parcels[random_below(&state, COUNT_OF(parcels))];
        struct parcel *parcel = __atomic_exchange_n(place, NULL, __ATOMIC_ACQ_REL);

        parcel = resized(parcel, 1 + random_size(&state, 3, 16));
        if (i % 4 == 0)
            free_sized(parcel, sizeof *parcel + parcel->size);
        else
            free(__atomic_exchange_n(place, parcel, __ATOMIC_ACQ_REL));
    }
    __atomic_add_fetch(&finished, 1, __ATOMIC_RELEASE);
}

static int check_address(const struct tcalloc_block *block, void *unused)
{
    CHECK(block->address && is_aligned(block->address, 16));
    return unused != NULL;
}

static void meddle(void)
{
    do {
        tcalloc_profile_stop();
        CHECK(tcalloc_heap_walk(check_address, NULL) == 0);
        CHECK(tcalloc_profile_start(NULL) == 0 && tcalloc_profile_dump() == 0);
        kill(getpid(), SIGUSR2);
        tcalloc_check_heap();
        usleep(5000);
    } while (__atomic_load_n(&finished, __ATOMIC_ACQUIRE) < WORKERS);
}

static void *play_part(void *index)
{
    if (index)
        trade((uintptr_t)index);
    else
        meddle();
    return NULL;
}

/* The threads are made once beforehand, unsampled, since libc keeps some of their blocks. */
static void *do_nothing(void *unused)
{
    static size_t arrived;

    __atomic_add_fetch(&arrived, 1, __ATOMIC_RELAXED);
    while (__atomic_load_n(&arrived, __ATOMIC_RELAXED) <= WORKERS)
        usleep(100);
    return unused;
}

SCENARIO(trades)
{
    run_threads(WORKERS + 1, do_nothing);
    run_threads(WORKERS + 1, play_part);
    for (size_t i = 0; i < COUNT_OF(parcels); i++)
        free(parcels[i]);
}
