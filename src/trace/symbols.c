/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The symboliser. libdw's few functions are declared here, so that building needs no elfutils. */
#include "trace/symbols.h"

#include "sys/kernel.h"
#include "trace/bigstack.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

struct tc_libdw {
    struct {
        void *find_elf, *find_debuginfo, *section_address, *debuginfo_path;
    } callbacks;
    void *session;
    void *(*dwfl_begin)(const void *callbacks);
    int (*dwfl_linux_proc_report)(void *session, int process);
    int (*dwfl_report_end)(void *session, void *removed, void *argument);
    void (*dwfl_end)(void *session);
    void *(*dwfl_addrmodule)(void *session, uint64_t address);
    const char *(*dwfl_module_addrname)(void *module, uint64_t address);
    void *(*dwfl_module_addrdie)(void *module, uint64_t address, uint64_t *bias);
    void *(*dwfl_module_nextcu)(void *module, void *unit, uint64_t *bias);
    int (*dwarf_haspc)(void *unit, uint64_t address);
    void *(*dwarf_getsrc_die)(void *unit, uint64_t address);
    const char *(*dwarf_linesrc)(void *line, void *time, void *length);
    int (*dwarf_lineno)(void *line, int *number);
};

/* dlopen is looked up, because a direct call would make every static link print a warning. */
void *tc_load_library(const char *name)
{
    typedef void *opener(const char *name, int flags);
    opener *open_library = getauxval(AT_BASE) ? (opener *)dlsym(RTLD_DEFAULT, "dlopen") : NULL;
    return open_library ? open_library(name, RTLD_NOW | RTLD_LOCAL) : NULL;
}

#define LOAD(name) (*(void **)&dw->name = dlsym(library, #name))

static bool load(struct tc_libdw *dw)
{
    /* Never closed, so that the next report need not load it again. */
    void *library = tc_load_library("libdw.so.1");
    if (!library)
        return false;
    dw->callbacks.find_elf = dlsym(library, "dwfl_linux_proc_find_elf");
    /* The standard finder would also ask debuginfod servers, from inside malloc. */
    dw->callbacks.find_debuginfo = dlsym(library, "dwfl_build_id_find_debuginfo");
    return dw->callbacks.find_elf && dw->callbacks.find_debuginfo && LOAD(dwfl_begin) &&
           LOAD(dwfl_linux_proc_report) && LOAD(dwfl_report_end) && LOAD(dwfl_end) &&
           LOAD(dwfl_addrmodule) && LOAD(dwfl_module_addrname) && LOAD(dwfl_module_addrdie) &&
           LOAD(dwfl_module_nextcu) && LOAD(dwarf_haspc) && LOAD(dwarf_getsrc_die) &&
           LOAD(dwarf_linesrc) && LOAD(dwarf_lineno);
}

static void open_session(struct tc_symbols *symbols)
{
    symbols->opened = true;
    symbols->program = realpath("/proc/self/exe", NULL);
    struct tc_libdw *dw = calloc(1, sizeof *dw);
    if (dw && load(dw))
        dw->session = dw->dwfl_begin(&dw->callbacks);
    if (!dw || !dw->session) {
        free(dw);
        return;
    }
    dw->dwfl_linux_proc_report(dw->session, (int)tc_syscall3(SYS_gettid, 0, 0, 0));
    dw->dwfl_report_end(dw->session, NULL, NULL);
    symbols->libdw = dw;
}

static void ask_libdw(const struct tc_libdw *dw, uintptr_t address, struct tc_symbol *symbol)
{
    void *module = dw->dwfl_addrmodule(dw->session, address);
    if (!module)
        return;
    symbol->function = dw->dwfl_module_addrname(module, address);
    uint64_t bias = 0;
    void *unit = dw->dwfl_module_addrdie(module, address, &bias);
    /* clang writes no index of addresses, so every unit has to be asked. */
    if (!unit || dw->dwarf_haspc(unit, address - bias) <= 0) {
        unit = dw->dwfl_module_nextcu(module, NULL, &bias);
        while (unit && dw->dwarf_haspc(unit, address - bias) <= 0)
            unit = dw->dwfl_module_nextcu(module, unit, &bias);
    }
    void *line = unit ? dw->dwarf_getsrc_die(unit, address - bias) : NULL;
    if (line && dw->dwarf_lineno(line, &symbol->line) == 0)
        symbol->file = dw->dwarf_linesrc(line, NULL, NULL);
}

/* The symbol's offset is the whole address until its module is found. */
static int claim_for_module(struct dl_phdr_info *module, size_t size, void *argument)
{
    struct tc_symbol *symbol = argument;
    (void)size;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            symbol->offset - module->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
            symbol->module = module->dlpi_name;
            symbol->offset -= module->dlpi_addr;
            return 1;
        }
    }
    return 0;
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

struct lookup {
    struct tc_symbols *symbols;
    struct tc_symbol symbol; /* its offset is the address at first */
};

static void look_up(void *argument)
{
    struct lookup *lookup = argument;
    struct tc_symbols *symbols = lookup->symbols;
    struct tc_symbol symbol = lookup->symbol;
    uintptr_t address = symbol.offset;
    Dl_info exported;
    if (!symbols->opened)
        open_session(symbols);
    dl_iterate_phdr(claim_for_module, &symbol);
    if (symbol.module && !*symbol.module)
        symbol.module = symbols->program ? symbols->program : (const char *)getauxval(AT_EXECFN);
    if (symbols->libdw)
        ask_libdw(symbols->libdw, address, &symbol);
    if (!symbol.function && dladdr((void *)address, &exported))
        symbol.function = exported.dli_sname;
    symbol.function = demangle(symbols, symbol.function);
    lookup->symbol = symbol;
}

struct tc_symbol tc_symbols_find(struct tc_symbols *symbols, uintptr_t return_address)
{
    struct lookup lookup = {symbols, {.offset = return_address - 1}};
    /* libdw alone needs more stack than many threads have. */
    if (!tc_call_on_large_stack(look_up, &lookup))
        dl_iterate_phdr(claim_for_module, &lookup.symbol);
    return lookup.symbol;
}

void tc_symbols_close(struct tc_symbols *symbols)
{
    if (symbols->libdw)
        symbols->libdw->dwfl_end(symbols->libdw->session);
    free(symbols->libdw);
    free(symbols->demangled);
    free(symbols->program);
    *symbols = (struct tc_symbols){0};
}
