/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reader of /proc's list of mappings. */
#include "sys/maps.h"

#include "base/bits.h"
#include "sys/memory.h"
#include "sys/subject.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

static const char *read_address(const char **cursor)
{
    uintptr_t address = 0;
    for (char c; (c = *(*cursor)++) > '-';)
        address = address * 16 + (uintptr_t)(c <= '9' ? c - '0' : c - 'a' + 10);
    return (const char *)address;
}

bool tc_path_is_device(const char *path)
{
    return strncmp(path, "/dev/", 5) == 0 && strncmp(path, "/dev/zero", 9) != 0 &&
           strncmp(path, "/dev/shm/", 9) != 0;
}

/* "START-END PERMISSIONS OFFSET DEVICE INODE PATH" */
static struct tc_mapping parse(const char *line, const char **guard_end)
{
    struct tc_mapping mapping;
    mapping.start = read_address(&line);
    mapping.end = read_address(&line);
    const char *path = line + strcspn(line, "/[");
    mapping.writable = strncmp(line, "rw", 2) == 0 && !tc_path_is_device(path);
    mapping.shared = line[3] == 's';
    mapping.starts_file = *line == 'r' && strncmp(line + 3, "p 00000000 ", 11) == 0 &&
                          *path == '/' && !tc_path_is_device(path);
    mapping.main_stack = strcmp(path, "[stack]") == 0;
    mapping.guarded = mapping.start == *guard_end;
    *guard_end = strncmp(line, "---", 3) == 0 ? mapping.end : NULL;
    return mapping;
}

bool tc_maps_walk(void (*visit)(const struct tc_mapping *mapping, void *context), void *context)
{
    char bytes[1024] = {0};
    char line[128] = {0}; /* the start of a path is enough */
    size_t length = 0;
    const char *guard_end = NULL;
    long size;
    for (size_t i = 0; tc_subject && i < tc_subject->mapping_count; i++)
        visit(&tc_subject->mappings[i], context);
    if (tc_subject)
        return true;
    /* The process's own list is empty once its main thread has ended. */
    long file =
        tc_syscall3(SYS_openat, AT_FDCWD, (long)"/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    while ((size = tc_syscall3(SYS_read, file, (long)bytes, sizeof bytes)) > 0) {
        for (long i = 0; i < size; i++) {
            if (bytes[i] == '\n') {
                line[length] = '\0';
                length = 0;
                struct tc_mapping mapping = parse(line, &guard_end);
                visit(&mapping, context);
            } else if (length < sizeof line - 1) {
                line[length++] = bytes[i];
            }
        }
    }
    tc_syscall3(SYS_close, file, 0, 0);
    return size == 0;
}

const char *tc_page_view(const char *page)
{
    if (tc_subject)
        return tc_subject->view(page);
    /* The call always fails and changes nothing. It fails with EFAULT if it cannot read the page.
     */
    long result = tc_syscall(SYS_rt_sigprocmask, -1, (long)page, 0, sizeof(uint64_t), 0, 0);
    return result == -EFAULT ? NULL : page;
}

void tc_bytes_visit(const char *start, const char *end, tc_bytes_visitor *visit, void *context)
{
    for (size_t size; start < end; start += size) {
        size_t offset = (uintptr_t)start & (tc_page_size - 1);
        size = tc_min(tc_page_size - offset, (size_t)(end - start));
        const char *bytes = tc_page_view(start - offset);
        if (bytes)
            visit(context, start, bytes + offset, size);
    }
}
