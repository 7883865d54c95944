/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes the bad call. */
#include "misuse/release.h"

#include <stdio.h>
#include <unistd.h>

#define OPERATOR(symbol) __asm__(symbol) __attribute__((weak))
void cxx_delete(void *block) OPERATOR("_ZdlPv");
void cxx_delete_array(void *block) OPERATOR("_ZdaPv");
void cxx_delete_sized(void *block, size_t size) OPERATOR("_ZdlPvm");
void cxx_delete_aligned(void *block, size_t size, size_t alignment)
    OPERATOR("_ZdlPvmSt11align_val_t");

enum { ALIGNMENT = 16 };

void *victim(char **arguments)
{
    size_t size = parse_number(arguments[0]);
    void *blocks[3];

    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        blocks[i] = malloc(size);
        CHECK(blocks[i] != NULL);
        stamp(blocks[i], size, i);
    }
    return blocks[1];
}

/* stdio would allocate a buffer, and could be handed the freed block. */
static void print_address(void *pointer)
{
    char text[32];
    int length = snprintf(text, sizeof text, "%p\n", pointer);

    CHECK(write(STDOUT_FILENO, text, (size_t)length) == length);
}

void release_badly(char **arguments, void *pointer, size_t claimed_size)
{
    const char *call = arguments[1];

    print_address(pointer);
    pointer = opaque(pointer);
    if (strcmp(call, "free") == 0)
        free(pointer);
    else if (strcmp(call, "realloc_same") == 0)
        opaque(realloc(pointer, claimed_size));
    else if (strcmp(call, "realloc_grow") == 0)
        opaque(realloc(pointer, claimed_size * 2));
    else if (strcmp(call, "realloc_zero") == 0)
        opaque(realloc(pointer, 0));
    else if (strcmp(call, "free_sized") == 0)
        free_sized(pointer, claimed_size);
    else if (strcmp(call, "free_aligned_sized") == 0)
        free_aligned_sized(pointer, ALIGNMENT, claimed_size);
    else if (strcmp(call, "delete") == 0)
        cxx_delete(pointer);
    else if (strcmp(call, "delete_array") == 0)
        cxx_delete_array(pointer);
    else if (strcmp(call, "delete_sized") == 0)
        cxx_delete_sized(pointer, claimed_size);
    else if (strcmp(call, "delete_aligned") == 0)
        cxx_delete_aligned(pointer, claimed_size, ALIGNMENT);
    else
        check_failed(__FILE__, __LINE__, "no such call");
    check_failed(__FILE__, __LINE__, "the bad call returned");
}

void release(char **arguments, void *pointer)
{
    release_badly(arguments, pointer, parse_number(arguments[0]));
}
