/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reasons for which a program would run without a preloaded library. */
#include "program.h"

#include "common.h"
#include "imports.h"

#include <fcntl.h>
#include <gelf.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

/* The kernel's limits on a "#!" line, and on scripts that interpret scripts. */
#define FIRST_LINE_MOST 256
#define INTERPRETERS_MOST 5

extern const ElfW(Ehdr) own_header __asm__("__ehdr_start");

static bool is_runnable(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

static const char *search(const char *name)
{
    if (strchr(name, '/'))
        return name;
    const char *list = getenv("PATH");
    char *rest = text_of("%s", list ? list : "/bin:/usr/bin");
    for (const char *directory; (directory = strsep(&rest, ":"));) {
        const char *path = text_of("%s/%s", *directory ? directory : ".", name);
        if (is_runnable(path))
            return path;
    }
    return "";
}

/* Only a run that gains privileges makes the dynamic linker distrust the environment. */
static const char *privilege_of(const char *path)
{
    const mode_t setgid = S_ISGID | S_IXGRP;
    struct stat file;
    struct statvfs mount;
    if (stat(path, &file) != 0 || (statvfs(path, &mount) == 0 && mount.f_flag & ST_NOSUID))
        return NULL;
    if (prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1) {
        if (file.st_mode & S_ISUID && file.st_uid != getuid())
            return "is setuid";
        if ((file.st_mode & setgid) == setgid && file.st_gid != getgid())
            return "is setgid";
    }
    if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
        return "has file capabilities";
    return NULL;
}

/* The dynamic linker has no interpreter either, but unlike a static program it has a name. */
static bool has_soname(Elf *elf, const GElf_Phdr *segment)
{
    Elf_Data *entries =
        elf_getdata_rawchunk(elf, (int64_t)segment->p_offset, segment->p_filesz, ELF_T_DYN);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(entries, i, &entry) && entry.d_tag != DT_NULL; i++) {
        if (entry.d_tag == DT_SONAME)
            return true;
    }
    return false;
}

static const char *obstacle_in_elf(Elf *elf)
{
    GElf_Ehdr header;
    GElf_Phdr segment;
    if (!gelf_getehdr(elf, &header))
        return NULL;
    if (header.e_ident[EI_CLASS] != own_header.e_ident[EI_CLASS] ||
        header.e_machine != own_header.e_machine)
        return "is built for another architecture";
    for (int i = 0; i < header.e_phnum; i++) {
        if (!gelf_getphdr(elf, i, &segment) || segment.p_type == PT_INTERP ||
            (segment.p_type == PT_DYNAMIC && has_soname(elf, &segment)))
            return NULL;
    }
    return "is statically linked";
}

/* For a script, gives its interpreter instead. A file that cannot be read may still be setuid. */
static const char *obstacle_in(const char *path, const char **interpreter)
{
    char line[FIRST_LINE_MOST + 1] = "";
    const char *obstacle = NULL;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        Elf *elf = read(file, line, FIRST_LINE_MOST) > 0 ? elf_begin(file, ELF_C_READ, NULL) : NULL;
        obstacle = obstacle_in_elf(elf);
        elf_end(elf);
        close(file);
    }
    if (strncmp(line, "#!", 2) != 0)
        return obstacle ? obstacle : privilege_of(path);
    const char *start = line + 2 + strspn(line + 2, " \t");
    *interpreter = text_of("%.*s", (int)strcspn(start, " \t\n"), start);
    return NULL;
}

void warn_unless_preloadable(const char *name)
{
    const char *path = search(name);
    elf_version(EV_CURRENT);
    for (int depth = 0; depth <= INTERPRETERS_MOST && is_runnable(path); depth++) {
        const char *interpreter = "";
        const char *obstacle = obstacle_in(path, &interpreter);
        if (obstacle)
            say("%s %s, so libtcalloc cannot be preloaded; running it as it is",
                depth ? text_of("%s, the interpreter of %s,", path, name) : path, obstacle);
        else if (!*interpreter)
            warn_of_second_heap(path);
        path = interpreter;
    }
}
