/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * gperftools' C functions, from its tcmalloc.h and malloc_extension_c.h. Those that are a standard
 * function under another name stand beside it in api/, as TC_GPERFTOOLS_ALIAS.
 */
#include "compat/extension.h"
#include "compat/flags.h"

const char tc_anchor_gperftools;
__attribute__((used)) static const char *const ANCHORS[] = {
    &tc_anchor_extension, &tc_anchor_linked_tcmalloc, &tc_anchor_compat_startup};

TC_COMPAT const char *tc_version(int *major, int *minor, const char **patch)
{
    if (major)
        *major = 2;
    if (minor)
        *minor = 10;
    if (patch)
        *patch = TC_VERSION_SUFFIX;
    return "gperftools 2.10" TC_VERSION_SUFFIX;
}

TC_COMPAT size_t tc_nallocx(size_t size, int flags)
{
    return tc_size_for_flags(size, flags);
}

TC_COMPAT int MallocExtension_VerifyAllMemory(void)
{
    return tc_ext_verify_all(NULL);
}

TC_COMPAT int MallocExtension_VerifyNewMemory(const void *p)
{
    return tc_ext_verify_block(NULL, p);
}

TC_COMPAT int MallocExtension_VerifyArrayNewMemory(const void *p)
{
    return tc_ext_verify_block(NULL, p);
}

TC_COMPAT int MallocExtension_VerifyMallocMemory(const void *p)
{
    return tc_ext_verify_block(NULL, p);
}

TC_COMPAT int MallocExtension_MallocMemoryStats(int *blocks, size_t *bytes, int *histogram)
{
    return tc_ext_count_blocks(NULL, blocks, bytes, histogram);
}

TC_COMPAT void MallocExtension_GetStats(char *text, int size)
{
    tc_ext_print_stats(NULL, text, size);
}

TC_COMPAT int MallocExtension_GetNumericProperty(const char *name, size_t *value)
{
    return tc_ext_get_property(NULL, name, value);
}

TC_COMPAT int MallocExtension_SetNumericProperty(const char *name, size_t value)
{
    return tc_ext_set_property(NULL, name, value);
}

TC_COMPAT void MallocExtension_MarkThreadIdle(void)
{
    tc_ext_mark_idle(NULL);
}

TC_COMPAT void MallocExtension_MarkThreadTemporarilyIdle(void)
{
    tc_ext_mark_idle(NULL);
}

TC_COMPAT void MallocExtension_MarkThreadBusy(void)
{
    tc_ext_mark_busy(NULL);
}

TC_COMPAT size_t MallocExtension_GetThreadCacheSize(void)
{
    return tc_ext_thread_cache_size(NULL);
}

TC_COMPAT void MallocExtension_ReleaseToSystem(size_t size)
{
    tc_ext_release(NULL, size);
}

TC_COMPAT void MallocExtension_ReleaseFreeMemory(void)
{
    tc_ext_release_all(NULL);
}

TC_COMPAT void MallocExtension_SetMemoryReleaseRate(double rate)
{
    tc_ext_set_release_rate(NULL, rate);
}

TC_COMPAT double MallocExtension_GetMemoryReleaseRate(void)
{
    return tc_ext_get_release_rate(NULL);
}

TC_COMPAT size_t MallocExtension_GetEstimatedAllocatedSize(size_t size)
{
    return tc_ext_estimated_size(NULL, size);
}

TC_COMPAT size_t MallocExtension_GetAllocatedSize(const void *p)
{
    return tc_ext_allocated_size(NULL, p);
}

TC_COMPAT enum tc_ownership MallocExtension_GetOwnership(const void *p)
{
    return tc_ext_ownership(NULL, p);
}
