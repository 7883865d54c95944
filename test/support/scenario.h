/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A helper program is a set of scenarios, and runs the one that its first argument names:
 *
 *     SCENARIO(grows) { size_t size = parse_number(arguments[0]); ... }
 *
 * The support library supplies main().
 */
#ifndef TEST_SUPPORT_SCENARIO_H
#define TEST_SUPPORT_SCENARIO_H

#include "support/allocator.h"
#include "support/blocks.h"
#include "support/check.h"
#include "support/process.h"
#include "support/random.h"

struct scenario {
    const char *name;
    void (*run)(char **arguments);
};

#define SCENARIO(name)                                                                  \
    static void scenario_##name(char **arguments);                                      \
    __attribute__((used, section("scenarios"))) static struct scenario entry_##name = { \
        #name, scenario_##name};                                                        \
    static void scenario_##name(__attribute__((unused)) char **arguments)

#endif
