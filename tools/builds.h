/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding the file of the very build that a module was loaded from, and its debug file. */
#ifndef TC_TOOLS_BUILDS_H
#define TC_TOOLS_BUILDS_H

#include "modules.h"

#include <sys/types.h>

/* What the kernel adds to the path of a file that has been removed or replaced. */
#define DELETED " (deleted)"

/* The start of a file. */
struct head {
    bool is_known;
    char bytes[TC_FILE_HEAD] TC_LINE_ALIGNED;
};

/* As pread, but by a path, and only from a regular file. */
ssize_t read_file(const char *path, void *bytes, size_t size, uint64_t offset);
/* The path may be NULL. */
void read_head_of_file(const char *path, struct head *head);

/* Fills in the module's files and its doubt. `head` is what the target has at its first mapping. */
void find_files(const struct target *target, const struct mapped_file *first,
                const struct head *head);

#endif
