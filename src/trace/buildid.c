/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding the build ID among an ELF file's notes. */
#include "trace/buildid.h"

#include "base/bits.h"

#include <link.h>
#include <string.h>

static void find_in_notes(const char *head, size_t offset, size_t end, struct tc_build_id *id)
{
    while (offset + sizeof(ElfW(Nhdr)) <= end) {
        const ElfW(Nhdr) *note = (const void *)(head + offset);
        size_t contents = offset + sizeof *note + tc_round_up(note->n_namesz, 4);
        offset = contents + tc_round_up(note->n_descsz, 4);
        if (offset <= end && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" &&
            memcmp(note + 1, "GNU", sizeof "GNU") == 0) {
            id->offset = contents;
            id->size = tc_min(note->n_descsz, TC_BUILD_ID_MOST);
            memcpy(id->bytes, head + contents, id->size);
        }
    }
}

struct tc_build_id tc_build_id_in(const char *head)
{
    struct tc_build_id id = {0};
    const ElfW(Ehdr) *header = (const void *)head;
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_phoff % sizeof(ElfW(Off)))
        return id;
    const ElfW(Phdr) *segments = (const void *)(head + tc_min(header->e_phoff, TC_FILE_HEAD));
    size_t room = tc_excess(TC_FILE_HEAD, header->e_phoff) / sizeof *segments;
    for (size_t i = 0; i < tc_min(header->e_phnum, room); i++) {
        size_t offset = segments[i].p_offset;
        if (segments[i].p_type == PT_NOTE && offset < TC_FILE_HEAD && offset % 4 == 0)
            find_in_notes(head, offset, tc_min(offset + segments[i].p_filesz, TC_FILE_HEAD), &id);
    }
    return id;
}
