/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The layouts of std::vector and std::string, as far as filling them needs. */
#include "compat/containers.h"

#include "api/cxx.h"
#include "api/exports.h"
#include "block/find.h"

#include <string.h>

/*
 * Defines name(), which gives the address of a function, or NULL. The reference is weak so that a
 * C program takes no operator from the archive, and it stays null if C++ arrives later, by dlopen.
 */
#define RUNTIME_SYMBOL(type, name, symbol)                                                    \
    extern __attribute__((weak)) type linked_##name __asm__(symbol);                          \
    static __typeof__(type) *name(void)                                                       \
    {                                                                                         \
        return &linked_##name ? &linked_##name : (__typeof__(type) *)tc_first_export(symbol); \
    }

typedef void *allocator(size_t size);
typedef void deleter(void *p);
typedef void *appender(void *string, const char *bytes, size_t length);

RUNTIME_SYMBOL(allocator, operator_new, "_Znwm")
RUNTIME_SYMBOL(allocator, operator_new_array, "_Znam")
RUNTIME_SYMBOL(deleter, operator_delete, "_ZdlPv")
RUNTIME_SYMBOL(appender, append_to_older_string, "_ZNSs6appendEPKcm")
RUNTIME_SYMBOL(appender, append_to_libcxx_string,
               "_ZNSt3__112basic_stringIcNS_11char_traitsIcEENS_9allocatorIcEEE6appendEPKcm")

/* libstdc++'s string since gcc 5. We fill it ourselves: a program need not have its `append`. */
struct string {
    char *text;
    size_t length;
    union {
        char short_text[16];
        size_t capacity; /* without the final zero */
    };
};

/* The arguments and results of the calls that may throw. */
struct attempt {
    allocator *allocate;
    appender *append;
    void *object;
    const char *bytes;
    size_t size;
};

static void call_new(void *argument)
{
    struct attempt *attempt = argument;
    attempt->object = attempt->allocate(attempt->size);
}

static void call_append(void *argument)
{
    struct attempt *attempt = argument;
    attempt->append(attempt->object, attempt->bytes, attempt->size);
}

static void *new_or_null(allocator *allocate, size_t size)
{
    struct attempt attempt = {.allocate = allocate, .size = size};
    if (allocate && operator_delete())
        tc_cxx_try(call_new, &attempt);
    return attempt.object;
}

void *tc_cxx_array_copy(const void *bytes, size_t size)
{
    void *copy = new_or_null(operator_new_array(), size);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

void *tc_cxx_vector_refill(struct tc_cxx_vector *vector, size_t size)
{
    char *items = new_or_null(operator_new(), size);
    if (!items)
        return NULL;
    if (vector->start)
        operator_delete()(vector->start);
    *vector = (struct tc_cxx_vector){items, items + size, items + size};
    return items;
}

static void append_directly(struct string *string, const char *bytes, size_t length)
{
    size_t total = string->length + length;
    char *text = new_or_null(operator_new(), total + 1);
    if (!text)
        return;
    *(char *)mempcpy(mempcpy(text, string->text, string->length), bytes, length) = '\0';
    if (string->text != string->short_text)
        operator_delete()(string->text);
    *string = (struct string){text, total, .capacity = total};
}

/*
 * A virtual call does not say which library the string is from, but its first word does. In
 * libstdc++ that points to the text: inside the string, at the start of a block, or in the older
 * ABI three words into one. In libc++ it holds a capacity, or a short text itself.
 */
void tc_cxx_string_append(void *string, const char *bytes, size_t length)
{
    struct attempt attempt = {.object = string, .bytes = bytes, .size = length};
    const char *first_word = *(char **)string;
    bool is_short = first_word == (char *)string + offsetof(struct string, short_text);
    struct tc_block block;
    tc_block_locate(first_word, &block);
    if (!is_short && !tc_block_exists(&block))
        attempt.append = append_to_libcxx_string();
    if (!attempt.append && (is_short || tc_is_aligned(first_word, TC_ALIGNMENT))) {
        if (first_word)
            append_directly(string, bytes, length);
        return;
    }
    if (!attempt.append && tc_is_aligned(first_word, sizeof(void *)))
        attempt.append = append_to_older_string();
    if (attempt.append)
        tc_cxx_try(call_append, &attempt);
}
