/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Prints the reports of a heap whose contents are known. */
#include <stdio.h>

#include "support/scenario.h"

/* Prints mallinfo2's bytes in use on stdout, and malloc_stats on stderr. */
SCENARIO(malloc_stats)
{
    chain_allocate(KIB, 10 * MIB);
    chain_allocate(MIB, 10 * MIB);
    chain_free(chain_allocate(200 * MIB, 400 * MIB));
    chain_allocate(40 * MIB, 40 * MIB);
    size_t in_use = bytes_in_use();
    malloc_stats();
    printf("%zu\n", in_use);
}

SCENARIO(malloc_info)
{
    chain_allocate(KIB, 10 * MIB);
    filled_block(48, 1);
    chain_allocate(40 * MIB, 80 * MIB);
    CHECK(malloc_info(0, stdout) == 0);
}
