/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reading of words, numbers and sizes. */
#include "sys/words.h"

#include <stdio.h>

#include "unit/suite.h"

PLAIN_SUITE(words);

/* A digit follows each word, so that reading past its end shows. */
static struct tc_word word(const char *text)
{
    static char padded[64];

    snprintf(padded, sizeof padded, "%s7", text);
    return (struct tc_word){padded, strlen(text)};
}

Test(words, names_match_in_any_case_and_slips_are_counted)
{
    assert_true(tc_word_is(word("Huge-PAGES"), "huge_pages"));
    assert_true(!tc_word_is(word("huge"), "huge_pages") && !tc_word_is(word("logs"), "log"));
    assert_equal(tc_word_distance(word("DEBUG"), "debug"), 0);
    assert_equal(tc_word_distance(word("debg"), "debug"), 1);
    assert_equal(tc_word_distance(word("cache"), "cache_budget"), 1);
    assert_equal(tc_word_distance(word("kitten"), "sitting"), 3);
    assert_equal(tc_word_distance(word(""), "limit"), 5);
}

Test(words, numbers_are_read_up_to_the_largest)
{
    size_t n;

    assert_true(tc_word_to_number(word("18446744073709551615"), &n) && n == SIZE_MAX);
    assert_true(tc_word_to_number(word("0XfF"), &n) && n == 255);
    assert_true(tc_word_to_number(word("010"), &n) && n == 10);
    const char *bad[] = {"", "0x", "-1", "1f", "18446744073709551616", "0x10000000000000000"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        cr_assert_not(tc_word_to_number(word(bad[i]), &n), "%s", bad[i]);
}

Test(words, sizes_take_units_and_never_wrap)
{
    const struct {
        const char *text;
        size_t size;
    } good[] = {{"0", 0},
                {"12b", 12},
                {"64k", 64 * KIB},
                {"64 MB", 64 * MIB},
                {"64MiB", 64 * MIB},
                {"1.5g", 1536 * MIB},
                {"0.0625m", 64 * KIB},
                {"2T", MIB * MIB * 2}};
    const char *bad[] = {"",    "m",    "1.5", "1.5b",     "1.m",       "1q",
                         "1mm", "1kbb", "-1k", "8388608t", "16777217t", "9223372036854775808"};
    size_t size;

    for (size_t i = 0; i < COUNT_OF(good); i++)
        cr_assert(tc_word_to_size(word(good[i].text), &size) && size == good[i].size, "%s",
                  good[i].text);
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        cr_assert_not(tc_word_to_size(word(bad[i]), &size), "%s", bad[i]);
}

Test(words, percentages_run_from_none_to_the_whole)
{
    const char *bad[] = {"%", "50", "-5%", "100.000001%", "101%", "5%%", "5k%", "184467440738%"};
    size_t parts;

    assert_true(tc_word_to_percentage(word("0%"), &parts) && parts == 0);
    assert_true(tc_word_to_percentage(word("12.5 %"), &parts) && parts == TC_PARTS_IN_WHOLE / 8);
    assert_true(tc_word_to_percentage(word("100%"), &parts) && parts == TC_PARTS_IN_WHOLE);
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        cr_assert_not(tc_word_to_percentage(word(bad[i]), &parts), "%s", bad[i]);
}
