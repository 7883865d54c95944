/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The class MallocExtension as a compiler sees it. Its methods are in the order of gperftools 2.10,
 * and one more at the end stands for what a later release may add.
 */
#ifndef TEST_COMPAT_EXTENSION_H
#define TEST_COMPAT_EXTENSION_H

#include <cstdint>
#include <string>
#include <vector>

struct MallocExtension {
    enum Use { IN_USE, FREE, UNMAPPED };
    struct Range {
        uintptr_t address;
        size_t length;
        Use use;
        double fraction;
    };
    struct FreeList {
        size_t least, most, bytes;
        const char *type;
    };

    static MallocExtension *instance();
    static void Initialize();
    static void Register(MallocExtension *);

    virtual ~MallocExtension() = default;
    virtual bool VerifyAllMemory() = 0;
    virtual bool VerifyNewMemory(const void *) = 0;
    virtual bool VerifyArrayNewMemory(const void *) = 0;
    virtual bool VerifyMallocMemory(const void *) = 0;
    virtual bool MallocMemoryStats(int *, size_t *, int *) = 0;
    virtual void GetStats(char *, int) = 0;
    virtual void GetHeapSample(std::string *) = 0;
    virtual void GetHeapGrowthStacks(std::string *) = 0;
    virtual void Ranges(void *, void (*)(void *, const Range *)) = 0;
    virtual bool GetNumericProperty(const char *, size_t *) = 0;
    virtual bool SetNumericProperty(const char *, size_t) = 0;
    virtual void MarkThreadIdle() = 0;
    virtual void MarkThreadBusy() = 0;
    virtual void *GetSystemAllocator() = 0;
    virtual void SetSystemAllocator(void *) = 0;
    virtual void ReleaseToSystem(size_t) = 0;
    virtual void ReleaseFreeMemory() = 0;
    virtual void SetMemoryReleaseRate(double) = 0;
    virtual double GetMemoryReleaseRate() = 0;
    virtual size_t GetEstimatedAllocatedSize(size_t) = 0;
    virtual size_t GetAllocatedSize(const void *) = 0;
    virtual int GetOwnership(const void *) = 0;
    virtual void GetFreeListSizes(std::vector<FreeList> *) = 0;
    virtual void **ReadStackTraces(int *) = 0;
    virtual void **ReadHeapGrowthStackTraces() = 0;
    virtual size_t GetThreadCacheSize() = 0;
    virtual void MarkThreadTemporarilyIdle() = 0;
    virtual size_t OfALaterRelease() = 0;
};

#endif
