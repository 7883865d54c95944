/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A program that opens plugins with RTLD_DEEPBIND. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "support/scenario.h"

#define DEEP (RTLD_LAZY | RTLD_DEEPBIND)
#define FUNCTION(plugin, name) ((__typeof__(name) *)dlsym(plugin, #name))

const char *plugin_asks_whose(void);
void plugin_makes(void *blocks[7]);
size_t plugin_frees(void *block);
size_t plugin_uses_objects(size_t length);

const char *whose = "the host's";

static void trade_blocks(void *plugin)
{
    void *blocks[7];

    CHECK(plugin != NULL);
    FUNCTION(plugin, plugin_makes)(blocks);
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        CHECK(malloc_usable_size(blocks[i]) >= 100);
        free(blocks[i]);
    }
    CHECK(FUNCTION(plugin, plugin_frees)(malloc(5000)) >= 5000);
    puts(FUNCTION(plugin, plugin_asks_whose)());
}

SCENARIO(opens_deeply)
{
    trade_blocks(dlopen(arguments[0], DEEP));
}

SCENARIO(opens_deeply_by_dlmopen)
{
    trade_blocks(dlmopen(LM_ID_BASE, arguments[0], DEEP));
}

static const char *path;
static pthread_barrier_t barrier;

static void *open_at_once(void *unused)
{
    pthread_barrier_wait(&barrier);
    trade_blocks(dlopen(path, DEEP));
    return unused;
}

SCENARIO(opens_deeply_in_threads)
{
    path = arguments[0];
    pthread_barrier_init(&barrier, NULL, 4);
    run_threads(4, open_at_once);
}

SCENARIO(opens_plainly)
{
    trade_blocks(dlopen(arguments[0], RTLD_NOW));
    CHECK(dlsym(dlopen("libc.so.6", RTLD_NOW), "malloc") != (void *)malloc);
    CHECK(!dlopen("libmissing.so", RTLD_NOW) && strstr(dlerror(), "libmissing.so"));
}

/* usage: opens_through LIBRARY PLUGIN. It calls the library's dlopen. */
SCENARIO(opens_through)
{
    trade_blocks(FUNCTION(dlopen(arguments[0], RTLD_NOW), dlopen)(arguments[1], DEEP));
}

SCENARIO(opens_cxx)
{
    void *plugin = dlopen(arguments[0], DEEP);

    CHECK(plugin && FUNCTION(plugin, plugin_uses_objects)(100) == 200);
}

/* Refuses the calls of this number whose third argument has any of these bits. */
static void refuse(unsigned number, unsigned bits)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, bits, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};

    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT_OF(rules), rules}))
        skip_test("seccomp filters are not allowed");
}

SCENARIO(opens_without_mprotect)
{
    refuse(SYS_mprotect, PROT_WRITE);
    trade_blocks(dlopen(arguments[0], DEEP));
}

SCENARIO(opens_with_no_way_to_write)
{
    refuse(SYS_mprotect, PROT_WRITE);
    refuse(SYS_pwrite64, ~0U);
    CHECK(dlopen(arguments[0], DEEP) && dlopen(arguments[0], DEEP));
}
