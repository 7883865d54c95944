/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The object that MallocExtension::instance() gives, laid out by the Itanium C++ ABI. */
#include "compat/extension.h"

#include "api/startup.h"

#include <string.h>

struct class_info {
    const void *methods;
    const char *name;
};

/* gperftools 2.10 has this many, and its later releases may only add to them. */
#define KNOWN_METHODS 29
#define SPARE_METHODS 8

/* An object points to the first method of its class's table. */
struct virtual_table {
    ptrdiff_t offset_to_top;
    const struct class_info *type;
    const void *methods[KNOWN_METHODS + SPARE_METHODS];
};

struct object {
    const void *const *methods;
};

const char tc_anchor_extension;

/* Any program that can ask for an object's type has this table in its C++ runtime. */
extern __attribute__((weak))
const struct virtual_table class_info_table __asm__("_ZTVN10__cxxabiv117__class_type_infoE");

static const struct class_info TYPE = {class_info_table.methods, "15MallocExtension"};

/* Its result reads as false, zero or NULL, whichever the caller expects. */
static size_t do_nothing(void)
{
    return 0;
}

static const struct virtual_table TABLE = {
    .type = &TYPE,
    .methods = {
        do_nothing,               /* the destructor */
        do_nothing,               /* the destructor that deletes */
        tc_ext_verify_all,        /* VerifyAllMemory */
        tc_ext_verify_block,      /* VerifyNewMemory */
        tc_ext_verify_block,      /* VerifyArrayNewMemory */
        tc_ext_verify_block,      /* VerifyMallocMemory */
        tc_ext_count_blocks,      /* MallocMemoryStats */
        tc_ext_print_stats,       /* GetStats */
        tc_ext_heap_sample,       /* GetHeapSample */
        tc_ext_heap_sample,       /* GetHeapGrowthStacks */
        tc_ext_ranges,            /* Ranges */
        tc_ext_get_property,      /* GetNumericProperty */
        tc_ext_set_property,      /* SetNumericProperty */
        tc_ext_mark_idle,         /* MarkThreadIdle */
        tc_ext_mark_busy,         /* MarkThreadBusy */
        do_nothing,               /* GetSystemAllocator */
        do_nothing,               /* SetSystemAllocator */
        tc_ext_release,           /* ReleaseToSystem */
        tc_ext_release_all,       /* ReleaseFreeMemory */
        tc_ext_set_release_rate,  /* SetMemoryReleaseRate */
        tc_ext_get_release_rate,  /* GetMemoryReleaseRate */
        tc_ext_estimated_size,    /* GetEstimatedAllocatedSize */
        tc_ext_allocated_size,    /* GetAllocatedSize */
        tc_ext_ownership,         /* GetOwnership */
        tc_ext_free_lists,        /* GetFreeListSizes */
        tc_ext_stack_traces,      /* ReadStackTraces */
        tc_ext_growth_traces,     /* ReadHeapGrowthStackTraces */
        tc_ext_thread_cache_size, /* GetThreadCacheSize */
        tc_ext_mark_idle,         /* MarkThreadTemporarilyIdle */
        [KNOWN_METHODS... KNOWN_METHODS + SPARE_METHODS - 1] = do_nothing,
    }};

static const struct object OURS = {TABLE.methods};
static const struct object *current = &OURS;

/* A linked libtcmalloc registers an object for its own heap, which is empty and may not work. */
static bool may_be_tcmalloc(const struct object *object)
{
    const struct class_info *type = object->methods[-1];
    return !type || strstr(type->name, "TCMallocImplementation") ||
           strstr(type->name, "DebugMallocImplementation");
}

TC_COMPAT const struct object *instance(void) __asm__("_ZN15MallocExtension8instanceEv");
TC_COMPAT void initialize(void) __asm__("_ZN15MallocExtension10InitializeEv");
TC_COMPAT void install(const struct object *object) __asm__("_ZN15MallocExtension8RegisterEPS_");

const struct object *instance(void)
{
    return tc_load_acquire(&current);
}

void initialize(void)
{
    tc_start();
}

void install(const struct object *object)
{
    if (object && !may_be_tcmalloc(object))
        tc_store_release(&current, object);
}
