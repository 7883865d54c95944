/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The reader's seccomp filter. Root may be looking at a process of anyone's, whose records can
 * steer the reader's stores.
 */
#include "reader.h"

#include <errno.h>
#include <seccomp.h>
#include <sys/mman.h>

void confine(int pagemap)
{
    static const int ALLOWED[] = {SCMP_SYS(pread64), SCMP_SYS(mremap), SCMP_SYS(munmap),
                                  SCMP_SYS(rt_sigreturn), SCMP_SYS(exit_group)};
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    for (size_t i = 0; i < TC_COUNT_OF(ALLOWED); i++)
        seccomp_rule_add(filter, SCMP_ACT_ALLOW, ALLOWED[i], 0);
    seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(mmap), 1,
                     SCMP_A3(SCMP_CMP_MASKED_EQ, MAP_ANONYMOUS, MAP_ANONYMOUS));
    if (pagemap >= 0)
        seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(ioctl), 1,
                         SCMP_A0(SCMP_CMP_EQ, (scmp_datum_t)pagemap, 0));
    /* Where the kernel has no seccomp, as under an emulator, the reader goes unconfined. */
    seccomp_load(filter);
}
