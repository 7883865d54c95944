/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The formatter, and the reading of words and sizes. */
#include "sys/text.h"

#include <limits.h>
#include <stdio.h>

#include "sys/words.h"
#include "unit/suite.h"

PLAIN_SUITE(text);
PLAIN_SUITE(words);

static char output[8192];
static size_t writes;

static void gather(void *context, const char *bytes, size_t length)
{
    (void)context;
    strncat(output, bytes, length);
    writes++;
}

TC_PRINTF(1) static const char *formatted(const char *format, ...)
{
    struct tc_text text = {.sink = gather};
    va_list arguments;

    output[0] = '\0';
    writes = 0;
    va_start(arguments, format);
    tc_text_add_list(&text, format, arguments);
    va_end(arguments);
    tc_text_flush(&text);
    return output;
}

#define assert_like_printf(...)                             \
    do {                                                    \
        char expected[200];                                 \
        snprintf(expected, sizeof expected, __VA_ARGS__);   \
        cr_assert_str_eq(formatted(__VA_ARGS__), expected); \
    } while (0)

Test(text, agrees_with_printf)
{
    assert_like_printf("%d %d %d %ld %ld", 0, INT_MIN, INT_MAX, LONG_MIN, LONG_MAX);
    assert_like_printf("%u %x %zu %zx %lu", UINT_MAX, UINT_MAX, SIZE_MAX, SIZE_MAX, 0UL);
    assert_like_printf("%5d|%-5d|%02x|%2u|%12zu", -42, 42, 7U, 12345U, (size_t)9);
    assert_like_printf("%s|%6s|%-6s|%.*s|%.*s|%c|%%", "", "ab", "ab", 2, "abc", 9, "abc", 'z');
    assert_like_printf("%p %p", (void *)output, (void *)UINTPTR_MAX);
}

Test(text, control_characters_in_arguments_are_escaped)
{
    cr_assert_str_eq(formatted("%s\n", "a\n\033\177\303\251"), "a\\x0a\\x1b\\x7f\303\251\n");
}

Test(text, a_short_message_is_one_write_and_a_long_one_loses_nothing)
{
    static char line[5000];

    formatted("%s %d", "short", 1);
    assert_equal(writes, 1);
    for (size_t i = 0; i < sizeof line - 1; i++)
        line[i] = (char)('a' + i % 23);
    cr_assert_str_eq(formatted("%s", line), line);
}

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
