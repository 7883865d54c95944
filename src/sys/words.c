/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Words, numbers and sizes. */
#include "sys/words.h"

#include "base/bits.h"

#include <string.h>

#define LONGEST_NAME 31

static int fold(char c)
{
    if (c >= 'A' && c <= 'Z')
        return c - 'A' + 'a';
    return c == '-' ? '_' : c;
}

static bool starts_with(struct tc_word word, const char *name, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (i == word.length || fold(word.start[i]) != name[i])
            return false;
    }
    return true;
}

static struct tc_word after(struct tc_word word, size_t count)
{
    return (struct tc_word){word.start + count, word.length - count};
}

struct tc_word tc_word_trim(struct tc_word word)
{
    while (word.length && strchr(TC_BLANKS, word.start[word.length - 1]))
        word.length--;
    return word.length ? after(word, strspn(word.start, TC_BLANKS)) : word;
}

bool tc_word_is(struct tc_word word, const char *name)
{
    return word.length == strlen(name) && starts_with(word, name, word.length);
}

/* The edit distance, except that a name cut short is one slip however much is missing. */
size_t tc_word_distance(struct tc_word word, const char *name)
{
    size_t length = strnlen(name, LONGEST_NAME);
    if (word.length > 2 && word.length < length && starts_with(word, name, word.length))
        return 1;
    size_t row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; i < word.length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (fold(word.start[i]) != name[j - 1]);
            diagonal = row[j];
            row[j] = tc_min(replaced, tc_min(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

static unsigned digit_value(char c)
{
    if (c >= '0' && c <= '9')
        return (unsigned)(c - '0');
    return fold(c) >= 'a' && fold(c) <= 'f' ? (unsigned)(fold(c) - 'a' + 10) : 16;
}

/* Takes the leading digits off the word. Fails if there are none, or too many. */
static bool take_digits(struct tc_word *word, unsigned base, size_t *number)
{
    const char *first = word->start;
    *number = 0;
    for (; word->length && digit_value(*word->start) < base; *word = after(*word, 1)) {
        if (__builtin_mul_overflow(*number, base, number) ||
            __builtin_add_overflow(*number, digit_value(*word->start), number))
            return false;
    }
    return word->start != first;
}

bool tc_word_to_number(struct tc_word word, size_t *number)
{
    bool hexadecimal = starts_with(word, "0x", 2);
    if (hexadecimal)
        word = after(word, 2);
    return take_digits(&word, hexadecimal ? 16 : 10, number) && word.length == 0;
}

bool tc_word_to_c_number(struct tc_word word, size_t *number)
{
    struct tc_word rest = word;
    return (starts_with(word, "0", 1) && take_digits(&rest, 8, number) && rest.length == 0) ||
           tc_word_to_number(word, number);
}

static struct tc_word after_blanks(struct tc_word word)
{
    while (starts_with(word, " ", 1))
        word = after(word, 1);
    return word;
}

/* Returns zero for anything but a unit. */
static size_t unit_value(struct tc_word word)
{
    static const char prefixes[] = "kmgt";
    if (tc_word_is(word, "b"))
        return 1;
    const char *prefix = word.length ? strchr(prefixes, fold(*word.start)) : NULL;
    if (!prefix)
        return 0;
    word = after(word, 1);
    if (word.length && !tc_word_is(word, "b") && !tc_word_is(word, "i") && !tc_word_is(word, "ib"))
        return 0;
    return TC_KIB << (10 * (prefix - prefixes));
}

/* whole + fraction / scale */
struct decimal {
    size_t whole, fraction, scale;
};

static bool take_decimal(struct tc_word *word, struct decimal *number)
{
    const size_t most_places = 6;
    *number = (struct decimal){.scale = 1};
    if (!take_digits(word, 10, &number->whole))
        return false;
    if (!starts_with(*word, ".", 1))
        return true;
    *word = after(*word, 1);
    size_t before = word->length;
    if (!take_digits(word, 10, &number->fraction) || before - word->length > most_places)
        return false;
    for (size_t places = before - word->length; places > 0; places--)
        number->scale *= 10;
    return true;
}

static bool multiply(struct decimal number, size_t unit, size_t *product)
{
    if (number.whole >= PTRDIFF_MAX / unit)
        return false;
    *product = number.whole * unit + number.fraction * unit / number.scale;
    return true;
}

bool tc_word_to_size(struct tc_word word, size_t *size)
{
    if (tc_word_to_number(word, size))
        return *size <= PTRDIFF_MAX;
    struct decimal number;
    if (!take_decimal(&word, &number))
        return false;
    size_t unit = unit_value(after_blanks(word));
    return unit && !(unit == 1 && number.fraction) && multiply(number, unit, size);
}

bool tc_word_to_percentage(struct tc_word word, size_t *parts)
{
    struct decimal number;
    return take_decimal(&word, &number) && tc_word_is(after_blanks(word), "%") &&
           multiply(number, TC_PARTS_IN_WHOLE / 100, parts) && *parts <= TC_PARTS_IN_WHOLE;
}
