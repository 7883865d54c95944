/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The main() of the helper programs. */
#include "support/scenario.h"

#include <stdio.h>

extern struct scenario __start_scenarios[], __stop_scenarios[];

int main(int argc, char **argv)
{
    for (struct scenario *each = __start_scenarios; each < __stop_scenarios; each++) {
        if (argc > 1 && strcmp(each->name, argv[1]) == 0) {
            each->run(argv + 2);
            return 0;
        }
    }
    fprintf(stderr, "usage: %s SCENARIO [ARGUMENTS...]\nscenarios:\n", argv[0]);
    for (struct scenario *each = __start_scenarios; each < __stop_scenarios; each++)
        fprintf(stderr, "  %s\n", each->name);
    return 2;
}
