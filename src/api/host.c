/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding out whether the library is a guest, and whose. */
#include "api/host.h"

#include "api/exports.h"

enum tc_role tc_role;
struct tc_host tc_host;

/* Modules come in the order of loading. The walk ends with the value that is not zero. */
static int role_by_order(struct dl_phdr_info *module, size_t size, void *argument)
{
    (void)size, (void)argument;
    if (tc_module_is_own(module))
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

void *tc_host_alloc(size_t size, size_t alignment)
{
    void *block;
    size = tc_max(size, 1); /* a malloc may give NULL for no bytes */
    if (alignment <= TC_ALIGNMENT)
        return tc_host.malloc(size);
    return tc_host.posix_memalign(&block, alignment, size) == 0 ? block : NULL;
}
