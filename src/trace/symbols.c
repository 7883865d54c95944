/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Naming an address, from the dynamic linker's list of modules and from libdw. */
#include "trace/symbols.h"

#include "cache/gate.h"
#include "sys/loader.h"
#include "trace/bigstack.h"
#include "trace/libdw.h"
#include "trace/permanent.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

/* Longer outlasts a slower dlopen in another thread, and delays a report that it is waiting for. */
#define PATIENCE_MS 3000

/* dlopen is looked up, because a direct call would make every static link print a warning. */
void *tc_load_library(const char *name)
{
    typedef void *opener(const char *name, int flags);
    opener *open_library = tc_loader_exists() ? (opener *)dlsym(RTLD_DEFAULT, "dlopen") : NULL;
    if (!open_library)
        return NULL;
    /* The gate keeps a fork from leaving its child with half a library. */
    bool inside = tc_gate_try() || (tc_gate_await(PATIENCE_MS) && tc_gate_try());
    void *library = open_library(name, RTLD_NOW | RTLD_LOCAL);
    if (inside)
        tc_gate_leave();
    return library;
}

/* Once a session has waited in vain, it does without the dynamic linker. */
static bool lock_loader(struct tc_symbols *symbols)
{
    symbols->lacks_loader = symbols->lacks_loader || !tc_loader_lock(TC_FOR_LOOKUPS, PATIENCE_MS);
    return !symbols->lacks_loader;
}

/* Not from /proc/self/exe, which is the dynamic linker if that was run as the program. */
static char *find_program(FILE *maps)
{
    char *line = NULL;
    char *path = NULL;
    size_t room = 0;
    while (!path && getline(&line, &room, maps) > 0) {
        char *rest;
        uintptr_t start = strtoul(line, &rest, 16);
        uintptr_t end = strtoul(rest + 1, NULL, 16);
        const char *name = strchr(line, '/');
        if (name && getauxval(AT_PHDR) - start < end - start)
            path = strndup(name, strcspn(name, "\n"));
    }
    free(line);
    return path;
}

static void open_session(struct tc_symbols *symbols)
{
    symbols->opened = true;
    if (lock_loader(symbols)) {
        symbols->libdw = tc_libdw_open();
        tc_loader_unlock(TC_FOR_LOOKUPS);
    }
    /* Not by the thread's id, which /proc may know by that of another namespace. */
    FILE *maps = fopen("/proc/thread-self/maps", "re");
    if (!maps)
        return;
    symbols->program = find_program(maps);
    rewind(maps);
    if (symbols->libdw)
        tc_libdw_add_modules(symbols->libdw, maps);
    (void)fclose(maps);
}

struct lookup {
    struct tc_symbols *symbols;
    uintptr_t address;
    const struct tc_plugin *unloaded; /* its plugin, until that proves to be loaded still */
    struct tc_symbol symbol;
    const char *mangled; /* the function as its symbol is spelled */
};

/* No module is unloaded during this callback. */
static int try_module(struct dl_phdr_info *module, size_t size, void *argument)
{
    struct lookup *lookup = argument;
    uintptr_t offset = lookup->address - module->dlpi_addr;
    (void)size;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || offset - segment->p_vaddr >= segment->p_memsz)
            continue;
        lookup->symbol = (struct tc_symbol){module->dlpi_name, .offset = offset};
        if (lookup->unloaded && tc_plugin_is_loaded(lookup->unloaded))
            lookup->unloaded = NULL;
        return 1;
    }
    return 0;
}

static void find_module(struct lookup *lookup)
{
    const struct tc_plugin *plugin = lookup->unloaded;
    const struct tc_permanent *permanent = tc_permanent_at(lookup->address);
    lookup->symbol.offset = lookup->address;
    if (permanent) {
        lookup->symbol.module = permanent->name;
        lookup->symbol.offset -= permanent->bias;
    } else if (lock_loader(lookup->symbols)) {
        dl_iterate_phdr(try_module, lookup);
        tc_loader_unlock(TC_FOR_LOOKUPS);
    }
    if (plugin)
        lookup->symbol = (struct tc_symbol){plugin->name, .offset = lookup->address - plugin->bias};
}

/* The C++ runtime may be private to a plugin, or have gone with it, or be linked in statically. */
static void *find_demangler(void)
{
    static const char *const RUNTIMES[] = {"libstdc++.so.6", "libc++abi.so.1"};
    void *function = dlsym(RTLD_DEFAULT, "__cxa_demangle");
    for (size_t i = 0; !function && i < TC_COUNT_OF(RUNTIMES); i++) {
        void *runtime = tc_load_library(RUNTIMES[i]);
        function = runtime ? dlsym(runtime, "__cxa_demangle") : NULL;
    }
    return function;
}

const char *tc_symbols_demangle(struct tc_symbols *symbols, const char *name)
{
    if (!symbols->demangler_sought && lock_loader(symbols)) {
        symbols->demangler_sought = true;
        *(void **)&symbols->demangler = find_demangler();
        tc_loader_unlock(TC_FOR_LOOKUPS);
    }
    free(symbols->demangled);
    symbols->demangled = symbols->demangler ? symbols->demangler(name, NULL, NULL, NULL) : NULL;
    return symbols->demangled;
}

