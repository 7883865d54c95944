/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The evidence on which huge pages are asked for. */
#include <sys/mman.h>

#include "span/usage.h"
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
