/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Taking the heap profile out of a process or a core file, with no help from the process. */
#ifndef TC_TOOLS_PROFILE_TAKE_H
#define TC_TOOLS_PROFILE_TAKE_H

#include "target.h"

#include "sample/sites.h"

struct taken_profile {
    char *text; /* all that a file would hold; NULL if the target has never sampled */
    size_t length;
    const char *prefix; /* for its files, as the target sees that */
    size_t next_number;
};

struct taken_profile take_profile(struct target *target, enum tc_moment moment);

#endif
