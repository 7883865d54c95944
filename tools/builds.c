/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The places where a module's files may be, and telling whether they are of its build. */
#include "builds.h"

#include "common.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Opening a device or a pipe, which the target may have named, could have effects or hang. */
ssize_t read_file(const char *path, void *bytes, size_t size, uint64_t offset)
{
    int file = is_regular_file(path) ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    if (file < 0)
        return -1;
    ssize_t done = pread(file, bytes, size, (off_t)offset);
    close(file);
    return done;
}

void read_head_of_file(const char *path, struct head *head)
{
    *head = (struct head){0};
    head->is_known = path && read_file(path, head->bytes, sizeof head->bytes, 0) > 0;
}

struct search {
    struct module *module;
    const struct head *head; /* as the target has it */
    bool met_other_build;
};

/* With no build ID, the headers have to do. With neither, any file is believed. */
static bool is_same_build(struct search *search, const char *path)
{
    const size_t headers = 1024;
    const struct tc_build_id *wanted = &search->module->id;
    struct head head;
    read_head_of_file(path, &head);
    struct tc_build_id id = tc_build_id_in(head.bytes);
    bool same =
        wanted->size
            ? id.size == wanted->size && memcmp(id.bytes, wanted->bytes, id.size) == 0
            : !search->head->is_known || memcmp(search->head->bytes, head.bytes, headers) == 0;
    search->met_other_build |= head.is_known && !same;
    return head.is_known && same;
}

static void try_file(struct search *search, const char *path)
{
    if (!search->module->file && is_same_build(search, path))
        search->module->file = path;
}

static void try_debug_file(struct search *search, const char *root)
{
    struct module *module = search->module;
    char digits[2 * TC_BUILD_ID_MOST + 1] = "";
    for (size_t i = 0; i < module->id.size; i++)
        snprintf(digits + 2 * i, 3, "%02x", module->id.bytes[i]);
    const char *path =
        text_of("%s/usr/lib/debug/.build-id/%.2s/%s.debug", root, digits, digits + 2);
    if (!module->debug_file && module->id.size && is_same_build(search, path))
        module->debug_file = path;
}

static bool links_to(const char *link, const char *path)
{
    char text[PATH_MAX] = "";
    size_t length = strlen(path);
    return readlink(link, text, sizeof text - 1) > 0 && strncmp(text, path, length) == 0 &&
           (!text[length] || strcmp(text + length, DELETED) == 0);
}

/* The directory in /proc of a process that has this mapping, or NULL. */
static const char *process_with(const struct target *target, const char *mapping, const char *path)
{
    if (target->directory)
        return path_in_proc(target, ".");
    if (target->files_from)
        return text_of("/proc/%ld", target->files_from);
    glob_t found = {0};
    const char *directory = NULL;
    if (target->is_profile)
        glob(text_of("/proc/[0-9]*/%s", mapping), GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; !directory && i < found.gl_pathc; i++) {
        const char *link = found.gl_pathv[i];
        if (links_to(link, path))
            directory = text_of("%.*s", (int)(strlen(link) - strlen(mapping)), link);
    }
    globfree(&found);
    return directory;
}

static bool is_newer(const char *path, const char *than)
{
    struct stat left;
    struct stat right;
    return stat(path, &left) == 0 && stat(than, &right) == 0 && left.st_mtime > right.st_mtime;
}

void find_files(const struct target *target, const struct mapped_file *first,
                const struct head *head)
{
    struct module *module = first->module;
    struct search *search = &(struct search){module, .head = head};
    const char *path = module->path;
    bool can_be_checked = module->id.size || search->head->is_known;
    bool is_in_place = can_be_checked || strcmp(path, first->path) == 0;
    const char *mapping = text_of("map_files/%zx-%zx", first->range.start, first->range.end);
    const char *process = process_with(target, mapping, path);
    /* The two links reach even a file that has been replaced, the first only for root. */
    const char *links[] = {mapping, "exe"};
    if (can_be_checked)
        try_file(search, path);
    for (size_t i = 0; process && i < TC_COUNT_OF(links); i++) {
        const char *link = text_of("%s/%s", process, links[i]);
        if (links_to(link, path))
            try_file(search, link);
    }
    if (process && is_in_place)
        try_file(search, text_of("%s/root%s", process, path));
    if (is_in_place)
        try_file(search, path);
    if (module->id.size)
        try_file(search, text_of("./%s", last_part_of(path)));
    try_debug_file(search, "");
    if (process)
        try_debug_file(search, text_of("%s/root", process));

    if (!module->file)
        module->doubt = search->met_other_build ? "is another build, so the names in it are unknown"
                                                : "is missing, so the names in it are unknown";
    else if (!can_be_checked && module->file == path && is_newer(path, target->name))
        module->doubt = "is newer than the profile, so the names in it may be another build's";
}
