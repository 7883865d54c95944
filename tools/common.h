/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Messages, strings, time and the environment. The command is short-lived, and frees little. */
#ifndef TC_TOOLS_COMMON_H
#define TC_TOOLS_COMMON_H

#include "config.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* As env and timeout have them, so that they differ from most programs' own. */
enum { STATUS_FAILED = 125, STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };
/* As grep and diff have it: there is no such block, or there are leaks. */
enum { STATUS_NO = 1 };

/* Prints one line on stderr, headed "tcalloc: ", with control characters escaped. */
__attribute__((format(printf, 1, 2))) void say(const char *format, ...);

#define fail(status, ...) (say(__VA_ARGS__), exit(status))
#define usage_error(format, ...) fail(STATUS_FAILED, format "; see tcalloc --help", ##__VA_ARGS__)

/* These escape control characters too; the second leaves newlines as they are. */
void print_name(FILE *stream, const char *name);
void print_lines(FILE *stream, const char *bytes, size_t length);

/* A name and a newline, on stdout. */
void print_line(const char *name);
/* print_lines on stdout, as a tc_sink. */
void lines_to_stdout(void *unused, const char *bytes, size_t length);

/* On a terminal, shows what a long job is doing, in place of the last such line. NULL clears it. */
void show_progress(const char *text);

/* Flushes stdout. */
void flush_or_exit(void);

/* For what malloc has returned. */
__attribute__((returns_nonnull)) void *or_exit(void *memory);

/* Zeroed, and on huge pages if it is large. */
__attribute__((returns_nonnull)) void *new_array(size_t count, size_t size);

/* For qsort. */
static inline int compare(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

double seconds_now(void);
void sleep_for(double seconds);

/* For a file that the user has named for our output. Both exit with a message if they fail. */
FILE *create_file(const char *path);
void close_file(FILE *file, const char *path);

const char *last_part_of(const char *path);
bool is_regular_file(const char *path);
bool is_same_file(const char *a, const char *b);

__attribute__((format(printf, 1, 2), returns_nonnull)) char *text_of(const char *format, ...);

enum place { FIRST, LAST };

/* Adds an item to the list in an environment variable. */
void add_to_variable(const char *name, enum place place, char separator, const char *item);

#endif
