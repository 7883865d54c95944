/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The lesser names: cfree, glibc's aliases, and the version. */
#include <dlfcn.h>

#include "abi/suite.h"

ABI_SUITE(symbols);

static void *own_symbol(const char *name)
{
    cr_assert(comes_from_tcalloc(name), "%s is not libtcalloc's", name);
    return dlsym(RTLD_DEFAULT, name);
}

#define LIBC_ALIAS(name) ((__typeof__(&(name)))own_symbol("__libc_" #name))

Test(symbols, the_c_library_allocates_from_libtcalloc)
{
    own_symbol("malloc");
    size_t before = bytes_in_use();
    char *copy = strdup("text");

    cr_assert_gt(bytes_in_use(), before);
    free(copy);
}

Test(symbols, cfree_frees)
{
    void (*old_free)(void *) = (void (*)(void *))own_symbol("cfree");
    size_t before = bytes_in_use();

    old_free(malloc(MIB));
    cr_assert_eq(bytes_in_use(), before);
}

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
Test(symbols, glibcs_aliases_share_the_heap)
{
    void *blocks[] = {LIBC_ALIAS(malloc)(MIB),
                      LIBC_ALIAS(calloc)(MIB, 1),
                      LIBC_ALIAS(realloc)(malloc(1), MIB),
                      LIBC_ALIAS(memalign)(4096, MIB),
                      LIBC_ALIAS(valloc)(MIB),
                      LIBC_ALIAS(pvalloc)(MIB)};

    cr_assert_geq((size_t)LIBC_ALIAS(mallinfo)().uordblks, COUNT_OF(blocks) * MIB);
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        cr_assert_geq(malloc_usable_size(blocks[i]), MIB);
        LIBC_ALIAS(free)(blocks[i]);
    }
    cr_assert_lt(bytes_in_use(), MIB);
    cr_assert_eq(LIBC_ALIAS(mallopt)(M_TOP_PAD, 0), 1);
}

Test(symbols, the_version_is_the_packages)
{
    cr_assert_str_eq(tcalloc_version(), PACKAGE_VERSION);
}
