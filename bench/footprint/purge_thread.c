/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cases whose limits are tighter when a thread gives memory back. */
#include "footprint/footprint.h"

static outcome with_purge_thread(case_fn *run, size_t scale)
{
    require_option("purge_thread=1");
    return run(scale);
}

outcome case_idle_purge_thread(size_t scale)
{
    return with_purge_thread(case_idle, scale);
}

outcome case_reuse_buffers_purge_thread(size_t scale)
{
    return with_purge_thread(case_reuse_buffers, scale);
}

outcome case_reuse_structure_purge_thread(size_t scale)
{
    return with_purge_thread(case_reuse_structure, scale);
}
