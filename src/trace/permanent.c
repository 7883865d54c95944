/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The list of the modules that were loaded at start-up. */
#include "trace/permanent.h"

#include "base/atomic.h"
#include "meta/records.h"

#include <link.h>

static struct tc_permanent *modules;
static size_t listed;

TC_COLD static int count(struct dl_phdr_info *module, size_t size, void *total)
{
    (void)module, (void)size;
    ++*(size_t *)total;
    return 0;
}

/* It stops at the total, since another thread may have opened a plugin since the count. */
TC_COLD static int note(struct dl_phdr_info *module, size_t size, void *total)
{
    (void)size;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
            modules[listed] =
                (struct tc_permanent){module->dlpi_addr + segment->p_vaddr, segment->p_memsz,
                                      module->dlpi_addr, module->dlpi_name};
    }
    tc_store_release(&listed, listed + 1);
    return listed == *(size_t *)total;
}

void tc_permanent_list_modules(void)
{
    size_t total = 0;
    dl_iterate_phdr(count, &total);
    modules = tc_metadata_alloc(total * sizeof *modules);
    if (modules)
        dl_iterate_phdr(note, &total);
}

const struct tc_permanent *tc_permanent_at(uintptr_t address)
{
    for (size_t i = tc_load_acquire(&listed); i--;) {
        if (address - modules[i].start < modules[i].size)
            return &modules[i];
    }
    return NULL;
}
