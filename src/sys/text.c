/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The formatter. */
#include "sys/text.h"

#include <string.h>

struct field {
    size_t width;
    bool left;
    char padding;
};

static const char DIGITS[] = "0123456789abcdef";

void tc_text_flush(struct tc_text *text)
{
    if (text->length)
        text->sink(text->context, text->buffer, text->length);
    text->length = 0;
}

void tc_text_put(struct tc_text *text, char c)
{
    if (text->length == sizeof text->buffer)
        tc_text_flush(text);
    text->buffer[text->length++] = c;
}

static void put_escaped(struct tc_text *text, unsigned char c)
{
    if (c >= ' ' && c != 0x7f) {
        tc_text_put(text, (char)c);
        return;
    }
    tc_text_put(text, '\\');
    tc_text_put(text, 'x');
    tc_text_put(text, DIGITS[c / 16]);
    tc_text_put(text, DIGITS[c % 16]);
}

static void put_field(struct tc_text *text, struct field field, const char *bytes, size_t length)
{
    for (size_t i = length; !field.left && i < field.width; i++)
        tc_text_put(text, field.padding);
    for (size_t i = 0; i < length; i++)
        put_escaped(text, (unsigned char)bytes[i]);
    for (size_t i = length; field.left && i < field.width; i++)
        tc_text_put(text, ' ');
}

static void put_number(struct tc_text *text, struct field field, const char *prefix, uint64_t n,
                       unsigned base)
{
    char digits[24];
    char *end = digits + sizeof digits;
    char *first = end;
    do {
        *--first = DIGITS[n % base];
        n /= base;
    } while (n);
    for (size_t i = strlen(prefix); i > 0; i--)
        *--first = prefix[i - 1];
    put_field(text, field, first, (size_t)(end - first));
}

static const char *read_field(const char *format, struct field *field)
{
    *field = (struct field){.left = *format == '-', .padding = *format == '0' ? '0' : ' '};
    format += field->left;
    for (; *format >= '0' && *format <= '9'; format++)
        field->width = field->width * 10 + (size_t)(*format - '0');
    return format;
}

/* NOLINTBEGIN(clang-analyzer-valist.Uninitialized): the caller starts the list */
static const char *convert(struct tc_text *text, const char *format, va_list *arguments)
{
    struct field field;
    format = read_field(format, &field);
    size_t longest = PTRDIFF_MAX;
    if (format[0] == '.' && format[1] == '*') {
        longest = (size_t)va_arg(*arguments, int);
        format += 2;
    }
    bool wide = *format == 'z' || *format == 'l';
    format += wide;

    if (*format == 's') {
        const char *string = va_arg(*arguments, const char *);
        put_field(text, field, string, strnlen(string, longest));
    } else if (*format == 'c') {
        char c = (char)va_arg(*arguments, int);
        put_field(text, field, &c, 1);
    } else if (*format == 'p') {
        put_number(text, field, "0x", (uintptr_t)va_arg(*arguments, void *), 16);
    } else if (*format == 'd') {
        long n = wide ? va_arg(*arguments, long) : va_arg(*arguments, int);
        put_number(text, field, n < 0 ? "-" : "", n < 0 ? -(uint64_t)n : (uint64_t)n, 10);
    } else if (*format == 'u' || *format == 'x') {
        uint64_t n = wide ? va_arg(*arguments, size_t) : va_arg(*arguments, unsigned);
        put_number(text, field, "", n, *format == 'x' ? 16 : 10);
    } else {
        tc_text_put(text, *format);
    }
    return format + 1;
}
/* NOLINTEND(clang-analyzer-valist.Uninitialized) */

void tc_text_add_list(struct tc_text *text, const char *format, va_list arguments)
{
    va_list rest;
    va_copy(rest, arguments);
    while (*format) {
        if (*format == '%')
            format = convert(text, format + 1, &rest);
        else
            tc_text_put(text, *format++);
    }
    va_end(rest);
}

void tc_text_add_line(struct tc_text *text, const char *format, va_list arguments)
{
    tc_text_add(text, "tcalloc: ");
    tc_text_add_list(text, format, arguments);
    tc_text_put(text, '\n');
}

void tc_text_add(struct tc_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tc_text_add_list(text, format, arguments);
    va_end(arguments);
}

static void pass_on(void *context, const char *bytes, size_t length)
{
    struct tc_message *message = context;
    message->heading_length = 0;
    message->sink(NULL, bytes, length);
}

void tc_message_begin(struct tc_message *message, tc_sink *sink, const char *source)
{
    *message = (struct tc_message){{.sink = pass_on, .context = message}, .sink = sink};
    tc_text_add(&message->text, "tcalloc: %s: ", source);
    message->heading_length = message->text.length;
}

void tc_message_end(struct tc_message *message)
{
    if (message->heading_length && message->text.length == message->heading_length)
        return;
    tc_text_put(&message->text, '\n');
    tc_text_flush(&message->text);
}
