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
           memcmp(plugin->id.bytes, (const char *)plugin->start + plugin->id.offset,
                  plugin->id.size) == 0;
}

bool tc_plugin_is_loaded(const struct tc_plugin *plugin)
{
    struct dl_find_object object;
    return _dl_find_object((void *)plugin->start, &object) == 0 && describes(plugin, &object);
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
    /* The first page is readable in any successor too, where `describes` looks for the ID. */
    if (tc_memory_peek(object->dlfo_map_start))
        plugin->id = tc_build_id_in(object->dlfo_map_start);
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
