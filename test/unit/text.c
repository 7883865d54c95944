/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The formatter. */
#include "sys/text.h"

#include <limits.h>
#include <stdio.h>

#include "unit/suite.h"

PLAIN_SUITE(text);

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
