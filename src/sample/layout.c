/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sizing the guards' pool. */
#include "sample/layout.h"

#include "sample/pages.h"
#include "sys/kernel.h"
#include "sys/options.h"
#include "sys/words.h"

#include <fcntl.h>
#include <sys/resource.h>

#define GIB (1024 * TC_MIB)

#define FIXED_ROWS 4
#define FIXED_ROW_STEP_BITS 4
#define USUAL_MAPPING_LIMIT 65530
#define STRICT_OVERCOMMIT 2

/* Sampling this sparse is for production, where a bound matters more, and seldom fills a pool. */
#define SPARSE_RATE 1000

/* A growing pool's addresses. With fewer than the least, a fixed pool does as well. */
#define MOST_ADDRESSES (4096 * GIB)
#define LEAST_ADDRESSES (256 * TC_MIB)
/* A larger request is left to the heap, where the kernel can refuse what it could not back. */
#define LARGEST_ROOM (4 * GIB)
/* Addresses of freed blocks. More catch later uses, but cost page tables, which fork copies. */
#define FREED_IN_FIRST_ROW (8 * GIB)
#define FREED_IN_OTHER_ROWS GIB

static size_t kernel_setting(const char *path, size_t usual)
{
    char digits[32] = "";
    size_t value = 0;
    long file = tc_syscall3(SYS_openat, AT_FDCWD, (long)path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return usual;
    long length = tc_syscall3(SYS_read, file, (long)digits, sizeof digits);
    tc_syscall3(SYS_close, file, 0, 0);
    return length > 1 && tc_word_to_number((struct tc_word){digits, (size_t)length - 1}, &value)
               ? value
               : usual;
}

static size_t process_limit(int resource)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    tc_syscall(SYS_prlimit64, 0, resource, 0, (long)&limit, 0, 0);
    return limit.rlim_cur;
}

/* Closed pages count against these limits as open ones do, and the program needs its share. */
static size_t addresses_to_spare(void)
{
    if (kernel_setting("/proc/sys/vm/overcommit_memory", 0) == STRICT_OVERCOMMIT)
        return 0;
    return tc_min(MOST_ADDRESSES, tc_min(process_limit(RLIMIT_AS), process_limit(RLIMIT_DATA)) / 4);
}

static void add_row(struct tc_layout *layout, struct tc_row_shape shape)
{
    layout->shapes[layout->rows++] = shape;
    layout->size += tc_row_extent(&shape, shape.count);
}

static bool reserve_fixed(struct tc_layout *layout, enum tc_guard_pool_kind kind)
{
    /* A live block costs the kernel two mappings, and the program must keep about half. */
    size_t most_blocks = kernel_setting("/proc/sys/vm/max_map_count", USUAL_MAPPING_LIMIT) / 4;
    size_t share = tc_min(tc_options.guard_pool / FIXED_ROWS, most_blocks * tc_page_size);
    *layout = (struct tc_layout){.kind = kind};
    for (size_t room = tc_page_size; room <= share && layout->rows < FIXED_ROWS;
         room <<= FIXED_ROW_STEP_BITS)
        add_row(layout, (struct tc_row_shape){room, share / room, share / room});
    layout->start = layout->rows ? tc_pages_reserve(layout->size, false) : NULL;
    return layout->start;
}

/* Most blocks fit in a page, so the first row gets half of the addresses. */
static bool reserve_growing(struct tc_layout *layout, size_t addresses)
{
    *layout = (struct tc_layout){.kind = TC_GUARD_POOL_GROWING};
    for (size_t room = tc_page_size; room <= LARGEST_ROOM; room *= 2) {
        bool first = room == tc_page_size;
        size_t share = addresses / 2 / (first ? 1 : TC_MOST_ROWS - 1);
        size_t freed = first ? FREED_IN_FIRST_ROW : FREED_IN_OTHER_ROWS;
        struct tc_row_shape shape = {.room = room};
        shape.count = share / tc_row_pitch(&shape);
        shape.kept_freed = tc_max(freed / tc_row_pitch(&shape), 1);
        if (shape.count)
            add_row(layout, shape);
    }
    layout->start = tc_pages_reserve(layout->size, true);
    return layout->start;
}

bool tc_layout_reserve(struct tc_layout *layout, size_t rate)
{
    if (tc_options.guard_pool_is_set || rate >= SPARSE_RATE)
        return reserve_fixed(layout, TC_GUARD_POOL_FIXED_BY_OPTIONS);
    if (!tc_pages_can_be_marked())
        return reserve_fixed(layout, TC_GUARD_POOL_FIXED_BY_KERNEL);
    /* Some kernels give a process as little as 512 GiB. */
    for (size_t addresses = addresses_to_spare(); addresses >= LEAST_ADDRESSES; addresses /= 4) {
        if (reserve_growing(layout, addresses))
            return true;
    }
    return reserve_fixed(layout, TC_GUARD_POOL_FIXED_BY_LIMITS);
}
