/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* libtcalloc-memcpy writes what libc would, and nothing that would pass the end of a block. */
#undef _FORTIFY_SOURCE
#include "support/queries.h"

#include <sys/mman.h>

/* Under other names, or the compiler would turn them into the plain forms. */
void *fortified_memcpy(void *, const void *, size_t, size_t) __asm__("__memcpy_chk");
void *fortified_memmove(void *, const void *, size_t, size_t) __asm__("__memmove_chk");
void *fortified_memset(void *, int, size_t, size_t) __asm__("__memset_chk");

enum { MEMCPY, MEMMOVE, MEMCPY_CHK, MEMMOVE_CHK, MEMSET, MEMSET_CHK, FORMS };
enum { FILL = 0xa5 };

static const char *const form_names[FORMS] = {"memcpy",      "memmove", "memcpy_chk",
                                              "memmove_chk", "memset",  "memset_chk"};

static void *write_by(size_t form, void *to, const void *from, size_t size, size_t room)
{
    switch (form) {
    case MEMCPY:
        return memcpy(to, from, size);
    case MEMMOVE:
        return memmove(to, from, size);
    case MEMCPY_CHK:
        return fortified_memcpy(to, from, size, room);
    case MEMMOVE_CHK:
        return fortified_memmove(to, from, size, room);
    case MEMSET:
        return memset(to, 0x300 + FILL, size); /* NOLINT(bugprone-suspicious-memset-usage) */
    default:
        return fortified_memset(to, FILL, size, room);
    }
}

#define AREA 256

static void check_writes_in(unsigned char *area)
{
    const size_t from = 70;
    for (size_t form = 0; form < FORMS; form++) {
        for (size_t size = 0; size <= 100; size++) {
            for (size_t to = 0; to < 2 * from; to++) {
                for (size_t i = 0; i < AREA; i++)
                    area[i] = (unsigned char)i;
                CHECK(write_by(form, area + to, area + from, size, size) == area + to);
                for (size_t i = 0; i < AREA; i++)
                    CHECK(area[i] == (i - to >= size ? i : form < MEMSET ? from + i - to : FILL));
            }
        }
    }
}

/* This runs before the library's constructor. */
static void copy_early(int count, char **arguments)
{
    unsigned char local[AREA];
    if (count > 1 && strcmp(arguments[1], "copies_are_right") == 0)
        check_writes_in(local);
}
__attribute__((used, section(".preinit_array"))) static void (*early)(int, char **) = copy_early;

SCENARIO(copies_are_right)
{
    unsigned char local[AREA];
    CHECK(comes_from_tcalloc("memcpy") && comes_from_tcalloc("__memset_chk"));
    check_writes_in(local);
    check_writes_in(filled_block(AREA, 0));
    check_writes_in((unsigned char *)filled_block(MIB, 0) + 4000);
    CHECK(write_by(MEMCPY, opaque(NULL), opaque(NULL), 0, 0) == NULL);
}

/* Volatile, since <string.h> promises the compiler that its functions never call back. */
static volatile struct tcalloc_report last_report;
static volatile size_t reports;

static int carry_on(const struct tcalloc_report *report)
{
    last_report = *report;
    reports++;
    return 1;
}

static void check_last_bytes(char *block, size_t form, size_t length, bool overflow)
{
    static char source[2 * SMALL_MAX];
    size_t size = malloc_usable_size(block);
    if (length > size)
        return;
    char *to = block + size - length;
    size_t before = reports;
    to[0] = to[length - 1] = 1;
    CHECK(write_by(form, to, source, length + overflow, SIZE_MAX) == to);
    CHECK(reports == before + overflow && (to[0] == 1 && to[length - 1] == 1) == overflow);
    CHECK(!overflow || (last_report.fault == TCALLOC_OVERFLOW && last_report.block == block &&
                        last_report.size == size && last_report.offset == to - block));
}

static void check_end_of(char *block)
{
    static const size_t lengths[] = {1, 7, 31, 32, 100, 4096, SMALL_MAX - 1, SMALL_MAX + 1};
    for (size_t i = 0; i < COUNT_OF(lengths) * FORMS; i++) {
        check_last_bytes(block, i % FORMS, lengths[i / FORMS], false);
        check_last_bytes(block, i % FORMS, lengths[i / FORMS], true);
    }
    size_t before = reports;
    write_by(MEMMOVE, block, block, SIZE_MAX, SIZE_MAX);
    CHECK(reports == before + 1);
}

SCENARIO(stops_at_the_end)
{
    tcalloc_set_report_handler(carry_on);
    for (const size_t *size = tier_sizes; *size; size++)
        check_end_of(calloc(1, *size));
    /* Every block of a slab, since the quick check's arithmetic depends on the offset. */
    for (size_t size = 1; size <= SMALL_MAX; size += 1 + size / 9) {
        for (size_t total = 0; total < 260 * KIB; total += size + 16) {
            char *block = malloc(size);
            check_last_bytes(block, MEMCPY, 1, false);
            check_last_bytes(block, MEMCPY, malloc_usable_size(block), false);
            if (size > 200)
                check_last_bytes(block, MEMCPY, 1, true);
        }
    }
    tcalloc_check_heap();
}

/* A slab at the start of a 16 GiB stretch has no entry in the slab map. */
SCENARIO(stops_in_a_slab_that_the_map_lacks)
{
    const size_t stretch = (size_t)16 << 30;
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    char *range = mmap(NULL, 2 * stretch, PROT_NONE, flags, -1, 0);
    if (range == MAP_FAILED)
        skip_test("no address space");
    char *edge = range + 2 * stretch - 32 * MIB - (uintptr_t)(range - 32 * MIB) % stretch;
    CHECK(munmap(range, (size_t)(edge + 16 * MIB - range)) == 0);
    tcalloc_set_report_handler(carry_on);
    for (size_t total = 0; total < 128 * MIB; total += 1280) {
        char *block = malloc(1280);
        if ((size_t)(block - edge) < 64 * KIB) {
            check_end_of(block);
            return;
        }
    }
    skip_test("the kernel put the heap elsewhere");
}

static size_t form_named(const char *name)
{
    size_t form = 0;
    while (strcmp(form_names[form], name) != 0)
        CHECK(++form < FORMS);
    return form;
}

/* usage: writes FORM OFFSET SIZE FORTIFIED_ROOM [freed] */
SCENARIO(writes)
{
    char *block = malloc(48);
    char source[256] = "";
    if (arguments[4])
        free(opaque(block));
    write_by(form_named(arguments[0]), block + strtol(arguments[1], NULL, 10), source,
             parse_number(arguments[2]), parse_number(arguments[3]));
    exit(0); /* NOLINT(clang-analyzer-unix.Malloc) */
}
