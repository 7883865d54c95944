/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The search for a debug file: by build ID, and then by .gnu_debuglink, where gdb looks. */
#include "trace/debugfile.h"

#include "base/bits.h"
#include "trace/symbols.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What goes before and after the module's directory. */
static const struct {
    const char *before, *after;
} PLACES[] = {{"", ""}, {"", "/.debug"}, {"/usr/lib/debug", ""}};

/* A file from another build would give wrong names. The function is zlib's, which libdw needs. */
static bool has_checksum(void *libdw, int file, uint32_t checksum)
{
    typedef unsigned long summer(unsigned long sum, const void *bytes, unsigned size);
    summer *crc32 = (summer *)dlsym(libdw, "crc32");
    char bytes[32 * TC_KIB];
    unsigned long sum = 0;
    off_t offset = 0;
    for (ssize_t size; crc32 && (size = pread(file, bytes, sizeof bytes, offset)) > 0;
         offset += size)
        sum = crc32(sum, bytes, (unsigned)size);
    return offset && sum == checksum;
}

static int open_linked(void *libdw, const char *directory, const char *link, uint32_t checksum,
                       char **found)
{
    for (size_t i = 0; i < TC_COUNT_OF(PLACES); i++) {
        char *path;
        if (asprintf(&path, "%s%s%s/%s", PLACES[i].before, directory, PLACES[i].after, link) < 0)
            break;
        int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (file >= 0 && has_checksum(libdw, file, checksum)) {
            *found = path;
            return file;
        }
        if (file >= 0)
            close(file);
        free(path);
    }
    return -1;
}

int tc_debug_file_find(void *module, void **user_data, const char *name, uint64_t base,
                       const char *path, const char *link, uint32_t checksum, char **found)
{
    void *libdw = tc_load_library("libdw.so.1");
    tc_debug_file_finder *by_build_id =
        (tc_debug_file_finder *)dlsym(libdw, "dwfl_build_id_find_debuginfo");
    int file =
        by_build_id ? by_build_id(module, user_data, name, base, path, link, checksum, found) : -1;
    char *directory = file < 0 && path && link ? realpath(path, NULL) : NULL;
    if (directory) {
        *strrchr(directory, '/') = '\0';
        file = open_linked(libdw, directory, link, checksum, found);
    }
    free(directory);
    return file;
}