static const char *demangle(struct tc_symbols *symbols, const char *name)
{
    char *plain = name ? strndup(name, strcspn(name, "@")) : NULL; /* without its version */
    if (plain && strncmp(plain, "_Z", 2) == 0 && tc_symbols_demangle(symbols, plain)) {
        free(plain);
    } else {
        free(symbols->demangled);
        symbols->demangled = plain;
    }
    return symbols->demangled ? symbols->demangled : name;
}

static void look_up(void *argument)
{
    struct lookup *lookup = argument;
    struct tc_symbols *symbols = lookup->symbols;
    struct tc_symbol *symbol = &lookup->symbol;
    Dl_info exported;
    if (!symbols->opened)
        open_session(symbols);
    find_module(lookup);
    if (symbol->module && !*symbol->module)
        symbol->module = symbols->program ? symbols->program : (const char *)getauxval(AT_EXECFN);
    if (symbols->libdw)
        tc_libdw_find(symbols->libdw, lookup->unloaded, lookup->address, symbol);
    if (!symbol->function && !lookup->unloaded && lock_loader(symbols)) {
        symbol->function = dladdr((void *)lookup->address, &exported) ? exported.dli_sname : NULL;
        tc_loader_unlock(TC_FOR_LOOKUPS);
    }
    lookup->mangled = symbol->function;
    symbol->function = demangle(symbols, symbol->function);
}

static struct lookup start_lookup(struct tc_symbols *symbols, tc_stack stack,
                                  uintptr_t return_address)
{
    return (struct lookup){symbols, return_address - 1,
                           .unloaded = tc_stack_plugin(stack, return_address)};
}

struct tc_symbol tc_symbols_find(struct tc_symbols *symbols, tc_stack stack,
                                 uintptr_t return_address)
{
    struct lookup lookup = start_lookup(symbols, stack, return_address);
    /* libdw alone needs more stack than many threads have. */
    if (!tc_call_on_large_stack(look_up, &lookup))
        find_module(&lookup);
    return lookup.symbol;
}

struct tc_symbol tc_symbols_find_in(struct tc_symbols *symbols, const struct tc_plugin *module,
                                    uintptr_t return_address)
{
    struct tc_symbol symbol = {module->name, .offset = return_address - 1 - module->bias};
    if (!symbols->opened)
        open_session(symbols);
    if (symbols->libdw)
        tc_libdw_find(symbols->libdw, module, return_address - 1, &symbol);
    symbol.function = demangle(symbols, symbol.function);
    return symbol;
}

void tc_symbols_visit_scopes_in(struct tc_symbols *symbols, const struct tc_plugin *module,
                                uintptr_t return_address, tc_scope_visitor *visit, void *context)
{
    if (symbols->libdw)
        tc_libdw_visit_scopes(symbols->libdw, module, return_address - 1, visit, context);
}

void tc_symbol_print(struct tc_text *text, size_t number, struct tc_symbol symbol)
{
    tc_text_add(text, "#%-2zu", number);
    if (symbol.function)
        tc_text_add(text, " %s", symbol.function);
    if (symbol.file)
        tc_text_add(text, " %s:%d", symbol.file, symbol.line);
    tc_text_add(text, " (%s+0x%zx)\n", symbol.module ? symbol.module : "no module",
                (size_t)symbol.offset);
}

struct search {
    struct lookup lookup;
    tc_name_test *test;
    bool found;
};

static void test_name(struct search *search, const char *name)
{
    search->found = search->found || (name && search->test(name));
}

static void test_scope(const char *function, const char *calling_file, int calling_line,
                       void *argument)
{
    struct search *search = argument;
    (void)calling_line;
    test_name(search, demangle(search->lookup.symbols, function));
    test_name(search, calling_file);
}

static void search_names(void *argument)
{
    struct search *search = argument;
    struct lookup *lookup = &search->lookup;
    look_up(lookup);
    test_name(search, lookup->symbol.module);
    test_name(search, lookup->symbol.function);
    test_name(search, lookup->mangled);
    test_name(search, lookup->symbol.file);
    if (!search->found && lookup->symbols->libdw)
        tc_libdw_visit_scopes(lookup->symbols->libdw, lookup->unloaded, lookup->address, test_scope,
                              search);
}

bool tc_symbols_any_name(struct tc_symbols *symbols, tc_stack stack, uintptr_t return_address,
                         tc_name_test *test)
{
    struct search search = {start_lookup(symbols, stack, return_address), .test = test};
    if (!tc_call_on_large_stack(search_names, &search)) {
        find_module(&search.lookup);
        test_name(&search, search.lookup.symbol.module);
    }
    return search.found;
}

void tc_symbols_close(struct tc_symbols *symbols)
{
    tc_libdw_close(symbols->libdw);
    free(symbols->demangled);
    free(symbols->program);
    *symbols = (struct tc_symbols){0};
}
