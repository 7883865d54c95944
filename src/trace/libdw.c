/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The calls of libdw. Its functions are declared here, so that building needs no elfutils. */
#include "trace/libdw.h"

#include "trace/debugfile.h"

#include <dlfcn.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Unloaded plugins whose files stay open at once. */
#define MOST_UNLOADED 8

/* DWARF's numbers for attributes. */
enum {
    NAME = 0x03,
    CALL_FILE = 0x58,
    CALL_LINE = 0x59,
    LINKAGE_NAME = 0x6e,
    OLD_LINKAGE_NAME = 0x2007
};

/* Room for libdw's Dwarf_Die and Dwarf_Attribute, which its callers allocate. */
struct entry {
    void *words[4];
};
struct attribute {
    void *words[3];
};

struct tc_libdw {
    struct {
        void *find_elf, *find_debuginfo, *section_address, *debuginfo_path;
    } callbacks;
    void *session; /* of the loaded modules */
    /* A session for each, since their addresses may overlap. */
    struct unloaded {
        const struct tc_plugin *plugin;
        void *session, *module;
    } unloaded[MOST_UNLOADED];
    size_t unloaded_opened;
    void *(*dwfl_begin)(const void *callbacks);
    int (*dwfl_linux_proc_maps_report)(void *session, FILE *maps);
    void *(*dwfl_report_elf)(void *session, const char *name, const char *path, int file,
                             uint64_t bias, bool is_bias);
    int (*dwfl_module_build_id)(void *module, const uint8_t **id, uint64_t *address);
    int (*dwfl_report_end)(void *session, void *removed, void *argument);
    void (*dwfl_end)(void *session);
    void *(*dwfl_addrmodule)(void *session, uint64_t address);
    const char *(*dwfl_module_addrinfo)(void *module, uint64_t address, uint64_t *offset,
                                        Elf64_Sym *symbol, void *section, void *elf, void *bias);
    void *(*dwfl_module_addrdie)(void *module, uint64_t address, uint64_t *bias);
    void *(*dwfl_module_nextcu)(void *module, void *unit, uint64_t *bias);
    int (*dwarf_haspc)(void *unit, uint64_t address);
    void *(*dwarf_getsrc_die)(void *unit, uint64_t address);
    const char *(*dwarf_linesrc)(void *line, void *time, void *length);
    int (*dwarf_lineno)(void *line, int *number);
    ptrdiff_t (*dwarf_getfuncs)(void *unit, int (*visit)(struct entry *, void *), void *context,
                                ptrdiff_t from);
    int (*dwarf_child)(struct entry *parent, struct entry *child);
    int (*dwarf_siblingof)(struct entry *entry, struct entry *sibling);
    void *(*dwarf_attr_integrate)(struct entry *entry, unsigned name, struct attribute *result);
    const char *(*dwarf_formstring)(void *attribute);
    int (*dwarf_formudata)(void *attribute, uint64_t *value);
    int (*dwarf_getsrcfiles)(void *unit, void **files, size_t *count);
    const char *(*dwarf_filesrc)(void *files, size_t index, void *time, void *length);
};

#define LOAD(name) (*(void **)&dw->name = dlsym(library, #name))

static bool load(struct tc_libdw *dw)
{
    /* Never closed, so that the next report need not load it again. */
    void *library = tc_load_library("libdw.so.1");
    if (!library)
        return false;
    tc_debug_file_prepare(library);
    dw->callbacks.find_elf = dlsym(library, "dwfl_linux_proc_find_elf");
    dw->callbacks.find_debuginfo = (void *)tc_debug_file_find;
    return dw->callbacks.find_elf && LOAD(dwfl_begin) && LOAD(dwfl_linux_proc_maps_report) &&
           LOAD(dwfl_report_elf) && LOAD(dwfl_module_build_id) && LOAD(dwfl_report_end) &&
           LOAD(dwfl_end) && LOAD(dwfl_addrmodule) && LOAD(dwfl_module_addrinfo) &&
           LOAD(dwfl_module_addrdie) && LOAD(dwfl_module_nextcu) && LOAD(dwarf_haspc) &&
           LOAD(dwarf_getsrc_die) && LOAD(dwarf_linesrc) && LOAD(dwarf_lineno) &&
           LOAD(dwarf_getfuncs) && LOAD(dwarf_child) && LOAD(dwarf_siblingof) &&
           LOAD(dwarf_attr_integrate) && LOAD(dwarf_formstring) && LOAD(dwarf_formudata) &&
           LOAD(dwarf_getsrcfiles) && LOAD(dwarf_filesrc);
}

struct tc_libdw *tc_libdw_open(void)
{
    struct tc_libdw *dw = calloc(1, sizeof *dw);
    if (dw && load(dw))
        dw->session = dw->dwfl_begin(&dw->callbacks);
    if (!dw || !dw->session) {
        free(dw);
        return NULL;
    }
    return dw;
}

void tc_libdw_add_modules(struct tc_libdw *dw, FILE *maps)
{
    dw->dwfl_linux_proc_maps_report(dw->session, maps);
    dw->dwfl_report_end(dw->session, NULL, NULL);
}

void tc_libdw_close(struct tc_libdw *dw)
{
    if (!dw)
        return;
    dw->dwfl_end(dw->session);
    for (size_t i = 0; i < MOST_UNLOADED; i++)
        dw->dwfl_end(dw->unloaded[i].session); /* it accepts NULL */
    free(dw);
}

