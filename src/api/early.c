/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What start-up needs of libc before libc has started. */
#include "api/early.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#if defined(__GLIBC__) && defined(PIC)

#include <gnu/libc-version.h>

bool tc_early_start(struct tc_main_arguments arguments)
{
    if (environ || !arguments.environment)
        return false;
    environ = arguments.environment;
    return true;
}

/* They only copy the arguments and look at the processor, so running again later is harmless. */
void tc_early_start_libc(struct tc_main_arguments arguments)
{
    typedef void constructor(int, char **, char **);
    Dl_info info;
    struct link_map *libc = NULL;
    if (!dladdr1(gnu_get_libc_version(), &info, (void **)&libc, RTLD_DL_LINKMAP))
        return;
    constructor **first = NULL;
    size_t count = 0;
    for (const ElfW(Dyn) *entry = libc->l_ld; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_INIT_ARRAY)
            first = (constructor **)((char *)info.dli_fbase + entry->d_un.d_ptr);
        else if (entry->d_tag == DT_INIT_ARRAYSZ)
            count = entry->d_un.d_val / sizeof *first;
    }
    for (size_t i = 0; first && i < count; i++)
        first[i](arguments.count, arguments.values, arguments.environment);
}

#else

bool tc_early_start(struct tc_main_arguments arguments)
{
    (void)arguments;
    return false;
}

void tc_early_start_libc(struct tc_main_arguments arguments)
{
    (void)arguments;
}

#endif
