/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lines of files, and the folders in a folder. */
#include "sys/files.h"

#include "sys/kernel.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>

long tc_open_in(const char *folder, const char *name)
{
    char path[strlen(folder) + strlen(name) + sizeof "/"];
    memcpy(stpcpy(stpcpy(path, folder), "/"), name, strlen(name) + 1);
    return tc_syscall3(SYS_openat, AT_FDCWD, (long)path, O_RDONLY | O_CLOEXEC);
}

void tc_lines_open(struct tc_lines *lines, const char *folder, const char *name)
{
    lines->start = lines->end = 0;
    lines->file = tc_open_in(folder, name);
}

char *tc_lines_next(struct tc_lines *lines)
{
    for (bool too_long = false; lines->file >= 0;) {
        char *line = lines->buffer + lines->start;
        size_t length = lines->end - lines->start;
        char *newline = memchr(line, '\n', length);
        if (newline) {
            *newline = '\0';
            lines->start += (size_t)(newline + 1 - line);
            if (!too_long)
                return line;
            too_long = false;
            continue;
        }
        too_long |= length == sizeof lines->buffer;
        length = too_long ? 0 : length;
        memmove(lines->buffer, line, length);
        long more = tc_syscall3(SYS_read, lines->file, (long)(lines->buffer + length),
                                (long)(sizeof lines->buffer - length));
        lines->start = 0;
        lines->end = length + (more > 0 ? (size_t)more : 0);
        if (more <= 0) {
            lines->buffer[length] = '\0';
            lines->end = 0;
            return length ? lines->buffer : NULL;
        }
    }
    return NULL;
}

bool tc_lines_close(const struct tc_lines *lines)
{
    if (lines->file >= 0)
        tc_syscall3(SYS_close, lines->file, 0, 0);
    return lines->file != -EMFILE && lines->file != -ENFILE;
}

bool tc_folder_open(struct tc_folder *folder, const char *path)
{
    *folder = (struct tc_folder){.file = tc_open_in(path, ".")};
    return folder->file >= 0;
}

const char *tc_folder_next(struct tc_folder *folder)
{
    for (;;) {
        if (folder->next >= folder->end) {
            folder->next = 0;
            folder->end = tc_syscall3(SYS_getdents64, folder->file, (long)folder->buffer,
                                      sizeof folder->buffer);
            if (folder->end <= 0)
                return NULL;
        }
        const char *start = folder->buffer + folder->next;
        const struct dirent *entry = (const struct dirent *)start;
        const char *name = start + offsetof(struct dirent, d_name);
        folder->next += entry->d_reclen;
        if (entry->d_type == DT_DIR && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            return name;
    }
}

void tc_folder_close(const struct tc_folder *folder)
{
    if (folder->file >= 0)
        tc_syscall3(SYS_close, folder->file, 0, 0);
}
