/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Libraries are sought from the command's own place first, so that an installation can be moved. */
#include "library.h"

#include "common.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#ifndef TC_BINDIR
#define TC_BINDIR "/usr/local/bin"
#define TC_LIBDIR "/usr/local/lib"
#endif

static const char *own_directory(void)
{
    char *path = realpath("/proc/self/exe", NULL);
    if (!path)
        path = realpath((const char *)getauxval(AT_EXECFN), NULL);
    return path ? dirname(path) : TC_BINDIR;
}

/* The way from one absolute directory to another. */
static const char *relative_path(const char *from, const char *to)
{
    const char *up = "";
    bool parted = false;
    while (*(from += strspn(from, "/"))) {
        size_t length = strcspn(from, "/");
        to += strspn(to, "/");
        parted = parted || length != strcspn(to, "/") || strncmp(from, to, length) != 0;
        if (parted)
            up = text_of("%s../", up);
        else
            to += length;
        from += length;
    }
    return text_of("%s%s", up, to);
}

static const char *directory_of(const char *name, const char *build_folder)
{
    const char *home = own_directory();
    const char *places[] = {
        text_of("%s/../%s/.libs", home, build_folder),
        text_of("%s/%s", home, relative_path(TC_BINDIR, TC_LIBDIR)),
        text_of("%s/../lib", home),
        TC_LIBDIR,
    };
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *directory = realpath(places[i], NULL);
        if (directory && access(text_of("%s/%s", directory, name), R_OK) == 0)
            return directory;
    }
    fail(STATUS_FAILED, "cannot find %s in %s or %s", name, places[1], TC_LIBDIR);
}

void make_findable(const char *name, const char *build_folder)
{
    add_to_variable("LD_LIBRARY_PATH", LAST, ':', directory_of(name, build_folder));
}

/* The dynamic linker splits its two lists at different characters, and has no way to quote one. */
void preload(const char *name, const char *build_folder)
{
    const char *directory = directory_of(name, build_folder);
    if (!strpbrk(directory, " :")) {
        name = text_of("%s/%s", directory, name);
    } else if (!strpbrk(directory, ":;")) {
        add_to_variable("LD_LIBRARY_PATH", FIRST, ':', directory);
    } else {
        fail(STATUS_FAILED, "cannot preload from %s: the path has a colon or a semicolon",
             directory);
    }
    add_to_variable("LD_PRELOAD", FIRST, ':', name);
}
