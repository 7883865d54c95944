/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A program to debug. It uses the heap properly, and then makes the mistake that it is told to. */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 40, ALIGNMENT = 64 };

/* C23's, which older C libraries lack. */
__attribute__((weak)) void free_sized(void *block, size_t size);
__attribute__((weak)) void free_aligned_sized(void *block, size_t alignment, size_t size);

static char *volatile victim;

static void make_victim(void)
{
    victim = malloc(SIZE);
}

static void drop_victim(void)
{
    free(victim);
}

/* Valgrind replaces only some of these, and the rest must still get along with them. */
static void use_every_function(void)
{
    void *block = NULL;
    free(realloc(calloc(1, SIZE), SIZE + 1));
    free(reallocarray(malloc(SIZE), 2, SIZE));
    free(memalign(ALIGNMENT, SIZE));
    free(valloc(SIZE));
    if (posix_memalign(&block, ALIGNMENT, SIZE) != 0 || malloc_usable_size(block) < SIZE)
        abort();
    free(block);
    free_sized(malloc(SIZE), SIZE);
    free_aligned_sized(aligned_alloc(ALIGNMENT, ALIGNMENT), ALIGNMENT, ALIGNMENT);
}

int main(int argc, char **argv)
{
    const char *mistake = argc > 1 ? argv[1] : "none";
    if (strcmp(mistake, "every_function") == 0)
        use_every_function();
    make_victim();
    if (strcmp(mistake, "overflow") == 0)
        victim[SIZE] = 1;
    if (strcmp(mistake, "double_free") == 0)
        drop_victim();
    if (strcmp(mistake, "leak") == 0)
        victim = NULL;
    drop_victim();
    return 0;
}
