/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading the modules' dynamic symbol tables. */
#include "api/exports.h"

#include <string.h>

struct search {
    const char *name;
    void *found;
    bool passed_own;
};

/* The table that this entry of the module's dynamic section points to, or NULL. */
static const void *table_of(const struct dl_phdr_info *module, ElfW(Sxword) tag)
{
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        if (module->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        const ElfW(Dyn) *entry = (const void *)(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++) {
            /* glibc has relocated the entries, unless they are read-only. musl never has. */
            uintptr_t at = entry->d_un.d_ptr;
            if (entry->d_tag == tag)
                return (const void *)(at < module->dlpi_addr ? module->dlpi_addr + at : at);
        }
    }
    return NULL;
}

struct range {
    size_t first, end;
};

static uint32_t gnu_hash(const char *name)
{
    uint32_t hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (unsigned char)*name;
    return hash;
}

/* The symbols that share the name's bucket in a GNU hash table. */
static struct range bucket_of(const uint32_t *table, uint32_t hash)
{
    const uint32_t bucket_count = table[0], first_hashed = table[1], filter_words = table[2];
    const uint32_t *buckets = table + 4 + filter_words * (sizeof(ElfW(Addr)) / sizeof *table);
    const uint32_t *hashes = buckets + bucket_count;
    size_t first = bucket_count ? buckets[hash % bucket_count] : 0;
    size_t last = first;
    if (!first)
        return (struct range){0, 0};
    /* The lowest bit marks the last of a bucket. */
    while (!(hashes[last - first_hashed] & 1))
        last++;
    return (struct range){first, last + 1};
}

/* The symbols that may have this name: with only the older kind of hash table, all of them. */
static struct range candidates(const struct dl_phdr_info *module, const char *name)
{
    const uint32_t *gnu = table_of(module, DT_GNU_HASH);
    const uint32_t *older = table_of(module, DT_HASH);
    return gnu ? bucket_of(gnu, gnu_hash(name)) : (struct range){0, older ? older[1] : 0};
}

const Elf64_Sym *tc_module_export(const struct dl_phdr_info *module, const char *name)
{
    const Elf64_Sym *symbols = table_of(module, DT_SYMTAB);
    const char *names = table_of(module, DT_STRTAB);
    struct range range = candidates(module, name);
    for (size_t i = range.first; symbols && names && i < range.end; i++) {
        if (symbols[i].st_shndx != SHN_UNDEF && strcmp(names + symbols[i].st_name, name) == 0)
            return &symbols[i];
    }
    return NULL;
}

/* A GNU hash table does not give the number of symbols, but they are sorted by bucket. */
static size_t symbol_count(const struct dl_phdr_info *module)
{
    const uint32_t *gnu = table_of(module, DT_GNU_HASH);
    size_t end = gnu ? 0 : candidates(module, "").end;
    for (uint32_t bucket = gnu ? gnu[0] : 0; !end && bucket--;)
        end = bucket_of(gnu, bucket).end;
    return end;
}

struct tc_symbol_table tc_module_symbols(const struct dl_phdr_info *module)
{
    return (struct tc_symbol_table){table_of(module, DT_SYMTAB), symbol_count(module),
                                    table_of(module, DT_STRTAB)};
}

const Elf64_Phdr *tc_module_segment(const struct dl_phdr_info *module, uintptr_t address)
{
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

bool tc_module_is_own(const struct dl_phdr_info *module)
{
    return tc_module_segment(module, (uintptr_t)table_of);
}

bool tc_module_is_glibc(const struct dl_phdr_info *module)
{
    return tc_module_export(module, "gnu_get_libc_version");
}

static int search_module(struct dl_phdr_info *module, size_t size, void *argument)
{
    (void)size;
    struct search *search = argument;
    const ElfW(Sym) *symbol = tc_module_export(module, search->name);
    if (symbol)
        search->found = (void *)(module->dlpi_addr + symbol->st_value);
    return symbol != NULL;
}

void *tc_first_export(const char *name)
{
    struct search search = {.name = name};
    dl_iterate_phdr(search_module, &search);
    return search.found;
}

static int search_other_module(struct dl_phdr_info *module, size_t size, void *argument)
{
    struct search *search = argument;
    if (tc_module_is_own(module)) {
        search->passed_own = true;
        return 0;
    }
    return search_module(module, size, search) &&
           (search->passed_own || tc_module_is_glibc(module));
}

void *tc_next_export(const char *name)
{
    struct search search = {.name = name};
    dl_iterate_phdr(search_other_module, &search);
    return search.found;
}
