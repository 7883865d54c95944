/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The dynamic linker: where it lies, and how to call it without risking a deadlock.
 *
 * malloc runs under the program's locks, and a thread that holds one of the linker's may be waiting
 * for one of those, in a callback of dl_iterate_phdr or in a constructor. So we take the linker's
 * locks ourselves first, with a time limit. They are recursive, so our calls then never wait.
 *
 * glibc does not export those locks. Start-up finds them by seeing which one dl_iterate_phdr takes.
 * Where none is found, as on musl, which holds none during a callback, taking them does nothing.
 */
#ifndef TC_SYS_LOADER_H
#define TC_SYS_LOADER_H

#include "base/compiler.h"

/* From the constructor. */
TC_COLD void tc_loader_find_locks(void);

/* False in a static program. */
bool tc_loader_exists(void);

/* Whether the address may be in the dynamic linker's code. */
bool tc_is_linker_code(uintptr_t address);

enum tc_loader_use {
    TC_FOR_NEW_THREAD, /* pthread_create */
    TC_FOR_LOOKUPS,    /* dlopen, dlsym, dladdr and dl_iterate_phdr */
};

/* False if another thread kept a lock for so long, or a fork left the linker half way. */
bool tc_loader_lock(enum tc_loader_use use, unsigned patience_ms);
void tc_loader_unlock(enum tc_loader_use use);

/* Call it in every forked child. */
void tc_loader_after_fork(void);

#endif
