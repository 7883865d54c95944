/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Building a large block from the pages of freed ones. mremap moves page table entries and no
 * bytes, so dirty regions serve a block of any size, where they would otherwise be purged in one
 * place and faulted in at another. The callers hold no lock.
 */
#ifndef TC_SPAN_MOVE_H
#define TC_SPAN_MOVE_H

#include "span/space.h"

/*
 * Maps whole regions for `size` bytes, and moves as many dirty ones into them as it can get.
 * Returns those as a BUSY span of the space, followed by the rest as a clean one; or NULL.
 */
struct tc_span *tc_move_regions_together(struct tc_space *space, size_t size);

#endif
