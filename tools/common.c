/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Messages, strings, time and the environment. */
#include "common.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define LEAST_ON_HUGE_PAGES (8 << 20)

__attribute__((noreturn)) static void out_of_memory(void)
{
    fputs("tcalloc: out of memory\n", stderr);
    exit(STATUS_FAILED);
}

void *or_exit(void *memory)
{
    if (!memory)
        out_of_memory();
    return memory;
}

void *new_array(size_t count, size_t size)
{
    char *array = or_exit(calloc(count + 1, size));
    size_t page_size = (size_t)getpagesize();
    size_t skipped = -(uintptr_t)array % page_size;
    if (count * size >= LEAST_ON_HUGE_PAGES)
        madvise(array + skipped, (count * size - skipped) / page_size * page_size, MADV_HUGEPAGE);
    return array;
}

static char *text_of_list(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        out_of_memory();
    return text;
}

char *text_of(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_of_list(format, arguments);
    va_end(arguments);
    return text;
}

/* Terminals also obey the controls U+0080 to U+009F, which are two bytes in UTF-8. */
static void print_escaped(FILE *stream, const unsigned char *bytes, size_t length, bool has_lines)
{
    static unsigned char previous; /* a long text comes in pieces, which can part the two */
    for (size_t i = 0; i < length; previous = bytes[i++]) {
        bool is_c1 = bytes[i] == 0xc2 ? i + 1 < length && bytes[i + 1] >> 5 == 4
                                      : previous == 0xc2 && bytes[i] >> 5 == 4;
        if (is_c1 || (iscntrl(bytes[i]) && !(has_lines && bytes[i] == '\n')))
            fprintf(stream, "\\x%02x", bytes[i]);
        else
            fputc(bytes[i], stream);
    }
}

void print_name(FILE *stream, const char *name)
{
    print_escaped(stream, (const unsigned char *)name, strlen(name), false);
}

void print_lines(FILE *stream, const char *bytes, size_t length)
{
    print_escaped(stream, (const unsigned char *)bytes, length, true);
}

void print_line(const char *name)
{
    print_name(stdout, name);
    putchar('\n');
}

void lines_to_stdout(void *unused, const char *bytes, size_t length)
{
    (void)unused;
    print_lines(stdout, bytes, length);
}

/* It does not wait for a terminal whose output is held. */
void show_progress(const char *text)
{
    static bool shown;
    if ((!text && !shown) || !isatty(STDERR_FILENO) ||
        poll(&(struct pollfd){STDERR_FILENO, .events = POLLOUT}, 1, 0) != 1)
        return;
    dprintf(STDERR_FILENO, "\r%s%s\033[K", text ? "tcalloc: " : "", text ? text : "");
    shown = text;
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = text_of_list(format, arguments);
    va_end(arguments);
    show_progress(NULL);
    fputs("tcalloc: ", stderr);
    print_name(stderr, text);
    fputc('\n', stderr);
}

void flush_or_exit(void)
{
    if (fflush(stdout) == EOF || ferror(stdout))
        fail(STATUS_FAILED, "cannot write: %s", strerror(errno));
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void sleep_for(double seconds)
{
    time_t whole = (time_t)seconds;
    nanosleep(&(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
}

FILE *create_file(const char *path)
{
    FILE *file = fopen(path, "we");
    if (!file)
        fail(STATUS_FAILED, "cannot write %s: %s", path, strerror(errno));
    return file;
}

void close_file(FILE *file, const char *path)
{
    bool failed = ferror(file);
    if (fclose(file) != 0 || failed)
        fail(STATUS_FAILED, "cannot write %s: %s", path, strerror(errno));
}

const char *last_part_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool is_regular_file(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode);
}

bool is_same_file(const char *a, const char *b)
{
    struct stat left;
    struct stat right;
    return stat(a, &left) == 0 && stat(b, &right) == 0 && left.st_dev == right.st_dev &&
           left.st_ino == right.st_ino;
}

void add_to_variable(const char *name, enum place place, char separator, const char *item)
{
    const char *old = getenv(name);
    if (old && *old)
        item = place == FIRST ? text_of("%s%c%s", item, separator, old)
                              : text_of("%s%c%s", old, separator, item);
    if (setenv(name, item, true) != 0)
        out_of_memory();
}
