/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A core file as the target. */
#include "common.h"
#include "target.h"
#include "threads.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/procfs.h>
#include <sys/stat.h>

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

/* The kernel puts some random bytes for the program on its first stack. */
static void find_main_stack(struct target *target, const char *note, size_t size)
{
    Elf64_auxv_t entry;
    for (size_t at = 0; at + sizeof entry <= size; at += sizeof entry) {
        memcpy(&entry, note + at, sizeof entry);
        const struct segment *stack =
            entry.a_type == AT_RANDOM ? segment_at(target, entry.a_un.a_val) : NULL;
        if (stack)
            target->segments[stack - target->segments].is_main_stack = true;
    }
}

typedef void note_reader(struct target *target, unsigned type, const char *note, size_t size);

static void note_process(struct target *target, unsigned type, const char *note, size_t size)
{
    struct elf_prpsinfo process;
    if (type == NT_FILE) {
        add_files(target, note, size);
    } else if (type == NT_AUXV) {
        find_main_stack(target, note, size);
    } else if (type == NT_PRPSINFO && size == sizeof process) {
        memcpy(&process, note, sizeof process);
        target->process = process.pr_pid;
    }
}

/* A thread's status is followed by its other sets of registers. */
static void note_thread(struct target *target, unsigned type, const char *note, size_t size)
{
    struct elf_prstatus status;
    if (type == NT_PRSTATUS && size == sizeof status) {
        memcpy(&status, note, sizeof status);
        struct thread *thread = append(target->threads, target->thread_count);
        thread->id = status.pr_pid;
        thread_add_registers(target, thread, type, status.pr_reg, sizeof status.pr_reg);
    } else if (type != NT_PRSTATUS && target->thread_count) {
        thread_add_registers(target, &target->threads[target->thread_count - 1], type, note, size);
    }
}

static void read_notes(struct target *target, Elf *elf, note_reader *read)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        Elf_Data *data =
            segment.p_type == PT_NOTE
                ? elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_NHDR)
                : NULL;
        GElf_Nhdr note;
        size_t name;
        size_t contents;
        for (size_t at = 0; data && (at = gelf_getnote(data, at, &note, &name, &contents));)
            read(target, note.n_type, (const char *)data->d_buf + contents, note.n_descsz);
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
    *append(target->segments, target->segment_count) =
        (struct segment){range,
                         segment->p_offset,
                         segment->p_filesz,
                         .readable = segment->p_flags & PF_R,
                         .writable = segment->p_flags & PF_W,
                         .executable = segment->p_flags & PF_X};
}

void open_core(struct target *target, const char *path)
{
    extern const Elf64_Ehdr own_header __asm__("__ehdr_start");
    struct stat file;
    *target = (struct target){
        .name = path, .memory = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC), .pagemap = -1};
    if (target->memory < 0 || fstat(target->memory, &file) != 0)
        fail(STATUS_FAILED, "cannot open %s: %s", path, strerror(errno));
    Elf *elf = S_ISREG(file.st_mode) ? elf_begin(target->memory, ELF_C_READ, NULL) : NULL;
    const Elf64_Ehdr *header = elf ? elf64_getehdr(elf) : NULL;
    if (!header || header->e_type != ET_CORE)
        fail(STATUS_FAILED, "%s is not a 64-bit core file; unpack it first if it is compressed",
             path);
    if (header->e_machine != own_header.e_machine)
        fail(STATUS_FAILED, "%s is from another architecture", path);

    size_t count = 0;
    size_t size = (size_t)file.st_size;
    const Elf64_Phdr *segments = elf64_getphdr(elf);
    if (!segments || elf_getphdrnum(elf, &count) != 0 || count < header->e_phnum)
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
    }
    if (!target->segment_count)
        fail(STATUS_FAILED, "%s is damaged: it does not list its memory", path);
    qsort(target->segments, target->segment_count, sizeof *target->segments, by_start);
    for (size_t i = 1; i < target->segment_count; i++) {
        if (target->segments[i - 1].range.end > target->segments[i].range.start)
            fail(STATUS_FAILED, "%s is damaged: its segments overlap", path);
    }
    read_notes(target, elf, note_process);
    if (target->file_count)
        qsort(target->files, target->file_count, sizeof *target->files, by_start);
    else
        say("%s does not list its mapped files, so types, functions and globals have no names; see "
            "kernel.core_file_note_size_limit",
            path);
    read_notes(target, elf, note_thread);
    for (struct segment *segment = target->segments;
         segment < target->segments + target->segment_count; segment++)
        segment->is_private_data = !segment->executable && !file_at(target, segment->range.start);
}
