/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Naming an address, from the dynamic linker's list of modules and from libdw. */
#include "trace/symbols.h"

#include "trace/bigstack.h"
#include "trace/libdw.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

/* dlopen is looked up, because a direct call would make every static link print a warning. */
void *tc_load_library(const char *name)
{
    typedef void *opener(const char *name, int flags);
    opener *open_library = getauxval(AT_BASE) ? (opener *)dlsym(RTLD_DEFAULT, "dlopen") : NULL;
    return open_library ? open_library(name, RTLD_NOW | RTLD_LOCAL) : NULL;
}

static void open_session(struct tc_symbols *symbols)
{
    symbols->opened = true;
    symbols->program = realpath("/proc/self/exe", NULL);
    symbols->libdw = tc_libdw_open();
}

struct lookup {
    struct tc_symbols *symbols;
    uintptr_t address;
    const struct tc_plugin *unloaded; /* its plugin, until that proves to be loaded still */
    struct tc_symbol symbol;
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
    lookup->symbol.offset = lookup->address;
    dl_iterate_phdr(try_module, lookup);
    if (plugin)
        lookup->symbol = (struct tc_symbol){plugin->name, .offset = lookup->address - plugin->bias};
}

static const char *demangle(struct tc_symbols *symbols, const char *name)
{
    typedef char *demangler(const char *name, char *buffer, size_t *length, int *status);
    char *plain = name ? strndup(name, strcspn(name, "@")) : NULL; /* without its version */
    demangler *function = plain && strncmp(plain, "_Z", 2) == 0
                              ? (demangler *)dlsym(RTLD_DEFAULT, "__cxa_demangle")
                              : NULL;
    free(symbols->demangled);
    symbols->demangled = function ? function(plain, NULL, NULL, NULL) : NULL;
    if (symbols->demangled)
        free(plain);
    else
        symbols->demangled = plain;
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
    if (!symbol->function && !lookup->unloaded && dladdr((void *)lookup->address, &exported))
        symbol->function = exported.dli_sname;
    symbol->function = demangle(symbols, symbol->function);
}

struct tc_symbol tc_symbols_find(struct tc_symbols *symbols, tc_stack stack,
                                 uintptr_t return_address)
{
    struct lookup lookup = {symbols, return_address - 1,
                            .unloaded = tc_stack_plugin(stack, return_address)};
    /* libdw alone needs more stack than many threads have. */
    if (!tc_call_on_large_stack(look_up, &lookup))
        find_module(&lookup);
    return lookup.symbol;
}

void tc_symbols_close(struct tc_symbols *symbols)
{
    tc_libdw_close(symbols->libdw);
    free(symbols->demangled);
    free(symbols->program);
    *symbols = (struct tc_symbols){0};
}
