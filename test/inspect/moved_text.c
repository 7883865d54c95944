/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Linked into a program, this moves its code to anonymous pages, as some do to get huge ones. */
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int move_text(struct dl_phdr_info *program, size_t unused, void *nothing)
{
    size_t page = (size_t)getpagesize();
    (void)unused, (void)nothing;
    for (const ElfW(Phdr) *segment = program->dlpi_phdr;
         segment < program->dlpi_phdr + program->dlpi_phnum; segment++) {
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        char *start = (char *)(program->dlpi_addr + segment->p_vaddr / page * page);
        size_t size = (segment->p_vaddr % page + segment->p_memsz + page - 1) / page * page;
        char *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (mprotect(memcpy(copy, start, size), size, PROT_READ | PROT_EXEC) != 0 ||
            mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) != start)
            abort();
    }
    return 1;
}

__attribute__((constructor)) static void at_start(void)
{
    dl_iterate_phdr(move_text, NULL);
}
