/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What jemalloc's settings need once the library has started.
 *
 * A libjemalloc.so that the program is linked with would read them too, in its constructor, and
 * start threads and print at exit for a heap that nobody uses. That constructor only does early
 * what the library's first call does anyway, so it is safe to leave out. Ours run before it.
 */
#include "compat/export.h"
#include "sys/kernel.h"
#include "sys/memory.h"
#include "sys/options_jemalloc.h"
#include "trace/unwind.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>

const char tc_anchor_compat_startup;

static bool is_jemalloc(const char *path)
{
    const char *slash = strrchr(path, '/');
    return strncmp(slash ? slash + 1 : path, "libjemalloc.so", strlen("libjemalloc.so")) == 0;
}

static const ElfW(Phdr) * segment_of(const struct dl_phdr_info *module, ElfW(Word) type)
{
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        if (module->dlpi_phdr[i].p_type == type)
            return &module->dlpi_phdr[i];
    }
    return NULL;
}

/* After relocating a module, the loader has write-protected the pages that end inside this range.
 */
static bool is_protected(const struct dl_phdr_info *module, const char *page)
{
    const ElfW(Phdr) *range = segment_of(module, PT_GNU_RELRO);
    uintptr_t page_end = (uintptr_t)page + tc_page_size - module->dlpi_addr;
    return range && page_end > range->p_vaddr && page_end <= range->p_vaddr + range->p_memsz;
}

static bool protect(char *page, int access)
{
    return tc_syscall3(SYS_mprotect, (long)page, (long)tc_page_size, access) == 0;
}

static void clear_entry(const struct dl_phdr_info *module, ElfW(Dyn) * entry)
{
    char *page = tc_align_down((char *)entry, tc_page_size);
    bool was_protected = is_protected(module, page);
    if (was_protected && !protect(page, PROT_READ | PROT_WRITE))
        return;
    entry->d_un.d_val = 0;
    if (was_protected)
        protect(page, PROT_READ);
}

/* The loader reads the length of a module's list of constructors just before it runs them. */
static int skip_jemalloc_constructor(struct dl_phdr_info *module, TC_UNUSED size_t size,
                                     TC_UNUSED void *context)
{
    const ElfW(Phdr) *dynamic = segment_of(module, PT_DYNAMIC);
    if (!is_jemalloc(module->dlpi_name) || !dynamic || !(dynamic->p_flags & PF_W))
        return 0;
    for (ElfW(Dyn) *entry = (void *)(module->dlpi_addr + dynamic->p_vaddr); entry->d_tag != DT_NULL;
         entry++) {
        if (entry->d_tag == DT_INIT_ARRAYSZ)
            clear_entry(module, entry);
    }
    return 0;
}

/* It follows the constructor in api/load.c. */
__attribute__((constructor(102))) static void finish_jemalloc_settings(void)
{
    if (!tc_options_has_jemalloc())
        return;
    tc_options_review_jemalloc();
    if (TC_SHARED && TC_GLIBC)
        dl_iterate_phdr(skip_jemalloc_constructor, NULL);
}
