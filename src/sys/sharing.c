/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The report of a build that counts sharing. */
#include "sys/sharing.h"

#include "sys/log.h"

size_t tc_sharing_counts[TC_SHARING_KINDS];

void tc_sharing_print(void)
{
    const size_t *counts = tc_sharing_counts;
    tc_log("sharing: arena_locks=%zu shard_locks=%zu global_locks=%zu arena_writes=%zu "
           "global_writes=%zu",
           counts[TC_ARENA_LOCKS], counts[TC_SHARD_LOCKS], counts[TC_GLOBAL_LOCKS],
           counts[TC_ARENA_WRITES], counts[TC_GLOBAL_WRITES]);
}
