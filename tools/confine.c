/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The reader's seccomp filter. Root may be looking at a process of anyone's, whose records can
 * steer the reader's stores. The kernel's names are spelled out, since its headers do not come with
 * musl.
 */
#include "reader.h"

#include <elf.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#if defined(__x86_64__)
#define ARCHITECTURE (0xc0000000 | EM_X86_64)
#else
#define ARCHITECTURE (0xc0000000 | EM_AARCH64)
#endif

/* struct sock_filter */
struct step {
    uint16_t operation;
    uint8_t skip_if_true, skip_if_false;
    uint32_t operand;
};

enum { LOAD = 0x20, IS_EQUAL = 0x15, HAS_BITS = 0x45, RETURN = 0x06 };
/* Offsets in struct seccomp_data. */
enum { NUMBER_AT = 0, ARCHITECTURE_AT = 4, FIRST_ARGUMENT_AT = 16, FOURTH_ARGUMENT_AT = 40 };
enum { FILTER_MODE = 2, ALLOWED = 0x7fff0000, REFUSED = 0x50000 | EPERM };

/* clang-format off */
#define ALLOW(number) {IS_EQUAL, 0, 1, number}, {RETURN, 0, 0, ALLOWED}
#define ALLOW_IF(number, argument, test, value) \
    {IS_EQUAL, 0, 4, number}, {LOAD, 0, 0, argument}, {test, 0, 1, value}, \
    {RETURN, 0, 0, ALLOWED}, {RETURN, 0, 0, REFUSED}
/* clang-format on */

void confine(int pagemap)
{
    const struct step steps[] = {
        {LOAD, 0, 0, ARCHITECTURE_AT},
        {IS_EQUAL, 1, 0, ARCHITECTURE},
        {RETURN, 0, 0, REFUSED},
        {LOAD, 0, 0, NUMBER_AT},
        ALLOW(SYS_pread64),
        ALLOW_IF(SYS_mmap, FOURTH_ARGUMENT_AT, HAS_BITS, MAP_ANONYMOUS),
        ALLOW(SYS_mremap),
        ALLOW(SYS_munmap),
        ALLOW(SYS_rt_sigreturn),
        ALLOW_IF(SYS_ioctl, FIRST_ARGUMENT_AT, IS_EQUAL, (uint32_t)pagemap),
        ALLOW(SYS_exit_group),
        {RETURN, 0, 0, REFUSED},
    };
    const struct {
        unsigned short count;
        const struct step *steps;
    } filter = {TC_COUNT_OF(steps), steps};
    /* Where the kernel has no seccomp, as under an emulator, the reader goes unconfined. */
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, FILTER_MODE, &filter, 0, 0);
}
