/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading the symbols of a program and of the libraries that it starts with. */
#include "imports.h"

#include "common.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <gelf.h>
#include <link.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define SECOND_HEAP "its blocks stay in a second heap, which is not checked, profiled or counted"

static const char *const UNREPLACED[] = {
    /* jemalloc, built with the usual prefix or with that of Rust's crates. */
    "je_[cm]alloc",
    "je_realloc",
    "je_[mr]allocx",
    "je_aligned_alloc",
    "je_posix_memalign",
    "je_memalign",
    "je_valloc",
    "_rjem_[cm]alloc",
    "_rjem_mallocx",
    "smallocx_*",
    /* gperftools, and Google's later tcmalloc. */
    "__posix_memalign",
    "tcmalloc_size_returning_operator_new*",
};

static bool warn_of_symbol(const char *path, const char *verb, const char *name)
{
    for (size_t i = 0; i < sizeof UNREPLACED / sizeof *UNREPLACED; i++) {
        const char *pattern = UNREPLACED[i];
        /* fnmatch alone would be felt, on the symbols of a large program. */
        if (strncmp(pattern, name, 3) == 0 && fnmatch(pattern, name, 0) == 0) {
            say("%s %s %s, which libtcalloc does not replace: " SECOND_HEAP, path, verb, name);
            return true;
        }
    }
    return false;
}

/* Weak imports are only probes. A full table, which strip removes, also shows a private copy. */
static bool warn_of_table(const char *path, Elf *elf, Elf_Scn *section, const GElf_Shdr *table)
{
    Elf_Data *symbols = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
        bool defined = symbol.st_shndx != SHN_UNDEF;
        bool counts = table->sh_type == SHT_SYMTAB
                          ? defined
                          : !defined && GELF_ST_BIND(symbol.st_info) != STB_WEAK;
        const char *name = counts ? elf_strptr(elf, table->sh_link, symbol.st_name) : NULL;
        if (name && warn_of_symbol(path, defined ? "contains" : "imports", name))
            return true;
    }
    return false;
}

static void warn_of_module(const char *path, bool is_program)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    GElf_Shdr table;
    for (Elf_Scn *section = NULL;
         (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &table);) {
        if ((table.sh_type == SHT_DYNSYM || (is_program && table.sh_type == SHT_SYMTAB)) &&
            warn_of_table(path, elf, section, &table))
            break;
    }
    elf_end(elf);
    close(file);
}

static int find_own_linker(struct dl_phdr_info *self, size_t size, void *path)
{
    (void)size;
    for (size_t i = 0; i < self->dlpi_phnum; i++) {
        if (self->dlpi_phdr[i].p_type == PT_INTERP)
            *(char **)path = (char *)(self->dlpi_addr + self->dlpi_phdr[i].p_vaddr);
    }
    return 1;
}

/* Only the dynamic linker knows which libraries it will choose. Listing them runs none of them. */
static FILE *list_libraries(const char *program, pid_t *child)
{
    /* By its real path, which is where $ORIGIN starts. */
    char *command[] = {NULL, "--list", realpath(program, NULL), NULL};
    posix_spawn_file_actions_t actions;
    int ends[2];
    dl_iterate_phdr(find_own_linker, command);
    if (!command[0] || !command[2] || pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    int error = posix_spawn(child, command[0], &actions, NULL, command, environ);
    close(ends[1]);
    if (!error)
        return fdopen(ends[0], "r");
    close(ends[0]);
    return NULL;
}

void warn_of_second_heap(const char *program)
{
    pid_t child;
    char *line = NULL;
    size_t room = 0;
    warn_of_module(program, true);
    FILE *list = list_libraries(program, &child);
    if (!list)
        return;
    /* A line is "\tNAME => PATH (ADDRESS)", or "\tPATH (ADDRESS)". */
    while (getline(&line, &room, list) > 0) {
        char *arrow = strstr(line, " => ");
        char *path = arrow ? arrow + strlen(" => ") : line + strspn(line, "\t");
        char *address = strrchr(path, '(');
        if (address && address > path && strchr(path, '/')) {
            address[-1] = '\0';
            warn_of_module(path, false);
        }
    }
    free(line);
    fclose(list);
    waitpid(child, NULL, 0);
}
