/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cases under a cap on memory. The value is the number of requests refused. */
#include "footprint/footprint.h"

#include <errno.h>
#include <linux/capability.h>
#include <malloc.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define USUAL_MEMLOCK (8 * MIB)

outcome case_limit_after_trim(size_t scale)
{
    size_t count = 56000 * scale;
    require_option("limit=64m");
    void **blocks = hold(count, KIB);
    for (size_t i = 0; i < count; i++)
        if (i % 64 != 0)
            free(blocks[i]);
    malloc_trim(0);
    void *wanted = malloc(16 * MIB);
    outcome result = plain_outcome(wanted == NULL, to_mib(count / 64 * KIB));
    free(wanted);
    free(blocks);
    return result;
}

/* Root may lock any amount, so the process gives up its capabilities. */
static void become_unprivileged(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
    if (syscall(SYS_capset, &header, none) != 0)
        die("cannot give up capabilities: %s", strerror(errno));
}

/* A daemon starts, locks its memory, and goes on to allocate a little. */
outcome case_mlockall(size_t scale)
{
    void *later[100];
    size_t count = 1000 * scale;
    if (setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){USUAL_MEMLOCK, USUAL_MEMLOCK}) != 0)
        return plain_outcome(NAN, 0);
    become_unprivileged();
    void **blocks = hold(count, 100);
    int refusals = mlockall(MCL_CURRENT | MCL_FUTURE) != 0;
    for (size_t i = 0; i < LENGTH(later); i++) {
        later[i] = malloc(KIB);
        refusals += later[i] == NULL;
    }
    munlockall();
    for (size_t i = 0; i < LENGTH(later); i++)
        free(later[i]);
    drop(blocks, count);
    return plain_outcome(refusals, to_mib(count * 100 + LENGTH(later) * KIB));
}
