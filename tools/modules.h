/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The target's modules, which are its program and libraries, and the files that they came from. */
#ifndef TC_TOOLS_MODULES_H
#define TC_TOOLS_MODULES_H

#include "target.h"

struct module {
    const char *path;   /* as the target saw it */
    struct range range; /* with its zeroed data, and any code that has moved to other pages */
    uintptr_t bias;     /* what loading added to the addresses in its file */
    struct tc_build_id id;
    /* Paths that we can open, or NULL: of that very build, and of its separate debug file. */
    const char *file, *debug_file;
    const char *doubt;        /* what the user has yet to be told of these */
    struct tc_plugin *record; /* for the symboliser; see names.c */
};

/* NULL if the address is in none. */
struct module *module_at(const struct target *target, uintptr_t address);

/* These give NULL if there is no such file, and say so once. */
const char *file_of_module(struct module *module);
const char *file_with_names(struct module *module);

/* Whether the first page of a mapping starts a file with a build ID, and which. */
struct tc_build_id build_id_at(const struct target *target, const struct mapped_file *file);

/* As read_memory, but what a core file leaves out comes from the file that was mapped there. */
bool read_constant(const struct target *target, uintptr_t address, void *bytes, size_t size);

#endif
