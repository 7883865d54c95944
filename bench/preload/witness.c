/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Preloaded first into every sample. It replaces nothing: it appends to the file $BENCH_WITNESS,
 * for each process, its ID, which library serves each call and, at exit, the peak RSS. The peak
 * that wait4() gives will not do, since it includes the launcher's from before the exec. */
#include "common/status.h"
#include "preload/note.h"

#include <dlfcn.h>
#include <link.h>

/* A program that takes a function's address has an undefined symbol with a value, which the
 * default search finds although every call goes on to the next library. */
static const char *provider(const char *name)
{
    Dl_info info;
    ElfW(Sym) *symbol = NULL;
    if (!dladdr1(dlsym(RTLD_DEFAULT, name), &info, (void **)&symbol, RTLD_DL_SYMENT))
        return "none";
    if (symbol != NULL && symbol->st_shndx == SHN_UNDEF && !dladdr(dlsym(RTLD_NEXT, name), &info))
        return "none";
    return info.dli_fname;
}

__attribute__((constructor)) static void note_providers(void)
{
    static const char *const names[] = {"malloc", "free", "calloc", "realloc", "memcpy"};
    note("pid=%d\n", (int)getpid());
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        note("%s=%s\n", names[i], provider(names[i]));
}

__attribute__((destructor)) static void note_peak(void)
{
    note("peak_kib=%ld\n", status_kib("VmHWM:"));
}
