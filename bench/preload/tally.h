/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The totals that holds.c keeps, in a table that takes no lock and allocates nothing. */
#ifndef BENCH_TALLY_H
#define BENCH_TALLY_H

#include "common/util.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>

#define TALLY_BITS 16
#define TALLIES ((size_t)1 << TALLY_BITS)

static const struct {
    long number;
    const char *name;
} system_calls[] = {
    {SYS_futex, "futex"},       {SYS_madvise, "madvise"}, {SYS_mmap, "mmap"},
    {SYS_mprotect, "mprotect"}, {SYS_mremap, "mremap"},   {SYS_munmap, "munmap"},
};
#define SYSTEM_CALL_KINDS (LENGTH(system_calls) + 1)

/* Of one lock as taken by one caller; or, with no caller, of one written address. */
typedef struct {
    _Atomic uint64_t key;
    const void *object, *caller;
    _Atomic int64_t count, nanoseconds, system_calls[SYSTEM_CALL_KINDS];
} tally;

static tally tallies[TALLIES];

static inline size_t system_call_index(long number)
{
    size_t index = 0;
    while (index < LENGTH(system_calls) && system_calls[index].number != number)
        index++;
    return index;
}

static inline const char *system_call_name(size_t index)
{
    return index < LENGTH(system_calls) ? system_calls[index].name : "other";
}

static inline tally *tally_for(const void *object, const void *caller)
{
    uint64_t key = random_seed(random_seed((uintptr_t)object) + (uintptr_t)caller);
    for (size_t probe = 0; probe < TALLIES; probe++) {
        tally *each = &tallies[((key >> (64 - TALLY_BITS)) + probe) % TALLIES];
        uint64_t found = each->key;
        if (found == 0 && atomic_compare_exchange_strong(&each->key, &found, key)) {
            each->object = object;
            each->caller = caller;
            return each;
        }
        if (found == key)
            return each;
    }
    abort();
}

#endif
