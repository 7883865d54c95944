/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Placing a module by its headers. */
#include "modules.h"

#include "builds.h"
#include "common.h"

#include "base/bits.h"

#include <gelf.h>
#include <string.h>
#include <unistd.h>

static void read_head_in_memory(const struct target *target, const struct mapped_file *file,
                                struct head *head)
{
    head->is_known =
        !file->offset && read_memory(target, file->range.start, head->bytes, sizeof head->bytes);
}

struct tc_build_id build_id_at(const struct target *target, const struct mapped_file *file)
{
    struct head head;
    read_head_in_memory(target, file, &head);
    return head.is_known ? tc_build_id_in(head.bytes) : file->id;
}

/* Sets the bias and the range by the segment that the first mapping is of. False if none is. */
static bool place(struct module *module, const struct mapped_file *first, struct head *head)
{
    Elf *elf = elf_memory(head->bytes, sizeof head->bytes);
    size_t page_size = (size_t)getpagesize();
    struct range range = {UINTPTR_MAX, 0};
    bool placed = false;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD)
            continue;
        range.start = tc_min(range.start, segment.p_vaddr - segment.p_vaddr % page_size);
        range.end = tc_max(range.end, segment.p_vaddr + segment.p_memsz);
        if (!placed && first->offset < segment.p_offset + segment.p_memsz) {
            module->bias = first->range.start - first->offset + segment.p_offset - segment.p_vaddr;
            placed = true;
        }
    }
    elf_end(elf);
    if (placed)
        module->range = (struct range){range.start + module->bias, range.end + module->bias};
    return placed;
}

static bool is_of_same_file(const struct target *target, const struct mapped_file *a,
                            const struct mapped_file *b)
{
    return b < target->files + target->file_count && strcmp(a->path, b->path) == 0;
}

static struct module *module_from(const struct target *target, struct mapped_file *first)
{
    if (first->module)
        return first->module;
    struct head head;
    struct module *module = first->module = or_exit(calloc(1, sizeof *module));
    size_t length = strlen(first->path);
    if (length > strlen(DELETED) && strcmp(first->path + length - strlen(DELETED), DELETED) == 0)
        length -= strlen(DELETED);
    module->path = text_of("%.*s", (int)length, first->path);
    module->id = build_id_at(target, first);
    read_head_in_memory(target, first, &head);
    find_files(target, first, &head);
    if (!head.is_known)
        read_head_of_file(module->file, &head);
    if (!head.is_known)
        read_head_of_file(module->debug_file, &head);
    /* A file of data is no module, so it keeps an empty range. */
    if (!place(module, first, &head) && !head.is_known) {
        const struct mapped_file *last = first;
        while (is_of_same_file(target, first, last + 1))
            last++;
        module->range = (struct range){first->range.start, last->range.end};
        module->bias = first->range.start - first->offset;
    }
    return module;
}

/* A file may be loaded more than once, so its mappings are gone through from the first. */
static struct module *module_of_neighbour(const struct target *target, struct mapped_file *near,
                                          uintptr_t address)
{
    struct mapped_file *file = near;
    while (file > target->files && is_of_same_file(target, near, file - 1))
        file--;
    for (uintptr_t covered = 0; near->is_module && file <= near; file++) {
        if (file->range.start < covered)
            continue;
        struct module *module = module_from(target, file);
        if (range_holds(module->range, address))
            return module;
        covered = module->range.end;
    }
    return NULL;
}

/* Zeroed data follows a module's mappings, and code that has moved may come before them. */
struct module *module_at(const struct target *target, uintptr_t address)
{
    size_t before = 0;
    for (size_t after = target->file_count; before < after;) {
        size_t middle = (before + after) / 2;
        if (target->files[middle].range.start <= address)
            before = middle + 1;
        else
            after = middle;
    }
    struct module *module =
        before ? module_of_neighbour(target, &target->files[before - 1], address) : NULL;
    if (!module && before < target->file_count && target->files[before].offset)
        module = module_of_neighbour(target, &target->files[before], address);
    return module;
}

const char *file_of_module(struct module *module)
{
    if (module->doubt)
        say("%s %s", module->path, module->doubt);
    module->doubt = NULL;
    return module->file;
}

const char *file_with_names(struct module *module)
{
    return module->debug_file ? module->debug_file : file_of_module(module);
}

bool read_constant(const struct target *target, uintptr_t address, void *bytes, size_t size)
{
    const struct mapped_file *file = file_at(target, address);
    if (read_memory(target, address, bytes, size))
        return file || module_at(target, address);
    struct module *module = file && !target->directory ? module_at(target, address) : NULL;
    const char *path = module ? file_of_module(module) : NULL;
    return path && read_file(path, bytes, size, file->offset + (address - file->range.start)) ==
                       (ssize_t)size;
}