static bool is_same_build(const struct tc_libdw *dw, void *module, const struct tc_plugin *plugin)
{
    const uint8_t *id = plugin->id.bytes;
    uint64_t address;
    int size = dw->dwfl_module_build_id(module, &id, &address);
    return !plugin->id.size ||
           (size >= (int)plugin->id.size && memcmp(id, plugin->id.bytes, plugin->id.size) == 0);
}

/* NULL if the file has gone, or has been built again. */
static void *module_of_unloaded(struct tc_libdw *dw, const struct tc_plugin *plugin)
{
    for (size_t i = 0; i < MOST_UNLOADED; i++) {
        if (dw->unloaded[i].plugin == plugin)
            return dw->unloaded[i].module;
    }
    struct unloaded *oldest = &dw->unloaded[dw->unloaded_opened++ % MOST_UNLOADED];
    dw->dwfl_end(oldest->session);
    *oldest = (struct unloaded){plugin, .session = dw->dwfl_begin(&dw->callbacks)};
    if (!oldest->session)
        return NULL;
    void *module =
        dw->dwfl_report_elf(oldest->session, plugin->path, plugin->path, -1, plugin->bias, true);
    dw->dwfl_report_end(oldest->session, NULL, NULL);
    if (module && is_same_build(dw, module, plugin))
        oldest->module = module;
    return oldest->module;
}

struct place {
    void *module, *unit; /* NULL if unknown */
    uint64_t address;    /* as the unit has it */
};

static struct place locate(struct tc_libdw *dw, const struct tc_plugin *unloaded, uintptr_t address)
{
    void *module =
        unloaded ? module_of_unloaded(dw, unloaded) : dw->dwfl_addrmodule(dw->session, address);
    if (!module)
        return (struct place){0};
    uint64_t bias = 0;
    void *unit = dw->dwfl_module_addrdie(module, address, &bias);
    /* clang writes no index of addresses, so every unit has to be asked. */
    if (!unit || dw->dwarf_haspc(unit, address - bias) <= 0) {
        unit = dw->dwfl_module_nextcu(module, NULL, &bias);
        while (unit && dw->dwarf_haspc(unit, address - bias) <= 0)
            unit = dw->dwfl_module_nextcu(module, unit, &bias);
    }
    return (struct place){module, unit, address - bias};
}

void tc_libdw_find(struct tc_libdw *dw, const struct tc_plugin *unloaded, uintptr_t address,
                   struct tc_symbol *symbol)
{
    struct place place = locate(dw, unloaded, address);
    Elf64_Sym entry = {0};
    if (place.module)
        symbol->function = dw->dwfl_module_addrinfo(place.module, address, &symbol->into, &entry,
                                                    NULL, NULL, NULL);
    symbol->size = symbol->function ? entry.st_size : 0;
    void *line = place.unit ? dw->dwarf_getsrc_die(place.unit, place.address) : NULL;
    if (line && dw->dwarf_lineno(line, &symbol->line) == 0)
        symbol->file = dw->dwarf_linesrc(line, NULL, NULL);
}

static const char *function_of(const struct tc_libdw *dw, struct entry *scope)
{
    static const unsigned BEST_FIRST[] = {LINKAGE_NAME, OLD_LINKAGE_NAME, NAME};
    struct attribute attribute;
    for (size_t i = 0; i < TC_COUNT_OF(BEST_FIRST); i++) {
        if (dw->dwarf_attr_integrate(scope, BEST_FIRST[i], &attribute))
            return dw->dwarf_formstring(&attribute);
    }
    return NULL;
}

static const char *calling_file_of(const struct tc_libdw *dw, void *unit, struct entry *scope)
{
    struct attribute attribute;
    uint64_t index;
    void *files;
    bool known = dw->dwarf_attr_integrate(scope, CALL_FILE, &attribute) &&
                 dw->dwarf_formudata(&attribute, &index) == 0 &&
                 dw->dwarf_getsrcfiles(unit, &files, NULL) == 0;
    return known ? dw->dwarf_filesrc(files, index, NULL, NULL) : NULL;
}

static int calling_line_of(const struct tc_libdw *dw, struct entry *scope)
{
    struct attribute attribute;
    uint64_t line = 0;
    if (dw->dwarf_attr_integrate(scope, CALL_LINE, &attribute))
        dw->dwarf_formudata(&attribute, &line);
    return (int)line;
}

struct scope_walk {
    const struct tc_libdw *dw;
    struct place place;
    tc_scope_visitor *visit;
    void *context;
};

/* Returns nonzero, which ends the search, once it has found the function. */
static int try_function(struct entry *function, void *argument)
{
    const struct scope_walk *walk = argument;
    const struct tc_libdw *dw = walk->dw;
    if (dw->dwarf_haspc(function, walk->place.address) <= 0)
        return 0;
    struct entry scope = *function;
    for (bool more = true; more;) {
        if (dw->dwarf_haspc(&scope, walk->place.address) > 0) {
            walk->visit(function_of(dw, &scope), calling_file_of(dw, walk->place.unit, &scope),
                        calling_line_of(dw, &scope), walk->context);
            more = dw->dwarf_child(&scope, &scope) == 0;
        } else {
            more = dw->dwarf_siblingof(&scope, &scope) == 0;
        }
    }
    return 1;
}

/* Not with dwarf_getscopes, whose list leaves out the callers of an inlined function. */
void tc_libdw_visit_scopes(struct tc_libdw *dw, const struct tc_plugin *unloaded, uintptr_t address,
                           tc_scope_visitor *visit, void *context)
{
    struct scope_walk walk = {dw, locate(dw, unloaded, address), visit, context};
    if (walk.place.unit)
        dw->dwarf_getfuncs(walk.place.unit, try_function, &walk, 0);
}
