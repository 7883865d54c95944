/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Memory that the kernel will not take back, and huge pages that it will not give. */
#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support/scenario.h"

enum { BLOCKS = 2000, BLOCK_SIZE = 100 * KIB, LOCKED_SIZE = 32 * KIB };

/* Argument: one block in so many is locked, and freed without being unlocked. */
SCENARIO(frees_locked_blocks)
{
    static void *blocks[BLOCKS];
    size_t every = parse_number(arguments[0]);
    size_t before = resident_bytes();

    for (size_t i = 0; i < BLOCKS; i++) {
        blocks[i] = filled_block(i % every == every / 2 ? LOCKED_SIZE : BLOCK_SIZE, 1);
        if (i % every == every / 2 && mlock(blocks[i], LOCKED_SIZE) != 0)
            skip_test("memory cannot be locked here");
    }
    void *pins[] = {filled_block(BLOCK_SIZE, 1), blocks[0]};
    for (size_t i = 1; i < BLOCKS; i++)
        free(blocks[i]);
    malloc_trim(0);
    CHECK_AT_MOST(resident_bytes(), before + 4 * MIB + BLOCKS / every * 128 * KIB);
    tcalloc_check_heap();

    /* The locked pages still hold what was written. */
    for (size_t i = 0; i < BLOCKS; i++) {
        blocks[i] = calloc(1, i % 2 ? LOCKED_SIZE : BLOCK_SIZE);
        CHECK(blocks[i] && is_filled(blocks[i], i % 2 ? LOCKED_SIZE : BLOCK_SIZE, 0));
    }
    free(pins[0]);
    free(pins[1]);
}

/* The kernel counts every mapping against the limit, touched or not, unless a capability lifts it.
 */
SCENARIO(locks_all_as_a_small_daemon)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};

    if (setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){8 * MIB, 8 * MIB}) != 0)
        skip_test("so much memory cannot be locked here");
    CHECK(syscall(SYS_capset, &header, none) == 0);
    void *earlier = chain_allocate(100, 100 * KIB);
    CHECK(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
    chain_free(chain_allocate(KIB, MIB));
    chain_free(earlier);
    malloc_trim(0);
    void *zeroed = calloc(1, MIB);
    CHECK(zeroed && is_filled(zeroed, MIB, 0));
    tcalloc_check_heap();
}

/* A dense heap would get huge pages, and each would be faulted in ahead of its blocks. */
SCENARIO(turns_huge_pages_off)
{
    chain_allocate(KIB, 8 * MIB);
    if (prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) != 0)
        skip_test("this kernel cannot turn huge pages off");
    chain_allocate(KIB, 8 * MIB);
    for (int step = 0; step < 100; step++) {
        size_t before = resident_bytes();
        chain_allocate(KIB, 128 * KIB);
        CHECK_AT_MOST(resident_bytes(), before + MIB);
    }
}
