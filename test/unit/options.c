/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Options that follow from others, when those change. */
#include "unit/suite.h"

HEAP_SUITE(options);

static void set(const char *setting)
{
    assert_equal(tcalloc_set_option(setting), 0);
}

Test(options, a_strategy_brings_its_budget_and_huge_pages_unless_they_were_given)
{
    set("strategy=memory");
    assert_true(tc_options.cache_budget == 8 * MIB && !tc_options.huge_pages);
    set("cache_budget=3m");
    set("strategy=speed");
    assert_true(tc_options.cache_budget == 3 * MIB && tc_options.huge_pages);
    set("huge_pages=1");
    set("strategy=memory");
    assert_true(tc_options.cache_budget == 3 * MIB && tc_options.huge_pages);
}

Test(options, a_check_leaves_debug_mode_off_if_that_was_asked_for)
{
    set("debug=0");
    set("break_at=1000000");
    assert_true(!tc_options.debug);
}
