/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How a preloaded library reports to the harness without touching the program's own output. */
#ifndef BENCH_NOTE_H
#define BENCH_NOTE_H

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Append a key=value line to $BENCH_WITNESS. The harness refuses a sample that lacks one. */
__attribute__((format(printf, 1, 2))) static inline void note(const char *format, ...)
{
    char line[PATH_MAX + 64];
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized) */
    int length = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    const char *path = getenv("BENCH_WITNESS");
    int file = path == NULL ? -1 : open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0)
        return;
    if (length >= (int)sizeof line || write(file, line, (size_t)length) != length)
        _exit(EXIT_FAILURE);
    close(file);
}

#endif
