/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding the libraries that came with this command, and having them preloaded. */
#ifndef TC_TOOLS_LIBRARY_H
#define TC_TOOLS_LIBRARY_H

/* Puts a library first in LD_PRELOAD, or exits. A build has it under `build_folder`. */
void preload(const char *name, const char *build_folder);

/* Puts the library's directory last in LD_LIBRARY_PATH. */
void make_findable(const char *name, const char *build_folder);

#endif
