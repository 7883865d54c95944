/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The profile's files, in the text format of gperftools, which jeprof and pprof read. */
#include "sample/dump.h"

#include "sample/profile.h"
#include "sample/sites.h"
#include "sys/kernel.h"
#include "sys/log.h"
#include "sys/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define FORMAT_VERSION 1
/* The addresses that stand for a stack that is unknown, and for all that are no longer kept. */
#define NO_STACK 1
#define OTHER_STACKS 0xdead0000000000 /* above all code, or the tools would give it a name */
/* Room for ".PID.N.heap.tmp". */
#define LONGEST_PREFIX (PATH_MAX - 64)

/* In a mapping of its own, since the stack may be a small one. */
struct dump {
    long file;
    long result;   /* 0 or -errno */
    uint64_t room; /* under RLIMIT_FSIZE, past which a write would kill the program */
    struct tc_text text;
    struct tc_site_line line;
    struct tc_tally live, total; /* for the heading */
    char name[PATH_MAX], temporary[PATH_MAX], bytes[PATH_MAX];
};

/* Never changed or freed, so that a dump can go on while it is replaced. */
static const char *current_prefix;
static size_t dumps;
static bool failing;

static int conclude(long result, const char *prefix)
{
    if (!tc_exchange(&failing, result != 0) && result)
        tc_log("cannot write the heap profile %s.PID.N.heap (errno %ld); going on without it",
               prefix, -result);
    return (int)-result;
}

static long check_directory(char *path)
{
    char *last = strrchr(path, '/');
    if (!last)
        return tc_syscall3(SYS_faccessat, AT_FDCWD, (long)".", W_OK | X_OK);
    char kept = last[1];
    last[1] = '\0';
    long result = tc_syscall3(SYS_faccessat, AT_FDCWD, (long)path, W_OK | X_OK);
    last[1] = kept;
    return result;
}

int tc_dump_set_prefix(const char *prefix, bool anyway)
{
    char path[LONGEST_PREFIX] = "";
    /* Made absolute, since servers change their directory. */
    if (*prefix != '/' && tc_syscall3(SYS_getcwd, (long)path, sizeof path - 1, 0) > 0)
        *strchr(path, '\0') = '/';
    size_t size = strlen(path) + strlen(prefix) + 1;
    if (size > sizeof path)
        return conclude(-ENAMETOOLONG, prefix);
    memcpy(strchr(path, '\0'), prefix, strlen(prefix) + 1);
    long result = check_directory(path);
    const char *present = tc_load_acquire(&current_prefix);
    if ((!result || anyway) && (!present || strcmp(present, path) != 0)) {
        char *copy = tc_metadata_alloc(size);
        if (!copy)
            return conclude(-ENOMEM, path);
        tc_store_release(&current_prefix, memcpy(copy, path, size));
    }
    return conclude(result, path);
}

bool tc_dump_has_prefix(void)
{
    return tc_load(&current_prefix);
}

void tc_dump_after_fork(void)
{
    if (dumps)
        dumps = 0;
}

static void to_file(void *context, const char *bytes, size_t length)
{
    struct dump *dump = context;
    if (!dump->result)
        dump->result = length > dump->room ? -EFBIG : tc_write_all(dump->file, bytes, length);
    dump->room -= length;
}

/* pprof refuses bytes without a block, which a sum can show while another thread changes it. */
static struct tc_tally in_whole_blocks(struct tc_tally tally)
{
    uint64_t blocks = (tally.parts + TC_BLOCK_PARTS / 2) / TC_BLOCK_PARTS;
    return (struct tc_tally){tc_max(blocks, tally.bytes != 0) * TC_BLOCK_PARTS, tally.bytes};
}

static void add_figures(struct tc_text *text, struct tc_tally live, struct tc_tally total)
{
    tc_text_add(text, "%zu: %zu [%zu: %zu] @", live.parts / TC_BLOCK_PARTS, live.bytes,
                total.parts / TC_BLOCK_PARTS, total.bytes);
}

static void sum_line(struct dump *dump, const struct tc_site_line *line)
{
    tc_tally_add(&dump->live, in_whole_blocks(line->live));
    tc_tally_add(&dump->total, in_whole_blocks(line->total));
}

static void add_line(struct dump *dump, const struct tc_site_line *line)
{
    add_figures(&dump->text, in_whole_blocks(line->live), in_whole_blocks(line->total));
    /* The tools step back from a return address to its call in every frame but the first. */
    tc_text_add(&dump->text, " 0x%zx", line->depth ? (size_t)line->frames[0] - 1 : NO_STACK);
    for (size_t i = 1; i < line->depth; i++)
        tc_text_add(&dump->text, " 0x%zx", (size_t)line->frames[i]);
    tc_text_put(&dump->text, '\n');
}

