/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding out whether the library is a guest, and whose. */
#include "api/host.h"

#include "api/exports.h"

enum tc_role tc_role;
struct tc_host tc_host;

/* Modules come in the order of loading, and the program has no name. Zero goes on to the next. */
static int role_by_order(struct dl_phdr_info *module, size_t size, void *argument)
{
    (void)size, (void)argument;
    if (tc_module_is_own(module) && (!*module->dlpi_name || tc_module_export(module, "malloc")))
        return TC_IN_CHARGE;
    return tc_module_is_glibc(module) ? TC_GUEST : TC_ROLE_UNKNOWN;
}

#define FIND(name) tc_store(&tc_host.name, (__typeof__(tc_host.name))tc_first_export(#name))

enum tc_role tc_find_role(void)
{
    enum tc_role role = dl_iterate_phdr(role_by_order, NULL) == TC_GUEST ? TC_GUEST : TC_IN_CHARGE;
    if (role == TC_GUEST) {
        FIND(posix_memalign);
        FIND(malloc);
        FIND(realloc);
        FIND(free);
        FIND(malloc_usable_size);
    }
    tc_store_release(&tc_role, role);
    return role;
}

struct search {
    const char *symbol;
    void *found;
};

/* What comes after glibc may belong to another extension, and may be unloaded. */
static int search_before_glibc(struct dl_phdr_info *module, size_t size, void *argument)
{
    (void)size;
    struct search *search = argument;
    const Elf64_Sym *symbol = tc_module_export(module, search->symbol);
    if (symbol && !tc_module_is_own(module))
        search->found = (void *)(module->dlpi_addr + symbol->st_value);
    return search->found || tc_module_is_glibc(module);
}

void *tc_host_operator(const char *symbol)
{
    struct search search = {symbol, NULL};
    if (tc_is_guest())
        dl_iterate_phdr(search_before_glibc, &search);
    return search.found;
}

void *tc_host_alloc(size_t size, size_t alignment)
{
    void *block;
    size = tc_max(size, 1); /* a malloc may give NULL for no bytes */
    if (alignment <= TC_ALIGNMENT)
        return tc_host.malloc(size);
    return tc_host.posix_memalign(&block, alignment, size) == 0 ? block : NULL;
}
