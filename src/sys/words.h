/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading the words and numbers that people type. Nothing here depends on the locale. */
#ifndef TC_SYS_WORDS_H
#define TC_SYS_WORDS_H

#include "base/compiler.h"

/* Part of a longer string. */
struct tc_word {
    const char *start;
    size_t length;
};

/* For a "%.*s" format. */
#define TC_WORD(word) (int)(word).length, (word).start

#define TC_BLANKS " \t\r\n"

/* Without the blanks at either end. */
struct tc_word tc_word_trim(struct tc_word word);
/* Letter case is ignored, and '-' is '_'. */
bool tc_word_is(struct tc_word word, const char *name);
/* How many slips of the finger lie between the word and the name. */
size_t tc_word_distance(struct tc_word word, const char *name);
/* Decimal, or hexadecimal after 0x. */
bool tc_word_to_number(struct tc_word word, size_t *number);
/* The same, but octal after a leading zero, as glibc and jemalloc read their settings. */
bool tc_word_to_c_number(struct tc_word word, size_t *number);
/* A number, or a decimal with a unit: 64m, 64 MB, 1.5GiB. Units are powers of 1,024. */
bool tc_word_to_size(struct tc_word word, size_t *size);

#define TC_PARTS_IN_WHOLE ((size_t)100 * 1000 * 1000)
/* From 0% to 100%: 80%, 12.5 %. */
bool tc_word_to_percentage(struct tc_word word, size_t *parts);

#endif
