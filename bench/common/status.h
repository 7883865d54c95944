/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Read the process's memory figures without allocating. */
#ifndef BENCH_STATUS_H
#define BENCH_STATUS_H

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A field of /proc/self/status, such as "VmRSS:", in KiB; -1 if it cannot be read. */
static inline long status_kib(const char *field)
{
    char text[4096];
    int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return -1;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    text[length < 0 ? 0 : length] = '\0';
    const char *found = strstr(text, field);
    return found == NULL ? -1 : strtol(found + strlen(field), NULL, 10);
}

#endif
