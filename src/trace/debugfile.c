/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The search for a debug file: by build ID, and then by .gnu_debuglink, where gdb looks. */
#include "trace/debugfile.h"

#include "base/atomic.h"
#include "base/bits.h"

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

typedef unsigned long summer(unsigned long sum, const void *bytes, unsigned size);

static summer *zlib_crc32; /* libdw needs that library */
static tc_debug_file_finder *find_by_build_id;

void tc_debug_file_prepare(void *libdw)
{
    tc_store(&zlib_crc32, (summer *)dlsym(libdw, "crc32"));
    tc_store(&find_by_build_id,
             (tc_debug_file_finder *)dlsym(libdw, "dwfl_build_id_find_debuginfo"));
}

/* A file from another build would give wrong names. */
static bool has_checksum(int file, uint32_t checksum)
{
    summer *crc32 = tc_load(&zlib_crc32);
    char bytes[32 * TC_KIB];
    unsigned long sum = 0;
    off_t offset = 0;
    for (ssize_t size; crc32 && (size = pread(file, bytes, sizeof bytes, offset)) > 0;
         offset += size)
        sum = crc32(sum, bytes, (unsigned)size);
    return offset && sum == checksum;
}

static int open_linked(const char *directory, const char *link, uint32_t checksum, char **found)
{
    for (size_t i = 0; i < TC_COUNT_OF(PLACES); i++) {
        char *path;
        if (asprintf(&path, "%s%s%s/%s", PLACES[i].before, directory, PLACES[i].after, link) < 0)
            break;
        int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (file >= 0 && has_checksum(file, checksum)) {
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
    tc_debug_file_finder *by_build_id = tc_load(&find_by_build_id);
    int file =
        by_build_id ? by_build_id(module, user_data, name, base, path, link, checksum, found) : -1;
    char *directory = file < 0 && path && link ? realpath(path, NULL) : NULL;
    if (directory) {
        *strrchr(directory, '/') = '\0';
        file = open_linked(directory, link, checksum, found);
    }
    free(directory);
    return file;
}
