/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Making records of plugins, and comparing them with what is loaded. */
#include "trace/plugins.h"

#include "base/bits.h"
#include "meta/records.h"
#include "sys/kernel.h"
#include "sys/memory.h"
#include "trace/permanent.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <string.h>

#ifdef DLFO_EH_SEGMENT_TYPE /* which came with _dl_find_object */

#define BUCKETS 251

static const struct tc_plugin *buckets[BUCKETS];

static bool describes(const struct tc_plugin *plugin, const struct dl_find_object *object)
{
    return plugin->start == (uintptr_t)object->dlfo_map_start &&
           plugin->end == (uintptr_t)object->dlfo_map_end &&
           strcmp(plugin->name, object->dlfo_link_map->l_name) == 0 &&
           memcmp(plugin->id, (const char *)plugin->start + plugin->id_offset, plugin->id_size) ==
               0;
}

bool tc_plugin_is_loaded(const struct tc_plugin *plugin)
{
    struct dl_find_object object;
    return _dl_find_object((void *)plugin->start, &object) == 0 && describes(plugin, &object);
}

/* The offsets are from the plugin's start. */
static void find_id_in_notes(struct tc_plugin *plugin, size_t offset, size_t end)
{
    const char *start = (const char *)plugin->start;
    while (offset + sizeof(ElfW(Nhdr)) <= end) {
        const ElfW(Nhdr) *note = (const void *)(start + offset);
        size_t contents = offset + sizeof *note + tc_round_up(note->n_namesz, 4);
        offset = contents + tc_round_up(note->n_descsz, 4);
        if (offset <= end && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" &&
            memcmp(note + 1, "GNU", sizeof "GNU") == 0) {
            plugin->id_offset = contents;
            plugin->id_size = tc_min(note->n_descsz, TC_BUILD_ID_MOST);
            memcpy(plugin->id, start + contents, plugin->id_size);
        }
    }
}

/* Only in the first page, where linkers put it: that page is readable in any successor too. */
static void find_id(struct tc_plugin *plugin)
{
    const ElfW(Ehdr) *header = (const void *)plugin->start;
    if (!tc_memory_peek((const char *)header) || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) > tc_page_size)
        return;
    const ElfW(Phdr) *segments = (const void *)(plugin->start + header->e_phoff);
    for (size_t i = 0; i < header->e_phnum; i++) {
        size_t offset = plugin->bias + segments[i].p_vaddr - plugin->start;
        if (segments[i].p_type == PT_NOTE && offset < tc_page_size)
            find_id_in_notes(plugin, offset, tc_min(offset + segments[i].p_filesz, tc_page_size));
    }
}

static struct tc_plugin *make_record(const struct dl_find_object *object)
{
    const char *name = object->dlfo_link_map->l_name;
    size_t directory_room = *name == '/' ? 0 : PATH_MAX;
    struct tc_plugin *plugin =
        tc_metadata_alloc(sizeof *plugin + directory_room + strlen(name) + 1);
    if (!plugin)
        return NULL;
    plugin->start = (uintptr_t)object->dlfo_map_start;
    plugin->end = (uintptr_t)object->dlfo_map_end;
    plugin->bias = object->dlfo_link_map->l_addr;
    if (directory_room && tc_syscall3(SYS_getcwd, (long)plugin->path, PATH_MAX, 0) > 0)
        *strchr(plugin->path, '\0') = '/';
    plugin->name = memcpy(strchr(plugin->path, '\0'), name, strlen(name) + 1);
    find_id(plugin);
    return plugin;
}

/* Two threads may each make a record of the same plugin, which does no harm. */
const struct tc_plugin *tc_plugin_at(uintptr_t address)
{
    struct dl_find_object object;
    if (tc_permanent_at(address) || _dl_find_object((void *)address, &object) != 0 ||
        !*object.dlfo_link_map->l_name) /* only the program has no name */
        return NULL;
    const struct tc_plugin **bucket = &buckets[(uintptr_t)object.dlfo_map_start % BUCKETS];
    for (const struct tc_plugin *known = tc_load_acquire(bucket); known; known = known->next) {
        if (describes(known, &object))
            return known;
    }
    struct tc_plugin *plugin = make_record(&object);
    while (plugin && !tc_compare_swap(bucket, &plugin->next, plugin))
        continue;
    return plugin;
}

#else

const struct tc_plugin *tc_plugin_at(uintptr_t address)
{
    (void)address;
    return NULL;
}

bool tc_plugin_is_loaded(const struct tc_plugin *plugin)
{
    (void)plugin;
    return true;
}

#endif
