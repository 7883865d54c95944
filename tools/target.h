/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The target: a running process or a core file, as ranges of memory that can be read.
 * Nothing that is read from it is trusted, and reading never changes it.
 * A profile's list of mapped files makes a target too, with no memory.
 */
#ifndef TC_TOOLS_TARGET_H
#define TC_TOOLS_TARGET_H

#include "outside/root.h"
#include "trace/buildid.h"

struct range {
    uintptr_t start, end;
};

static inline bool range_holds(struct range range, uintptr_t address)
{
    return range.start <= address && address < range.end;
}

struct segment {
    struct range range;
    uint64_t place, stored; /* where its bytes are in `memory`, and how many; the rest are zero */
    bool readable, writable, executable;
    bool shared;          /* perhaps a device's, which reading could disturb */
    bool anonymous;       /* of a process: a page that is neither present nor swapped is zero */
    bool is_private_data; /* it is no file's, and none of the kernel's */
    bool is_device, is_main_stack;
    char *shared_name; /* of a process's shared mapping */
};

struct mapped_file {
    struct range range;
    uint64_t offset;
    char *path;            /* as the target saw it */
    bool is_module;        /* it may be the program or a library, and not just data */
    struct tc_build_id id; /* as a profile gives it */
    struct module *module; /* set by modules.c, in a module's first mapping */
};

struct target {
    const char *name; /* for messages */
    long process;
    const char *directory; /* in /proc; NULL for a core file */
    const char *program;   /* the path of a process's program, as its mappings have it */
    int memory, pagemap;   /* descriptors; a core file has no page map */
    /* Both in order of address. */
    struct segment *segments;
    struct mapped_file *files;
    size_t segment_count, file_count;
    struct tc_root root;
    /* A core file's; or in the reader, a process's. See threads.h. */
    struct thread *threads;
    size_t thread_count;
    bool is_profile;
    long files_from; /* a process that has a profile's files, if the user has named one */
};

/* These exit with a message if they fail. */
void open_process(struct target *target, long process);
void open_core(struct target *target, const char *path);
/* Adds a line of /proc/PID/maps to the target's segments and files. */
void add_mapping(struct target *target, char *line);
/* Reads a process's mappings again. */
void list_mappings(struct target *target);
/* As the kernel counts them now: a main thread that has ended before the others is included. */
size_t count_threads(const struct target *target);
/* Fills in the root, and makes sure that this command can read that library's heap. */
void find_library(struct target *target);

/* Whether the process has ended, or become another program. */
bool has_ended(const struct target *target);

/* What follows the colon in a line of /proc/PID/status; empty if there is no such line. */
const char *status_of(const struct target *target, const char *field);

/* The id that the process has in its own namespace, or 0 if the kernel does not say. */
long id_inside(const struct target *target);

/* Zeroed room for one more item in a growing array. */
#define append(array, count) \
    ((__typeof__(array))append_item((void **)&(array), &(count), sizeof *(array)))
void *append_item(void **array, size_t *count, size_t size);

const struct segment *segment_at(const struct target *target, uintptr_t address);
struct mapped_file *file_at(const struct target *target, uintptr_t address);

/* False unless it has read all. */
bool read_memory(const struct target *target, uintptr_t address, void *bytes, size_t size);

/*
 * Reads what it can of a range within one segment into zeroed memory. It passes over the pages
 * that a process has never touched, since reading them would give it page tables. Returns whether
 * it has read any.
 */
bool read_touched(const struct target *target, const struct segment *segment, struct range range,
                  char *bytes);

/* A file of the process's in /proc, under a living thread's id: an ended main thread has none. */
const char *path_in_proc(const struct target *target, const char *name);

/* The way to what the target calls `path`, whose mount namespace may not be ours. */
const char *path_from_outside(const struct target *target, const char *path);

#endif
