/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * All of libtcalloc-keep.a, which tcalloc.pc links in. It names malloc for a program that does not,
 * so that the linker keeps libtcalloc.so under --as-needed, or pulls in libtcalloc.a. As a part
 * of the program, it can also show the shared library a C++ runtime that the program hides.
 */
#include "api/cxx_runtime.h"

#include <stdlib.h>

#pragma weak tc_offer_cxx_runtime

__attribute__((constructor(101))) static void offer_runtime(void)
{
    static const struct tc_cxx_runtime runtime = TC_LINKED_CXX_RUNTIME;
    if (tc_offer_cxx_runtime)
        tc_offer_cxx_runtime(&runtime, sizeof runtime);
}

void *tc_keep(size_t size)
{
    return malloc(size);
}
