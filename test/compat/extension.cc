/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Calls every method of MallocExtension. The tests link it in several ways, so it stands alone.
 * With no argument, it checks only what holds on the real library too.
 */
#include "extension.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <malloc.h>
#include <numeric>
#include <typeinfo>

#define CHECK(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), _Exit(1)))

namespace
{

constexpr size_t MIB = 1 << 20;
constexpr size_t LARGE = 3 * MIB;
constexpr int OWNED = 1, NOT_OWNED = 2;

MallocExtension *heap;

size_t property(const char *name)
{
    size_t value = 0;
    CHECK(heap->GetNumericProperty(name, &value));
    return value;
}

size_t dirty()
{
    return property("tcmalloc.pageheap_free_bytes");
}

void make_and_free(size_t size, size_t count)
{
    std::vector<void *> blocks(count);
    for (void *&block : blocks)
        block = memset(malloc(size), 1, size);
    for (void *block : blocks)
        free(block);
}

void check_block(void *block)
{
    CHECK(heap->GetOwnership(block) == OWNED && heap->GetOwnership(&heap) == NOT_OWNED);
    CHECK(heap->GetAllocatedSize(block) == malloc_usable_size(block));
    CHECK(heap->GetEstimatedAllocatedSize(LARGE) == LARGE);
    CHECK(heap->VerifyAllMemory() && heap->VerifyMallocMemory(block));
    CHECK(heap->VerifyNewMemory(block) && heap->VerifyArrayNewMemory(block));
    size_t around = 0;
    std::pair<uintptr_t, size_t *> search{reinterpret_cast<uintptr_t>(block), &around};
    heap->Ranges(&search, [](void *context, const MallocExtension::Range *range) {
        auto *wanted = static_cast<std::pair<uintptr_t, size_t *> *>(context);
        CHECK(range->fraction >= 0 && range->fraction <= 1);
        free(malloc(100));
        if (wanted->first - range->address < range->length && range->use == MallocExtension::IN_USE)
            *wanted->second += range->length;
    });
    CHECK(around >= LARGE && around < LARGE + MIB);
}

size_t free_bytes(const char *type)
{
    static std::vector<MallocExtension::FreeList> lists(1);
    size_t bytes = 0;
    heap->GetFreeListSizes(&lists);
    for (const MallocExtension::FreeList &list : lists) {
        CHECK(list.type && list.least <= list.most);
        bytes += strcmp(list.type, type) == 0 ? list.bytes : 0;
    }
    return bytes;
}

void check_caches()
{
    make_and_free(1000, 100);
    CHECK(heap->GetThreadCacheSize() >= 1000 && free_bytes("tcmalloc.thread") >= 1000);
    heap->MarkThreadTemporarilyIdle();
    heap->MarkThreadIdle();
    CHECK(heap->GetThreadCacheSize() == 0);
    heap->MarkThreadBusy();
}

void check_releases()
{
    CHECK(heap->GetMemoryReleaseRate() == 1);
    heap->SetMemoryReleaseRate(0);
    make_and_free(2 * MIB, 20);
    size_t kept = dirty();
    CHECK(heap->GetMemoryReleaseRate() == 0 && kept >= 39 * MIB);
    heap->ReleaseToSystem(2 * MIB);
    CHECK(dirty() <= kept - 2 * MIB);
    heap->ReleaseFreeMemory();
    CHECK(dirty() == 0 && free_bytes("tcmalloc.large_unmapped") >= 30 * MIB);
    heap->SetMemoryReleaseRate(1);
    CHECK(heap->SetNumericProperty("tcmalloc.aggressive_memory_decommit", 1));
    make_and_free(2 * MIB, 2);
    CHECK(property("tcmalloc.aggressive_memory_decommit") == 1 && dirty() < MIB);
}

/* The text is added to a string that is empty, short, long, or has room already. */
void check_sample(const char *figures)
{
    for (size_t length : {0, 3, 100, 1 << 20}) {
        std::string text(length, '-');
        text.resize(length % 1000);
        const std::string before = text;
        heap->GetHeapSample(&text);
        CHECK(text.size() == strlen(text.c_str()) && text.compare(0, before.size(), before) == 0);
        CHECK(text.find("heap profile:") != std::string::npos && strstr(text.c_str(), figures));
        text.clear();
        heap->GetHeapGrowthStacks(&text);
        CHECK(text.find("MAPPED_LIBRARIES:") != std::string::npos);
    }
}

bool has_large_block(void **traces)
{
    bool found = false;
    for (void **entry = traces; *entry; entry += 3 + reinterpret_cast<uintptr_t>(entry[2]))
        found |= reinterpret_cast<uintptr_t>(entry[1]) == LARGE && entry[2];
    delete[] traces;
    return found;
}

void check_ours_alone(bool sampled)
{
    int blocks, period = 0, histogram[64];
    size_t total;
    CHECK(heap->MallocMemoryStats(&blocks, &total, histogram) && total >= LARGE);
    CHECK(blocks == std::accumulate(histogram, histogram + 64, 0) && histogram[22] == 1);
    CHECK(has_large_block(heap->ReadStackTraces(&period)) == sampled && period == 1);
    CHECK(has_large_block(heap->ReadHeapGrowthStackTraces()) == sampled);
    check_sample(sampled ? "1: 3145728 [" : "%warn");
    heap->SetSystemAllocator(nullptr);
    CHECK(!heap->GetSystemAllocator() && heap->OfALaterRelease() == 0);
    CHECK(strcmp(typeid(*heap).name(), "15MallocExtension") == 0);
}

/* It has a type, as the object of a subclass does, and none of its methods is called. */
struct Replacement {
    virtual ~Replacement() = default;
};

} // namespace

/* extension [sampled|unsampled] */
int main(int count, char **words)
{
    MallocExtension::Initialize();
    heap = MallocExtension::instance();
    size_t before = property("generic.current_allocated_bytes");
    void *block = malloc(LARGE);
    CHECK(property("generic.current_allocated_bytes") - before >= LARGE);
    char text[200] = "";
    heap->GetStats(text, sizeof text);
    CHECK(strlen(text) > 100);
    check_block(block);
    check_caches();
    check_sample("");
    if (count > 1)
        check_ours_alone(strcmp(words[1], "sampled") == 0);
    check_releases();
    free(block);

    static Replacement replacement;
    MallocExtension::Register(reinterpret_cast<MallocExtension *>(&replacement));
    CHECK(static_cast<void *>(MallocExtension::instance()) == &replacement);
    MallocExtension::Register(heap);
    CHECK(MallocExtension::instance() == heap);
}
