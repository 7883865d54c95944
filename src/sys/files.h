/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading the kernel's files and folders, without allocating or changing errno. */
#ifndef TC_SYS_FILES_H
#define TC_SYS_FILES_H

#include "base/compiler.h"

/* A longer line is passed over. */
#define TC_LONGEST_LINE 1024

/* For reading. Returns a descriptor, or -errno. */
long tc_open_in(const char *folder, const char *name);

struct tc_lines {
    long file;
    size_t start, end; /* of what has been read and not yet returned */
    char buffer[TC_LONGEST_LINE];
};

/* A file that cannot be opened has no lines. */
void tc_lines_open(struct tc_lines *lines, const char *folder, const char *name);
/* NULL at the end. The line lasts until the next call. */
char *tc_lines_next(struct tc_lines *lines);
/* False if there may have been lines, but no descriptor was free to read them with. */
bool tc_lines_close(const struct tc_lines *lines);

struct tc_folder {
    long file;
    long next, end;
    _Alignas(long) char buffer[320]; /* it holds an entry with the longest name */
};

bool tc_folder_open(struct tc_folder *folder, const char *path);
/* The name of the next folder inside it, or NULL. The name lasts until the next call. */
const char *tc_folder_next(struct tc_folder *folder);
void tc_folder_close(const struct tc_folder *folder);

#endif
