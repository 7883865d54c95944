/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whether the compiler's unwinder can find its tables, and what it needs for that on musl. */
#include "base/bits.h"
#include "sys/self.h"
#include "trace/unwind.h"

#include <link.h>
#include <unwind.h>

bool tc_compiler_can_unwind(void)
{
    if (TC_SHARED && TC_GLIBC)
        return true;
    tc_self.inside++;
    bool found = _Unwind_FindEnclosingFunction(__builtin_return_address(0)) != NULL;
    tc_self.inside--;
    return found;
}

/* Its function that searches the tables is the last of some kilobytes that sort them. */
#define CODE_BEFORE_SEARCH (12 * TC_KIB)
#define CODE_OF_SEARCH (2 * TC_KIB)

const void *search_tables(void *address, void *bases) __asm__("_Unwind_Find_FDE");

bool tc_is_unwinder_code(uintptr_t address)
{
    return !TC_SHARED && address - (uintptr_t)search_tables + CODE_BEFORE_SEARCH <
                             CODE_BEFORE_SEARCH + CODE_OF_SEARCH;
}

/* The musl-gcc wrapper borrows a libgcc that was built for glibc, and calls _dl_find_object. */
#if !TC_GLIBC

/* The start of glibc's struct dl_find_object. */
struct object {
    uint64_t flags;
    uintptr_t start, end, link_map, unwind_tables;
};

/* On entry, `object->start` holds the address to look for. */
static int try_module(struct dl_phdr_info *module, size_t size, void *argument)
{
    struct object *object = argument;
    bool found = false;
    (void)size;
    object->unwind_tables = 0;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        uintptr_t start = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME)
            object->unwind_tables = start;
        found |= segment->p_type == PT_LOAD && object->start - start < segment->p_memsz;
    }
    return found;
}

TC_HIDDEN int find_object(uintptr_t address, struct object *object) __asm__("_dl_find_object");

__attribute__((weak, used)) int find_object(uintptr_t address, struct object *object)
{
    object->start = address;
    return dl_iterate_phdr(try_module, object) && object->unwind_tables ? 0 : -1;
}

#endif
