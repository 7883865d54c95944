/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Read the process's memory figures without allocating. */
#ifndef BENCH_STATUS_H
#define BENCH_STATUS_H

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PROC_TEXT_BYTES 4096

/* The text is empty if the file cannot be read. */
static inline void read_proc(const char *path, char text[PROC_TEXT_BYTES])
{
    text[0] = '\0';
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    ssize_t length = read(file, text, PROC_TEXT_BYTES - 1);
    close(file);
    text[length < 0 ? 0 : length] = '\0';
}

/* The number after a name such as "VmRSS:"; -1 if there is none. */
static inline long field_kib(const char *text, const char *field)
{
    const char *found = strstr(text, field);
    return found == NULL ? -1 : strtol(found + strlen(field), NULL, 10);
}

static inline long status_kib(const char *field)
{
    char text[PROC_TEXT_BYTES];
    read_proc("/proc/self/status", text);
    return field_kib(text, field);
}

#endif
