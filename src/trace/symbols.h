/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * From a return address to its module, function, file and line. It works whether
 * or not debug mode is on.
 *
 * This loads libdw, where it is installed, and allocates: the caller holds no lock
 * and has raised tc_self.inside. Sessions share nothing, so threads need not take turns.
 */
#ifndef TC_TRACE_SYMBOLS_H
#define TC_TRACE_SYMBOLS_H

#include "sys/text.h"
#include "trace/stacks.h"

/* All zeroes is a session that has looked nothing up yet. */
struct tc_symbols {
    bool opened;
    bool lacks_loader; /* the dynamic linker was not to be had, so names may be missing */
    struct tc_libdw *libdw;
    bool demangler_sought;
    char *(*demangler)(const char *name, char *buffer, size_t *length, int *status);
    char *demangled;
    char *program;
};

/* Unknown parts are NULL. The strings last until the next call on the session. */
struct tc_symbol {
    const char *module;
    uintptr_t offset;     /* of the call, as addr2line wants it */
    const char *function; /* or the variable, for an address of data */
    uint64_t into, size;  /* how far into that the address lies, and its size; zero if unknown */
    const char *file;
    int line;
};

/* Opens a library privately. NULL if it is missing, or the program is static. It allocates. */
void *tc_load_library(const char *name);

/* Names one of a stack's frames, by the module that it was in when the stack was stored. */
struct tc_symbol tc_symbols_find(struct tc_symbols *symbols, tc_stack stack,
                                 uintptr_t return_address);

/* The same for a frame of another process, from the module's file. It needs a large stack. */
struct tc_symbol tc_symbols_find_in(struct tc_symbols *symbols, const struct tc_plugin *module,
                                    uintptr_t return_address);

/* The function's name may be mangled. Either name may be NULL. The rest say where it was inlined.
 */
typedef void tc_scope_visitor(const char *function, const char *calling_file, int calling_line,
                              void *context);

/* After tc_symbols_find_in: visits the frame's function, and then each call that is inlined there.
 */
void tc_symbols_visit_scopes_in(struct tc_symbols *symbols, const struct tc_plugin *module,
                                uintptr_t return_address, tc_scope_visitor *visit, void *context);

/* Takes a C++ symbol, or the name in a std::type_info. NULL if it cannot be demangled. */
const char *tc_symbols_demangle(struct tc_symbols *symbols, const char *name);

/* Adds a frame's line, from its number on. */
void tc_symbol_print(struct tc_text *text, size_t number, struct tc_symbol symbol);

typedef bool tc_name_test(const char *name);

/* Whether a frame's module, function or file passes, or those of a call that is inlined there. */
bool tc_symbols_any_name(struct tc_symbols *symbols, tc_stack stack, uintptr_t return_address,
                         tc_name_test *test);

void tc_symbols_close(struct tc_symbols *symbols);

#endif
