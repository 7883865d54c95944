/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A log that counts and checks messages, and a fresh set of options for each input. */
#include "soak/fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sys/abort.h"
#include "sys/log.h"

size_t message_count;

void tc_stderr_sink(void *context, const char *bytes, size_t length)
{
    (void)context;
    for (size_t i = 0; i < length; i++) {
        assert(bytes[i] == '\n' || (unsigned char)bytes[i] >= ' ');
        message_count += bytes[i] == '\n';
    }
}

void tc_log_sink(void *context, const char *bytes, size_t length)
{
    tc_stderr_sink(context, bytes, length);
}

/* No text that is fuzzed here may end the process. */
void tc_fatal(const char *format, ...)
{
    fputs(format, stderr);
    abort();
}

void tc_log(const char *format, ...)
{
    struct tc_text text = {.sink = tc_stderr_sink};
    va_list arguments;

    va_start(arguments, format);
    tc_text_add_list(&text, format, arguments);
    va_end(arguments);
    tc_text_put(&text, '\n');
    tc_text_flush(&text);
}

static struct tc_options defaults;

__attribute__((constructor)) static void keep_defaults(void)
{
    defaults = tc_options;
}

void reset_options(void)
{
    tc_options = defaults;
    message_count = 0;
}

struct tc_options load_options(char *first, char *second)
{
    char **real = environ;
    char *entries[] = {first, second, NULL};

    reset_options();
    environ = entries;
    assert(tc_options_load());
    environ = real;
    return tc_options;
}

bool same_options(const struct tc_options *one, const struct tc_options *other)
{
    return memcmp(one, other, sizeof *one) == 0;
}

char *format(const char *pattern, ...)
{
    char *text;
    va_list arguments;

    va_start(arguments, pattern);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized) */
    int length = vasprintf(&text, pattern, arguments);
    va_end(arguments);
    assert(length >= 0);
    return text;
}
