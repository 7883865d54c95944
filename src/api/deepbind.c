/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Redirecting the allocation functions of the libraries that we stand in for. */
#include "api/deepbind.h"

#include "api/exports.h"
#include "base/bits.h"
#include "sys/kernel.h"
#include "sys/log.h"
#include "sys/memory.h"
#include "sys/options.h"
#include "trace/permanent.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

/* glibc's names. With the archive, only these tell our functions from the rest of the program's. */
static const char *const NAMES[] = {"malloc",
                                    "free",
                                    "calloc",
                                    "realloc",
                                    "reallocarray",
                                    "memalign",
                                    "aligned_alloc",
                                    "posix_memalign",
                                    "valloc",
                                    "pvalloc",
                                    "malloc_usable_size",
                                    "cfree",
                                    "free_sized",
                                    "free_aligned_sized",
                                    "mallopt",
                                    "mallinfo",
                                    "mallinfo2",
                                    "malloc_trim",
                                    "malloc_stats",
                                    "malloc_info"};
#define ALIAS_PREFIX "__libc_"

struct walk {
    struct dl_phdr_info own;
    bool passed_own;
};

/* It is set last, so that a child that was forked half way finishes the work. */
static bool done;

static bool is_allocation_function(const char *name)
{
    if (TC_SHARED) /* whatever we export, but for the functions that call libc's */
        return strcmp(name, "dlopen") != 0 && strcmp(name, "dlmopen") != 0;
    if (strncmp(name, ALIAS_PREFIX, strlen(ALIAS_PREFIX)) == 0)
        name += strlen(ALIAS_PREFIX);
    for (size_t i = 0; i < TC_COUNT_OF(NAMES); i++) {
        if (strcmp(name, NAMES[i]) == 0)
            return true;
    }
    return false;
}

static int protection_of(const Elf64_Phdr *segment)
{
    return PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
           (segment->p_flags & PF_X ? PROT_EXEC : 0);
}

/* The page keeps its other rights meanwhile, since other threads may be using it. */
static bool write_by_mprotect(const uint64_t *word, uint64_t value, int protection)
{
    long page = (long)tc_align_down((char *)word, tc_page_size);
    if (tc_syscall3(SYS_mprotect, page, (long)tc_page_size, protection | PROT_WRITE) != 0)
        return false;
    tc_store((uint64_t *)word, value);
    tc_syscall3(SYS_mprotect, page, (long)tc_page_size, protection);
    return true;
}

/* As a debugger writes. A table may share its page with code, which a policy keeps unwritable. */
static bool write_by_proc(const uint64_t *word, uint64_t value)
{
    long file =
        tc_syscall3(SYS_openat, AT_FDCWD, (long)"/proc/thread-self/mem", O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    long written = tc_syscall(SYS_pwrite64, file, (long)&value, sizeof value, (long)word, 0, 0);
    tc_syscall3(SYS_close, file, 0, 0);
    return written == sizeof value;
}

/* A symbol's value is an offset from its module, and may wrap round. */
static bool redirect(const struct dl_phdr_info *module, const Elf64_Sym *symbol, uintptr_t to)
{
    const uint64_t *word = &symbol->st_value;
    uint64_t value = to - module->dlpi_addr;
    int protection = protection_of(tc_module_segment(module, (uintptr_t)word));
    return write_by_mprotect(word, value, protection) || write_by_proc(word, value);
}

static bool redirect_all(const struct dl_phdr_info *module, const struct dl_phdr_info *own)
{
    struct tc_symbol_table table = tc_module_symbols(module);
    for (const Elf64_Sym *theirs = table.symbols; theirs < table.symbols + table.count; theirs++) {
        const char *name = table.names + theirs->st_name;
        if (theirs->st_shndx == SHN_UNDEF || ELF64_ST_TYPE(theirs->st_info) != STT_FUNC ||
            !is_allocation_function(name))
            continue;
        /* A copy of libtcalloc that comes before this one may have taken the symbol already. */
        bool taken = !tc_module_segment(module, module->dlpi_addr + theirs->st_value);
        const Elf64_Sym *ours = taken ? NULL : tc_module_export(own, name);
        if (ours && !redirect(module, theirs, own->dlpi_addr + ours->st_value))
            return false;
    }
    return true;
}

/* A plugin that has brought an allocator of its own keeps it. */
static bool is_replaced_by_us(const struct dl_phdr_info *module)
{
    const Elf64_Sym *its_malloc = tc_module_export(module, "malloc");
    if (!its_malloc || tc_module_is_glibc(module))
        return its_malloc;
    return tc_permanent_at(module->dlpi_addr + its_malloc->st_value) &&
           (tc_module_export(module, "mallctl") || tc_module_export(module, "tc_malloc"));
}

/*
 * Modules come in the order in which symbols are sought, so we hide only those after us. The
 * dynamic linker's lock is held here, so threads take turns.
 */
static int visit(struct dl_phdr_info *module, size_t size, void *argument)
{
    struct walk *walk = argument;
    (void)size;
    if (tc_module_is_own(module)) {
        walk->own = *module;
        walk->passed_own = true;
        return tc_load(&done);
    }
    if (!walk->passed_own || !is_replaced_by_us(module))
        return 0;
    /* Such a plugin also finds the C++ runtime's new and delete, which call malloc and free. */
    tc_store(&tc_options.mismatch, false);
    if (redirect_all(module, &walk->own))
        return 0;
    tc_log("dlopen(): plugins that are opened with RTLD_DEEPBIND cannot share the heap, and may "
           "crash: the symbols of %s could not be changed by mprotect or through /proc",
           module->dlpi_name);
    tc_store(&done, true); /* before the next thread's turn, or it would say so again */
    return 1;
}

void tc_deepbind_prepare(void)
{
    struct walk walk = {0};
    if (tc_load_acquire(&done))
        return;
    tc_memory_init();
    dl_iterate_phdr(visit, &walk);
    tc_store_release(&done, true);
}
