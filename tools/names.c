/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Types from the C++ ABI's run-time type information, and frames from the library's symboliser. */
#include "names.h"

#include "common.h"

#include "base/bits.h"

#include <elf.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Strings are read in aligned pieces, none of which can reach past the end of a mapping. */
#define PIECE 64
#define LONGEST_NAME PATH_MAX

static struct tc_symbols symbols;

typedef bool source(const struct target *target, uintptr_t address, void *bytes, size_t size);

/* A longer string is cut short. */
static bool read_string(const struct target *target, source *read, uintptr_t address,
                        char text[LONGEST_NAME])
{
    memset(text, 0, LONGEST_NAME);
    for (size_t length = 0; length + PIECE < LONGEST_NAME && length == strlen(text);) {
        size_t size = PIECE - (address + length) % PIECE;
        if (!read(target, address + length, text + length, size))
            return false;
        length += size;
    }
    return true;
}

/* These two words come before the place in a vtable that an object points to. */
struct vtable_prefix {
    uintptr_t offset_to_top; /* zero for the pointer at the start of an object */
    uintptr_t type_info;
};

struct type_info {
    uintptr_t vtable;
    uintptr_t name;
};

static bool read_type_info(const struct target *target, uintptr_t vtable, struct type_info *info)
{
    struct vtable_prefix prefix;
    return read_constant(target, vtable - sizeof prefix, &prefix, sizeof prefix) &&
           !prefix.offset_to_top && read_constant(target, prefix.type_info, info, sizeof *info);
}

const char *type_name(const struct target *target, uintptr_t word)
{
    struct type_info info;
    struct type_info info_of_info;
    char name[LONGEST_NAME];
    /* A type_info is an object too, of one of three known types, which no accident looks like. */
    if (!read_type_info(target, word, &info) ||
        !read_type_info(target, info.vtable, &info_of_info) ||
        !read_string(target, read_constant, info_of_info.name, name) ||
        fnmatch("N10__cxxabiv1*_class_type_infoE", name, 0) != 0 ||
        !read_string(target, read_constant, info.name, name))
        return NULL;
    /* gcc puts a star before the name of a type that is local to its file. */
    const char *mangled = name + (*name == '*');
    const char *plain = tc_symbols_demangle(&symbols, mangled);
    return text_of("%s", plain ? plain : mangled);
}

/* The symboliser takes any module in the form of a plugin's record. */
static struct tc_plugin *new_module(struct tc_plugin facts, const char *name, const char *path)
{
    struct tc_plugin *module = or_exit(malloc(sizeof *module + strlen(path) + 1));
    *module = facts;
    module->name = name;
    memcpy(module->path, path, strlen(path) + 1);
    return module;
}

static struct tc_plugin *mapped_module(const struct target *target, struct mapped_file *head)
{
    Elf64_Ehdr header = {.e_type = ET_DYN};
    read_constant(target, head->range.start, &header, sizeof header);
    const char *path = file_here(target, head);
    return new_module((struct tc_plugin){.bias = header.e_type == ET_EXEC ? 0 : head->range.start},
                      head->path, path ? path : "");
}

/* NULL if the plugin is still where it was. */
static struct tc_plugin *unloaded_module(const struct target *target, uintptr_t record)
{
    struct tc_plugin plugin;
    uint8_t id[TC_BUILD_ID_MOST];
    char name[LONGEST_NAME];
    if (!read_memory(target, record, &plugin, sizeof plugin) || plugin.id_size > sizeof id ||
        !read_string(target, read_memory, record + offsetof(struct tc_plugin, path), name))
        return NULL;
    if (plugin.id_size &&
        read_constant(target, plugin.start + plugin.id_offset, id, plugin.id_size) &&
        memcmp(id, plugin.id, plugin.id_size) == 0)
        return NULL;
    const char *path = path_from_outside(target, name);
    return new_module(plugin, text_of("%s", name), is_regular_file(path) ? path : "");
}

struct tc_symbol frame_name(const struct target *target, uintptr_t return_address, uintptr_t plugin)
{
    /* The symboliser keeps a module's file open for as long as it is given the same record. */
    static struct known {
        uintptr_t key;
        const struct tc_plugin *module;
    } * known;
    static size_t count;
    struct mapped_file *file = file_at(target, return_address - 1);
    struct mapped_file *head = file ? head_of(target, file) : NULL;
    uintptr_t key = plugin ? plugin : head ? head->range.start : 0;
    size_t i = 0;
    while (i < count && known[i].key != key)
        i++;
    if (i == count) {
        const struct tc_plugin *module = plugin ? unloaded_module(target, plugin) : NULL;
        *append(known, count) =
            (struct known){key, module || !head ? module : mapped_module(target, head)};
    }
    return known[i].module ? tc_symbols_find_in(&symbols, known[i].module, return_address)
                           : (struct tc_symbol){.offset = return_address - 1};
}
