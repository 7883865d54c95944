/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The clock comes straight from the vDSO. Libraries that fake the time wrap
 * clock_gettime and allocate inside it, holding a lock of their own.
 */
#include "sys/clock.h"

#include <elf.h>
#include <string.h>
#include <sys/auxv.h>
#include <time.h>

#if defined(__aarch64__)
#define VDSO_CLOCK "__kernel_clock_gettime"
#else
#define VDSO_CLOCK "__vdso_clock_gettime"
#endif

typedef int clock_reader(clockid_t, struct timespec *);

/* Emulators may offer no vDSO. */
static clock_reader *read_clock = clock_gettime;

/* The vDSO is a whole ELF file, linked at zero, so an address in it is also an offset. */
static const char *find_symbol(const char *image, const char *name)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(image + header->e_shoff);
    for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
        if (table->sh_type != SHT_DYNSYM || table->sh_addr != table->sh_offset)
            continue;
        const Elf64_Sym *symbols = (const Elf64_Sym *)(image + table->sh_offset);
        const char *names = image + sections[table->sh_link].sh_offset;
        for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++) {
            if (symbols[i].st_value && strcmp(names + symbols[i].st_name, name) == 0)
                return image + symbols[i].st_value;
        }
    }
    return NULL;
}

void tc_clock_init(void)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    const char *image = (const char *)getauxval(AT_SYSINFO_EHDR);
    const char *function = image ? find_symbol(image, VDSO_CLOCK) : NULL;
    if (function)
        read_clock = (clock_reader *)function;
}

uint64_t tc_clock_ms(void)
{
    struct timespec now = {0, 0};
    read_clock(CLOCK_MONOTONIC_COARSE, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

uint64_t tc_clock_us(void)
{
    struct timespec now = {0, 0};
    read_clock(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}
