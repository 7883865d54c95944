/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding a definition among the loaded modules. */
#ifndef TC_API_EXPORTS_H
#define TC_API_EXPORTS_H

#include "base/compiler.h"

#include <link.h>

struct tc_symbol_table {
    const Elf64_Sym *symbols; /* those that it imports too */
    size_t count;
    const char *names;
};

struct tc_symbol_table tc_module_symbols(const struct dl_phdr_info *module);

/* The module's definition of the symbol, or NULL. */
const Elf64_Sym *tc_module_export(const struct dl_phdr_info *module, const char *name);

/* The module's segment that holds the address, or NULL. */
const Elf64_Phdr *tc_module_segment(const struct dl_phdr_info *module, uintptr_t address);

bool tc_module_is_own(const struct dl_phdr_info *module);
bool tc_module_is_glibc(const struct dl_phdr_info *module);

/*
 * The first definition of the symbol that any module exports, in the order of loading, or NULL.
 *
 * dlsym will not do. It misses plugins that were opened locally, allocates when it fails, and
 * may give a program's stub for a function in place of the definition.
 */
void *tc_first_export(const char *name);

/*
 * For one of libc's functions that we wrap: the first definition after ours, or libc's if that was
 * loaded before us.
 *
 * dlsym with RTLD_NEXT finds nothing in that case. It may also be wrapped itself, by a library
 * for which ours is the next definition.
 */
void *tc_next_export(const char *name);

#endif