static void visit_lines(struct dump *dump,
                        void (*visit)(struct dump *, const struct tc_site_line *))
{
    struct tc_site_line *line = &dump->line;
    struct tc_tally listed = {0};
    for (const struct tc_site *site = tc_sites_newest(); site; site = site->older) {
        if (!tc_site_read(site, line))
            continue;
        tc_tally_add(&listed, line->total);
        visit(dump, line);
    }
    *line = (struct tc_site_line){
        .total = tc_sites_remainder(listed), .depth = 1, .frames = {OTHER_STACKS + 1}};
    if (line->total.parts)
        visit(dump, line);
}

/* "heapprofile" tells the tools not to scale the figures, which they get wrong for mixed sizes. */
static void add_sites(struct dump *dump)
{
    visit_lines(dump, sum_line);
    tc_text_add(&dump->text, "heap profile: ");
    add_figures(&dump->text, dump->live, dump->total);
    tc_text_add(&dump->text, " heapprofile\n# tcalloc profile format %d, interval %zu\n",
                FORMAT_VERSION, tc_profile_interval());
    visit_lines(dump, add_line);
}

/* Without /proc the list is left empty. The kernel escapes newlines in the paths. */
static void add_mappings(struct dump *dump)
{
    tc_text_add(&dump->text, "\nMAPPED_LIBRARIES:\n");
    tc_text_flush(&dump->text);
    long maps =
        tc_syscall3(SYS_openat, AT_FDCWD, (long)"/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    if (maps == -EMFILE || maps == -ENFILE)
        dump->result = maps;
    if (maps < 0)
        return;
    for (long size; (size = tc_syscall3(SYS_read, maps, (long)dump->bytes, PATH_MAX)) > 0;)
        to_file(dump, dump->bytes, (size_t)size);
    tc_syscall3(SYS_close, maps, 0, 0);
}

/* Passes over the files of an earlier process with this id, or of this one before an exec. */
static long create(struct dump *dump, const char *prefix)
{
    struct tc_text *ending = &dump->text;
    for (;;) {
        tc_text_add(ending, ".%ld.%zu.heap", tc_syscall3(SYS_getpid, 0, 0, 0),
                    tc_atomic_add(&dumps, 1) - 1);
        tc_text_put(ending, '\0');
        memcpy(stpcpy(dump->name, prefix), ending->buffer, ending->length);
        memcpy(stpcpy(dump->temporary, dump->name), ".tmp", sizeof ".tmp");
        ending->length = 0;
        if (tc_syscall3(SYS_faccessat, AT_FDCWD, (long)dump->name, F_OK) == 0)
            continue;
        long file = tc_syscall(SYS_openat, AT_FDCWD, (long)dump->temporary,
                               O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666, 0, 0);
        if (file != -EEXIST)
            return file;
    }
}

/* Fills and closes the file, or passes on the failure to open it. */
static long fill(struct dump *dump, long file)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    if (file < 0)
        return file;
    tc_syscall(SYS_prlimit64, 0, RLIMIT_FSIZE, 0, (long)&limit, 0, 0);
    dump->room = limit.rlim_cur;
    dump->text.sink = to_file;
    dump->text.context = dump;
    dump->file = file;
    add_sites(dump);
    add_mappings(dump);
    long closed = tc_syscall3(SYS_close, file, 0, 0);
    return dump->result ? dump->result : closed;
}

static long write_next(struct dump *dump, const char *prefix)
{
    long file = create(dump, prefix);
    long result = fill(dump, file);
    if (!result)
        result = tc_syscall(SYS_renameat, AT_FDCWD, (long)dump->temporary, AT_FDCWD,
                            (long)dump->name, 0, 0);
    if (result && file >= 0)
        tc_syscall3(SYS_unlinkat, AT_FDCWD, (long)dump->temporary, 0);
    return result;
}

static long write_named(struct dump *dump, const char *path)
{
    return fill(dump, tc_syscall(SYS_openat, AT_FDCWD, (long)path,
                                 O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666, 0, 0));
}

static long with_dump(long (*write_file)(struct dump *, const char *), const char *name,
                      tc_sink *take_name)
{
    size_t size = tc_round_up(sizeof(struct dump), tc_page_size);
    char *memory = tc_memory_map(size);
    if (!memory)
        return -ENOMEM;
    struct dump *dump = (struct dump *)memory;
    long result = write_file(dump, name);
    if (!result && take_name)
        take_name(NULL, dump->name, strlen(dump->name));
    tc_memory_unmap(memory, size);
    return result;
}

int tc_dump_write_and_name(tc_sink *take_name)
{
    const char *prefix = tc_load_acquire(&current_prefix);
    return prefix ? conclude(with_dump(write_next, prefix, take_name), prefix) : EINVAL;
}

int tc_dump_write(void)
{
    return tc_dump_write_and_name(NULL);
}

int tc_dump_write_to(const char *path)
{
    return (int)-with_dump(write_named, path, NULL);
}
