/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The address ranges of the code that was loaded at start-up. */
#include "trace/permanent.h"

#include "base/atomic.h"
#include "meta/records.h"

#include <link.h>

struct range {
    uintptr_t start, size;
};

static size_t libraries;
static struct range *ranges;
static size_t ranges_found;

TC_COLD static int count(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)library, (void)size, (void)unused;
    libraries++;
    return 0;
}

void tc_permanent_count_modules(void)
{
    dl_iterate_phdr(count, NULL);
}

/* Stops after the counted libraries, since those that dlopen adds come last. */
static int note(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
            ranges[ranges_found] =
                (struct range){library->dlpi_addr + segment->p_vaddr, segment->p_memsz};
    }
    tc_store_release(&ranges_found, ranges_found + 1);
    return ranges_found == libraries;
}

void tc_permanent_find_code(void)
{
    static bool prepared;
    if (!libraries || tc_exchange(&prepared, true))
        return;
    ranges = tc_metadata_alloc(libraries * sizeof *ranges);
    if (ranges)
        dl_iterate_phdr(note, NULL);
}

bool tc_is_permanent_code(uintptr_t address)
{
    for (size_t i = tc_load_acquire(&ranges_found); i--;) {
        if (address - ranges[i].start < ranges[i].size)
            return true;
    }
    return false;
}
