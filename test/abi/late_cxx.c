/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opens a C++ plugin from a program that has no libstdc++. */
#include <dlfcn.h>

#include "support/scenario.h"

/* Arguments: the plugin, "local" or "global", and its function to call. */
SCENARIO(late_cxx)
{
    CHECK(comes_from_tcalloc("_Znwm"));
    CHECK(dlopen("libstdc++.so.6", RTLD_NOW | RTLD_NOLOAD) == NULL);

    int scope = strcmp(arguments[1], "global") == 0 ? RTLD_GLOBAL : RTLD_LOCAL;
    void *plugin = dlopen(arguments[0], RTLD_NOW | scope);
    CHECK(plugin != NULL);
    bool (*test)(void) = (bool (*)(void))dlsym(plugin, arguments[2]);
    CHECK(test != NULL && test());
}
