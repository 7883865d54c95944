/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An ordinary program: it loses a block, into which it copies its argument. */
#include <stdlib.h>
#include <string.h>

static char *volatile name;

int main(int argc, char **argv)
{
    for (int i = 0; i < 10; i++) {
        name = malloc(16);
        memcpy(name, argv[argc - 1], argc > 1 ? strlen(argv[1]) + 1 : 0);
    }
    return 0;
}
