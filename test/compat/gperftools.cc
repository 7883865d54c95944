/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Uses gperftools' interface, on the real library or on ours. It routes its own operator new
 * through that interface, as programs written for it do.
 */
#include <initializer_list>
#include <new>

#include "support/scenario.h"

#define WEAK __attribute__((weak))

using std::align_val_t;
using std::nothrow_t;

#define DECLARE_FAMILY(new_, delete_)                                          \
    WEAK void *new_(size_t);                                                   \
    WEAK void *new_##_nothrow(size_t, const nothrow_t &);                      \
    WEAK void *new_##_aligned(size_t, align_val_t);                            \
    WEAK void *new_##_aligned_nothrow(size_t, align_val_t, const nothrow_t &); \
    WEAK void delete_(void *);                                                 \
    WEAK void delete_##_sized(void *, size_t);                                 \
    WEAK void delete_##_nothrow(void *, const nothrow_t &);                    \
    WEAK void delete_##_aligned(void *, align_val_t);                          \
    WEAK void delete_##_sized_aligned(void *, size_t, align_val_t);            \
    WEAK void delete_##_aligned_nothrow(void *, align_val_t, const nothrow_t &);

extern "C" {
DECLARE_FAMILY(tc_new, tc_delete)
DECLARE_FAMILY(tc_newarray, tc_deletearray)
WEAK const char *tc_version(int *major, int *minor, const char **patch);
WEAK void *tc_malloc(size_t size);
WEAK void *tc_malloc_skip_new_handler(size_t size);
WEAK void *tc_calloc(size_t count, size_t size);
WEAK void *tc_realloc(void *p, size_t size);
WEAK void *tc_memalign(size_t alignment, size_t size);
WEAK int tc_posix_memalign(void **p, size_t alignment, size_t size);
WEAK void *tc_valloc(size_t size);
WEAK void *tc_pvalloc(size_t size);
WEAK void tc_free(void *p);
WEAK void tc_cfree(void *p);
WEAK void tc_free_sized(void *p, size_t size);
WEAK size_t tc_malloc_size(void *p);
WEAK size_t tc_nallocx(size_t size, int flags);
WEAK int MallocExtension_GetNumericProperty(const char *name, size_t *value);
WEAK int MallocExtension_SetNumericProperty(const char *name, size_t value);
WEAK void MallocExtension_GetStats(char *text, int size);
WEAK void MallocExtension_MarkThreadIdle();
WEAK void MallocExtension_MarkThreadBusy();
WEAK void MallocExtension_ReleaseFreeMemory();
WEAK void MallocExtension_ReleaseToSystem(size_t size);
WEAK size_t MallocExtension_GetEstimatedAllocatedSize(size_t size);
WEAK size_t MallocExtension_GetAllocatedSize(const void *p);
WEAK int MallocExtension_GetOwnership(const void *p);
WEAK int MallocExtension_VerifyAllMemory();
}

void *operator new(size_t size)
{
    void *block = tc_new_nothrow(size, std::nothrow);
    return block ? block : throw std::bad_alloc();
}

void operator delete(void *p) noexcept
{
    tc_delete_nothrow(p, std::nothrow);
}

void operator delete(void *p, size_t size) noexcept
{
    tc_delete_sized(p, size);
}

