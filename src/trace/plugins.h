/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Plugins: the modules that dlclose may unload. A stored stack keeps a record of each
 * one that it passes through, since its addresses may later belong to another module.
 *
 * Records last for good and never change. Nothing here takes the dynamic linker's lock
 * or calls malloc. There are no records before glibc 2.35; musl never unloads a module.
 */
#ifndef TC_TRACE_PLUGINS_H
#define TC_TRACE_PLUGINS_H

#include "trace/buildid.h"

struct tc_plugin {
    const struct tc_plugin *next; /* in its hash chain */
    uintptr_t start, end;
    uintptr_t bias;   /* what loading added to the addresses in its file */
    const char *name; /* as the dynamic linker has it: the end of `path` */
    struct tc_build_id id;
    char path[]; /* absolute, since the program may change directory */
};

/* For code that is on the caller's stack. NULL if it is in no plugin, or memory has run out. */
const struct tc_plugin *tc_plugin_at(uintptr_t address);

/* Whatever is at the plugin's address now must not be unloaded during the call. */
bool tc_plugin_is_loaded(const struct tc_plugin *plugin);

#endif
