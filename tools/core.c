/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A core file as the target, read with libelf. As with libdw in the library, its functions are
 * declared here and loaded when they are needed, so that building needs no elfutils.
 */
#include "common.h"
#include "target.h"

#include "trace/symbols.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/procfs.h>
#include <sys/stat.h>

/* libelf's numbers for ELF_C_READ and ELF_T_NHDR. */
enum { READ = 1, NOTES = 19 };

/* The start of libelf's Elf_Data. */
struct data {
    const char *bytes;
};

static struct {
    unsigned (*elf_version)(unsigned version);
    void *(*elf_begin)(int file, int command, void *parent);
    Elf64_Ehdr *(*elf64_getehdr)(void *elf);
    Elf64_Phdr *(*elf64_getphdr)(void *elf);
    int (*elf_getphdrnum)(void *elf, size_t *count);
    struct data *(*elf_getdata_rawchunk)(void *elf, int64_t offset, size_t size, int type);
    size_t (*gelf_getnote)(struct data *data, size_t offset, Elf64_Nhdr *note, size_t *name,
                           size_t *contents);
} libelf;

#define LOAD(name) (*(void **)&libelf.name = dlsym(library, #name))

static void load_libelf(void)
{
    void *library = tc_load_library("libelf.so.1");
    if (!(library && LOAD(elf_version) && LOAD(elf_begin) && LOAD(elf64_getehdr) &&
          LOAD(elf64_getphdr) && LOAD(elf_getphdrnum) && LOAD(elf_getdata_rawchunk) &&
          LOAD(gelf_getnote) && libelf.elf_version(EV_CURRENT)))
        fail(STATUS_FAILED, "--core needs libelf.so.1 from elfutils (Debian: libelf1)");
}

/* NT_FILE: a count, a page size, a start, end and page number for each file, and then the paths. */
static void add_files(struct target *target, const char *note, size_t size)
{
    uint64_t head[2];
    uint64_t entry[3];
    if (size < sizeof head)
        return;
    memcpy(head, note, sizeof head);
    if (head[0] > (size - sizeof head) / sizeof entry)
        return;
    const char *path = note + sizeof head + head[0] * sizeof entry;
    for (size_t i = 0; i < head[0] && memchr(path, '\0', (size_t)(note + size - path)); i++) {
        memcpy(entry, note + sizeof head + i * sizeof entry, sizeof entry);
        *append(target->files, target->file_count) = (struct mapped_file){
            {entry[0], entry[1]}, entry[2] * head[1], text_of("%s", path), .is_module = true};
        path += strlen(path) + 1;
    }
}

static void read_notes(struct target *target, void *elf, const Elf64_Phdr *segment)
{
    struct data *data =
        libelf.elf_getdata_rawchunk(elf, (int64_t)segment->p_offset, segment->p_filesz, NOTES);
    Elf64_Nhdr note;
    size_t name;
    size_t contents;
    for (size_t at = 0; data && (at = libelf.gelf_getnote(data, at, &note, &name, &contents));) {
        struct elf_prpsinfo process;
        if (note.n_type == NT_FILE) {
            add_files(target, data->bytes + contents, note.n_descsz);
        } else if (note.n_type == NT_PRPSINFO && note.n_descsz == sizeof process) {
            memcpy(&process, data->bytes + contents, sizeof process);
            target->process = process.pr_pid;
        }
    }
}

static int by_start(const void *a, const void *b)
{
    const struct range *left = a;
    const struct range *right = b;
    return (left->start > right->start) - (left->start < right->start);
}

static void add_segment(struct target *target, const Elf64_Phdr *segment)
{
    struct range range = {segment->p_vaddr, segment->p_vaddr + segment->p_memsz};
    if (range.end < range.start || segment->p_filesz > segment->p_memsz)
        fail(STATUS_FAILED, "%s is damaged: a segment has an impossible size", target->name);
    *append(target->segments, target->segment_count) = (struct segment){
        range, segment->p_offset, segment->p_filesz, .writable = segment->p_flags & PF_W};
}

void open_core(struct target *target, const char *path)
{
    extern const Elf64_Ehdr own_header __asm__("__ehdr_start");
    struct stat file;
    *target = (struct target){
        .name = path, .memory = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC), .pagemap = -1};
    if (target->memory < 0 || fstat(target->memory, &file) != 0)
        fail(STATUS_FAILED, "cannot open %s: %s", path, strerror(errno));
    load_libelf();
    void *elf = S_ISREG(file.st_mode) ? libelf.elf_begin(target->memory, READ, NULL) : NULL;
    const Elf64_Ehdr *header = elf ? libelf.elf64_getehdr(elf) : NULL;
    if (!header || header->e_type != ET_CORE)
        fail(STATUS_FAILED, "%s is not a 64-bit core file; unpack it first if it is compressed",
             path);
    if (header->e_machine != own_header.e_machine)
        fail(STATUS_FAILED, "%s is from another architecture", path);

    size_t count = 0;
    size_t size = (size_t)file.st_size;
    const Elf64_Phdr *segments = libelf.elf64_getphdr(elf);
    if (!segments || libelf.elf_getphdrnum(elf, &count) != 0 || count < header->e_phnum)
        fail(STATUS_FAILED, "%s is truncated: it ends within its list of segments", path);
    for (const Elf64_Phdr *segment = segments; segment < segments + count; segment++) {
        if (segment->p_filesz &&
            (segment->p_offset > size || segment->p_filesz > size - segment->p_offset))
            fail(STATUS_FAILED,
                 "%s is truncated: it ends after %zu bytes; see ulimit -c, and the disk's free "
                 "space",
                 path, size);
        if (segment->p_type == PT_LOAD)
            add_segment(target, segment);
        else if (segment->p_type == PT_NOTE)
            read_notes(target, elf, segment);
    }
    if (!target->segment_count || !target->file_count)
        fail(STATUS_FAILED, "%s is damaged: it does not list its memory and its mapped files",
             path);
    qsort(target->segments, target->segment_count, sizeof *target->segments, by_start);
    qsort(target->files, target->file_count, sizeof *target->files, by_start);
    for (size_t i = 1; i < target->segment_count; i++) {
        if (target->segments[i - 1].range.end > target->segments[i].range.start)
            fail(STATUS_FAILED, "%s is damaged: its segments overlap", path);
    }
}