namespace
{

constexpr align_val_t ALIGNMENT{256};
constexpr size_t TOO_MUCH = size_t{1} << 62;

void *usable(void *block, size_t size, size_t alignment = 8)
{
    const int owned = 1;
    CHECK(block && is_aligned(block, alignment) && MallocExtension_GetOwnership(block) == owned);
    CHECK(tc_malloc_size(block) >= size && tc_malloc_size(block) == malloc_usable_size(block));
    CHECK(MallocExtension_GetAllocatedSize(block) == tc_malloc_size(block));
    return block;
}

template <typename Call> bool throws(Call call)
{
    try {
        call();
    } catch (const std::bad_alloc &) {
        return true;
    }
    return false;
}

#define USE_FAMILY(new_, delete_, size)                                                           \
    delete_(usable(new_(size), size));                                                            \
    delete_##_sized(usable(new_(size), size), size);                                              \
    delete_##_nothrow(usable(new_##_nothrow(size, std::nothrow), size), std::nothrow);            \
    delete_##_aligned(usable(new_##_aligned(size, ALIGNMENT), size, 256), ALIGNMENT);             \
    delete_##_sized_aligned(usable(new_##_aligned(size, ALIGNMENT), size, 256), size, ALIGNMENT); \
    delete_##_aligned_nothrow(                                                                    \
        usable(new_##_aligned_nothrow(size, ALIGNMENT, std::nothrow), size, 256), ALIGNMENT,      \
        std::nothrow);                                                                            \
    CHECK(throws([] { new_(TOO_MUCH); }) && !new_##_nothrow(TOO_MUCH, std::nothrow))

void use_functions(size_t size)
{
    void *block = usable(tc_calloc(size, 1), size);
    CHECK(is_filled(block, size, 0));
    CHECK(tc_malloc_size(block) == tc_nallocx(size, 0));
    CHECK(tc_malloc_size(block) == MallocExtension_GetEstimatedAllocatedSize(size));
    block = usable(tc_realloc(block, 2 * size), 2 * size);
    CHECK(is_filled(block, size, 0));
    free(block);
    tc_free(malloc(size));
    tc_free_sized(usable(tc_malloc(size), size), size);
    tc_cfree(usable(tc_malloc_skip_new_handler(size), size));
    tc_free(usable(tc_memalign(512, size), size, 512));
    tc_free(usable(tc_valloc(size), size, page_size()));
    tc_free(usable(tc_pvalloc(1), page_size(), page_size()));
    CHECK(tc_posix_memalign(&block, 64, size) == 0);
    tc_free(usable(block, size, 64));
    USE_FAMILY(tc_new, tc_delete, size);
    USE_FAMILY(tc_newarray, tc_deletearray, size);
    delete[] static_cast<char *>(usable(new char[size], size));
}

size_t property(const char *name)
{
    size_t value = 0;
    CHECK(MallocExtension_GetNumericProperty(name, &value));
    return value;
}

void check_sum()
{
    CHECK(property("generic.heap_size") == property("generic.current_allocated_bytes") +
                                               property("tcmalloc.thread_cache_free_bytes") +
                                               property("tcmalloc.transfer_cache_free_bytes") +
                                               property("tcmalloc.central_cache_free_bytes") +
                                               property("tcmalloc.pageheap_free_bytes") +
                                               property("tcmalloc.pageheap_unmapped_bytes"));
}

} // namespace

SCENARIO(functions)
{
    const int not_owned = 2;
    int major = 0;
    CHECK(tc_version(&major, nullptr, nullptr) && major == 2);
    CHECK(MallocExtension_GetOwnership(&major) == not_owned);
    CHECK(MallocExtension_GetOwnership(nullptr) == not_owned);
    CHECK(MallocExtension_GetAllocatedSize(nullptr) == 0);
    for (size_t size : {size_t{129}, size_t{20000}, 3 * MIB})
        use_functions(size);
    CHECK(MallocExtension_VerifyAllMemory());
}

#pragma weak tcalloc_set_option

SCENARIO(promises)
{
    for (const char *option : {"stats=0", "debug=1"}) {
        CHECK(tcalloc_set_option(option) == 0);
        for (size_t size : {size_t{257}, size_t{66000}}) {
            size_t promised = tc_nallocx(size, 0);
            operator delete(memset(operator new(size), 1, promised), size);
            operator delete(memset(operator new(size), 1, promised), promised);
        }
    }
}

SCENARIO(figures)
{
    const char *const budget = "tcmalloc.max_total_thread_cache_bytes";
    size_t before = property("generic.current_allocated_bytes");
    void *kept = chain_allocate(MIB, 16 * MIB);
    CHECK(property("generic.current_allocated_bytes") - before == 16 * MIB);
    CHECK(property("generic.total_physical_bytes") > 16 * MIB);
    chain_free(chain_allocate(1024, MIB));
    CHECK(property("tcmalloc.current_total_thread_cache_bytes") > 0);
    check_sum();
    MallocExtension_MarkThreadIdle();
    CHECK(property("tcmalloc.current_total_thread_cache_bytes") == 0);
    MallocExtension_MarkThreadBusy();

    chain_free(kept);
    size_t idle = property("tcmalloc.pageheap_free_bytes");
    CHECK(idle >= 2 * MIB);
    MallocExtension_ReleaseToSystem(MIB);
    CHECK_AT_MOST(property("tcmalloc.pageheap_free_bytes"), idle - MIB);
    MallocExtension_ReleaseFreeMemory();
    CHECK(property("tcmalloc.pageheap_free_bytes") == 0);
    CHECK(property("tcmalloc.pageheap_unmapped_bytes") >= 16 * MIB);
    check_sum();

    CHECK(MallocExtension_SetNumericProperty(budget, 5 * MIB) && property(budget) == 5 * MIB);
    CHECK(!MallocExtension_SetNumericProperty("generic.heap_size", 1));
    CHECK(!MallocExtension_GetNumericProperty("generic.nothing", &idle));
    char text[40];
    memset(text, 1, sizeof text);
    MallocExtension_GetStats(text, 30);
    CHECK(strlen(text) == 29 && text[30] == 1);
}
