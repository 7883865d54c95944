/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Naming and writing the profile's files. */
#include "sample/dump.h"

#include "base/shown.h"
#include "meta/records.h"
#include "sample/lines.h"
#include "sys/kernel.h"
#include "sys/log.h"
#include "sys/maps.h"
#include "sys/memory.h"
#include "sys/options_jemalloc.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* Room for ".PID.N.heap.tmp". */
#define LONGEST_PREFIX (PATH_MAX - 64)

/* In a mapping of its own, since the stack may be a small one. */
struct dump {
    enum tc_profile_format format;
    enum tc_moment moment;
    long file, memory;
    long result;   /* 0 or -errno */
    uint64_t room; /* under RLIMIT_FSIZE, past which a write would kill the program */
    struct tc_text text;
    struct tc_site_line line;
    char name[PATH_MAX], temporary[PATH_MAX];
    char bytes[TC_FILE_HEAD] TC_LINE_ALIGNED;
};

/* Never changed or freed, so that a dump can go on while it is replaced. */
static const char *current_prefix;
static size_t dumps;
static bool failing;
TC_SHOW(current_prefix);
TC_SHOW(dumps);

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

const char *tc_dump_prefix(void)
{
    return tc_load_acquire(&current_prefix);
}

size_t tc_dump_next_number(void)
{
    return tc_load(&dumps);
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

/* Through the kernel, since another thread may be unloading the file. */
static void add_build_id(const struct tc_mapping *mapping, void *context)
{
    struct dump *dump = context;
    if (!mapping->starts_file ||
        tc_syscall(SYS_pread64, dump->memory, (long)dump->bytes, TC_FILE_HEAD, (long)mapping->start,
                   0, 0) != TC_FILE_HEAD)
        return;
    struct tc_build_id id = tc_build_id_in(dump->bytes);
    tc_lines_print_build_id(&dump->text, (uintptr_t)mapping->start, &id);
}

static void add_build_ids(struct dump *dump)
{
    dump->memory =
        tc_syscall3(SYS_openat, AT_FDCWD, (long)"/proc/thread-self/mem", O_RDONLY | O_CLOEXEC);
    if (dump->memory < 0)
        return;
    tc_maps_walk(add_build_id, dump);
    tc_syscall3(SYS_close, dump->memory, 0, 0);
}

/* Without /proc the list is left empty. The kernel escapes newlines in the paths. */
static void add_mappings(struct dump *dump)
{
    add_build_ids(dump);
    tc_text_add(&dump->text, "\n" TC_PROFILE_MAPPINGS "\n");
    tc_text_flush(&dump->text);
    long maps =
        tc_syscall3(SYS_openat, AT_FDCWD, (long)"/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    if (maps == -EMFILE || maps == -ENFILE)
        dump->result = maps;
    if (maps < 0)
        return;
    for (long size; (size = tc_syscall3(SYS_read, maps, (long)dump->bytes, TC_FILE_HEAD)) > 0;)
        dump->text.sink(dump->text.context, dump->bytes, (size_t)size);
    tc_syscall3(SYS_close, maps, 0, 0);
}

static long create_temporary(struct dump *dump)
{
    memcpy(stpcpy(dump->temporary, dump->name), ".tmp", sizeof ".tmp");
    return tc_syscall(SYS_openat, AT_FDCWD, (long)dump->temporary,
                      O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666, 0, 0);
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
        ending->length = 0;
        if (tc_syscall3(SYS_faccessat, AT_FDCWD, (long)dump->name, F_OK) == 0)
            continue;
        long file = create_temporary(dump);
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
    tc_lines_print(&dump->text, dump->format, dump->moment, &dump->line);
    add_mappings(dump);
    long closed = tc_syscall3(SYS_close, file, 0, 0);
    return dump->result ? dump->result : closed;
}

static long fill_and_name(struct dump *dump, long file)
{
    long result = fill(dump, file);
    if (!result)
        result = tc_syscall(SYS_renameat, AT_FDCWD, (long)dump->temporary, AT_FDCWD,
                            (long)dump->name, 0, 0);
    if (result && file >= 0)
        tc_syscall3(SYS_unlinkat, AT_FDCWD, (long)dump->temporary, 0);
    return result;
}

static long write_next(struct dump *dump, const char *prefix)
{
    static uint64_t last_peak;
    long result = fill_and_name(dump, create(dump, prefix));
    uint64_t peak = tc_sites_peak_number();
    if (result || tc_exchange(&last_peak, peak) == peak ||
        tc_sites_live(TC_AT_PEAK).bytes <= tc_sites_live(TC_NOW).bytes)
        return result;
    dump->moment = TC_AT_PEAK;
    memcpy(strrchr(dump->name, '.'), ".peak", sizeof ".peak");
    return fill_and_name(dump, create_temporary(dump));
}

static long write_named(struct dump *dump, const char *path)
{
    return fill(dump, tc_syscall(SYS_openat, AT_FDCWD, (long)path,
                                 O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666, 0, 0));
}

static size_t mapping_size(void)
{
    return tc_round_up(sizeof(struct dump), tc_page_size);
}

static long with_dump(long (*write_file)(struct dump *, const char *), const char *name,
                      enum tc_profile_format format)
{
    struct dump *dump = (struct dump *)tc_memory_map(mapping_size());
    if (!dump)
        return -ENOMEM;
    dump->format = format;
    long result = write_file(dump, name);
    tc_memory_unmap((char *)dump, mapping_size());
    return result;
}

int tc_dump_write(void)
{
    const char *prefix = tc_load_acquire(&current_prefix);
    enum tc_profile_format format = tc_jemalloc_format ? TC_FORMAT_JEMALLOC : TC_FORMAT_GPERFTOOLS;
    return prefix ? conclude(with_dump(write_next, prefix, format), prefix) : EINVAL;
}

int tc_dump_write_for_jemalloc(const char *path)
{
    const char *name = path ? path : tc_load_acquire(&current_prefix);
    return name ? (int)-with_dump(path ? write_named : write_next, name, TC_FORMAT_JEMALLOC)
                : EINVAL;
}

int tc_dump_print(tc_sink *sink, void *context)
{
    struct dump *dump = (struct dump *)tc_memory_map(mapping_size());
    if (!dump)
        return ENOMEM;
    dump->text.sink = sink;
    dump->text.context = context;
    tc_lines_print(&dump->text, TC_FORMAT_GPERFTOOLS, TC_NOW, &dump->line);
    add_mappings(dump);
    tc_memory_unmap((char *)dump, mapping_size());
    return 0;
}
