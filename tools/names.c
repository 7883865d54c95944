/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Types from the C++ ABI's run-time type information, and frames from the library's symboliser. */
#include "names.h"

#include "common.h"
#include "modules.h"

#include "base/bits.h"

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

/* The symboliser keeps a file open for as long as it is given the same record. */
static const struct tc_plugin *record_of(struct module *module)
{
    if (!module->record) {
        const char *path = file_with_names(module);
        module->record =
            new_module((struct tc_plugin){.bias = module->bias}, module->path, path ? path : "");
    }
    return module->record;
}

/* NULL if the plugin is still where it was. */
static struct tc_plugin *unloaded_module(const struct target *target, uintptr_t record)
{
    struct tc_plugin plugin;
    uint8_t id[TC_BUILD_ID_MOST];
    char name[LONGEST_NAME];
    if (!read_memory(target, record, &plugin, sizeof plugin) || plugin.id.size > sizeof id ||
        !read_string(target, read_memory, record + offsetof(struct tc_plugin, path), name))
        return NULL;
    if (plugin.id.size &&
        read_constant(target, plugin.start + plugin.id.offset, id, plugin.id.size) &&
        memcmp(id, plugin.id.bytes, plugin.id.size) == 0)
        return NULL;
    const char *path = path_from_outside(target, name);
    return new_module(plugin, text_of("%s", name), is_regular_file(path) ? path : "");
}

static const struct tc_plugin *known_unloaded_module(const struct target *target, uintptr_t record)
{
    static struct known {
        uintptr_t record;
        const struct tc_plugin *module;
    } * known;
    static size_t count;
    size_t i = 0;
    while (i < count && known[i].record != record)
        i++;
    if (i == count)
        *append(known, count) = (struct known){record, unloaded_module(target, record)};
    return known[i].module;
}

struct tc_symbol frame_name(const struct target *target, uintptr_t return_address, uintptr_t plugin)
{
    const struct tc_plugin *record = plugin ? known_unloaded_module(target, plugin) : NULL;
    struct module *module = record ? NULL : module_at(target, return_address - 1);
    if (module)
        record = record_of(module);
    return record ? tc_symbols_find_in(&symbols, record, return_address)
                  : (struct tc_symbol){.offset = return_address - 1};
}

static const char *copy_of(const char *text)
{
    return text ? text_of("%s", text) : NULL;
}

/* The new call takes over the line that was known, and its caller gets that of the call. */
static void add_inlined_call(const char *function, const char *calling_file, int calling_line,
                             void *context)
{
    struct calls *calls = context;
    if (!function || !calling_file)
        return;
    const char *plain =
        strncmp(function, "_Z", 2) == 0 ? tc_symbols_demangle(&symbols, function) : NULL;
    struct tc_symbol *call = append(calls->list, calls->count);
    struct tc_symbol *caller = call - 1;
    *call = *caller;
    call->function = copy_of(plain ? plain : function);
    caller->file = copy_of(calling_file);
    caller->line = calling_line;
}

struct calls calls_at(const struct target *target, uintptr_t return_address)
{
    struct calls calls = {0};
    struct tc_symbol symbol = frame_name(target, return_address, 0);
    symbol.function = copy_of(symbol.function);
    symbol.file = copy_of(symbol.file);
    *append(calls.list, calls.count) = symbol;
    struct module *module = symbol.file ? module_at(target, return_address - 1) : NULL;
    if (module)
        tc_symbols_visit_scopes_in(&symbols, record_of(module), return_address, add_inlined_call,
                                   &calls);
    return calls;
}

struct global global_at(struct module *module, uintptr_t address)
{
    struct tc_symbol symbol = tc_symbols_find_in(&symbols, record_of(module), address + 1);
    if (!symbol.function || symbol.into >= symbol.size)
        return (struct global){0};
    uintptr_t start = address - symbol.into;
    return (struct global){text_of("%s", symbol.function), {start, start + symbol.size}};
}
