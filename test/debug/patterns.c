/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Every version of the fill and the validator, and the inline path, against a byte loop. */
#include <stdio.h>

#include "debug/pattern.h"
#include "support/scenario.h"

enum { LONGEST = 600, WIDEST = 32, BYTE = 0xdf, OUTSIDE = 0x11 };

static void inline_fill(char *start, size_t size, uint8_t byte)
{
    tc_pattern_fill(start, size, byte);
}

static bool inline_holds(const char *start, size_t size, uint8_t byte)
{
    return tc_pattern_holds(start, size, byte);
}

static void check_range(const struct tc_pattern_version *version, size_t skew, size_t size)
{
    static _Alignas(WIDEST) char buffer[LONGEST + 6 * WIDEST];
    size_t from = 2 * WIDEST + skew;
    char *start = buffer + from;

    memset(buffer, OUTSIDE, sizeof buffer);
    version->fill(start, size, BYTE);
    for (size_t i = 0; i < sizeof buffer; i++)
        CHECK((uint8_t)buffer[i] == (i >= from && i < from + size ? BYTE : OUTSIDE));
    CHECK(version->holds(start, size, BYTE));
    for (size_t i = 0; i < size; i++) {
        start[i] = (char)(BYTE ^ 1 << (i + size) % 8);
        CHECK(!version->holds(start, size, BYTE));
        start[i] = (char)BYTE;
    }
}

static void check_version(const struct tc_pattern_version *version)
{
    for (size_t skew = 0; skew < WIDEST; skew++) {
        for (size_t size = 0; size <= LONGEST; size++)
            check_range(version, skew, size);
    }
}

SCENARIO(agree)
{
    const struct tc_pattern_version *versions;
    size_t count = tc_pattern_versions(&versions);

    CHECK(count >= 3);
    for (size_t i = 0; i < count; i++)
        check_version(&versions[i]);
    tc_pattern_init();
    check_version(&(struct tc_pattern_version){"inline", inline_fill, inline_holds});
}

/* For an emulator, which takes long over each. Prints the name of the one that it checked. */
SCENARIO(chosen_agrees)
{
    tc_pattern_init();
    check_version(&tc_pattern);
    puts(tc_pattern.name);
}
