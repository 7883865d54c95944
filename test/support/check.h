/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checks for plain programs: a failure names its line and ends the process with status 1. */
#ifndef TEST_SUPPORT_CHECK_H
#define TEST_SUPPORT_CHECK_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))
#define CHECK_AT_MOST(value, limit) \
    check_at_most(__FILE__, __LINE__, #value " <= " #limit, value, limit)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

__attribute__((noreturn)) void check_failed(const char *file, int line, const char *text);
void check_at_most(const char *file, int line, const char *text, size_t value, size_t limit);

/* Ends the process in the way that the harness reports as a skipped test. */
__attribute__((noreturn)) void skip_test(const char *reason);

/* Reads a decimal or hexadecimal argument, or fails. */
size_t parse_number(const char *text);

#ifdef __cplusplus
}
#endif

#endif
