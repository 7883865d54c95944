/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the command can do with a target. Each returns the exit status, or exits if it fails. */
#ifndef TC_TOOLS_COMMANDS_H
#define TC_TOOLS_COMMANDS_H

#include "inspect.h"
#include "target.h"

#include "tcalloc.h"

int show_statistics(struct target *target, enum tcalloc_format format);
int watch(struct target *target, double seconds);
int show_types(struct target *target);
int show_block(struct target *target, uintptr_t address);
int show_holders(struct target *target);
int show_why(struct target *target, uintptr_t address);
int show_lost(struct target *target);
int write_report(struct target *target, const char *path);

/* With no path, the file is the next of the profile's prefix. */
int dump_profile(struct target *target, bool at_peak, const char *path);
/* `base_path` may be NULL. `files_from` is a process that has the profile's files, or zero. */
int show_profile(const char *path, const char *base_path, const char *format, long files_from);

/* `seconds` is how long the process has to pick the order up. */
int give_order(struct target *target, enum tc_order_kind kind, const char *text, double seconds);

#endif
