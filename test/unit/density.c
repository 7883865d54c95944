/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The evidence on which huge pages are asked for. */
#include <sys/mman.h>

#include "unit/suite.h"

PLAIN_SUITE(density);

Test(density, probes_tell_filled_from_empty_and_cannot_fault)
{
    char *area = tc_memory_map(MIB);

    area[0] = 1;
    assert_true(!tc_range_looks_filled(area, MIB));
    memset(area, 1, MIB);
    assert_true(tc_range_looks_filled(area, MIB) && tc_range_looks_filled(area, TC_PAGE));
    assert_equal(mprotect(area, MIB, PROT_NONE), 0);
    assert_true(!tc_range_looks_filled(area, MIB));
    assert_true(tc_memory_unmap(area, MIB) && !tc_range_looks_filled(area, MIB));
}

static bool wants_huge_pages_after(struct tc_density *density, int byte)
{
    char *witness = memset(tc_memory_map(MIB), byte, MIB);
    bool wanted = false;

    for (int i = 0; i < 64; i++) {
        tc_density_note(density, TC_USE_UNKNOWN, witness, MIB, MIB);
        wanted = tc_density_wants_huge_pages(density, 256 * MIB, MIB);
    }
    return wanted;
}

Test(density, huge_pages_follow_the_evidence_both_ways)
{
    struct tc_density density = {0};

    assert_true(!wants_huge_pages_after(&density, 0));
    assert_true(wants_huge_pages_after(&density, 1));
    assert_true(!tc_density_wants_huge_pages(&density, 0, TC_PAGE));
    assert_true(!tc_density_wants_huge_pages(&density, 256 * MIB, 65536 * MIB));
    assert_true(!wants_huge_pages_after(&density, 0));
}
