/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The memory that a process may have, from mock files of /proc and of the cgroups. */
#include "sys/ceiling.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "unit/suite.h"

#define V2_MOUNT(root, point) "30 23 0:26 " root " " point " rw shared:4 - cgroup2 cgroup2 rw\n"
#define V1_MOUNT(root, point, options) \
    "31 23 0:27 " root " " point " rw - cgroup cgroup " options "\n"

static char scratch[] = P_tmpdir "/ceiling-XXXXXX";

static void enter_scratch(void)
{
    assert_true(mkdtemp(scratch) && chdir(scratch) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *where)
{
    (void)status, (void)type, (void)where;
    return remove(path);
}

static void remove_scratch(void)
{
    nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

TestSuite(ceiling, .init = enter_scratch, .fini = remove_scratch, .timeout = 120);

static void put(const char *path, const char *text)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        mkdir(strndupa(path, (size_t)(slash - path)), 0700);
    FILE *file = fopen(path, "w");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static size_t ceiling_of(const char *groups, const char *mounts)
{
    put("self/cgroup", groups);
    put("self/mountinfo", mounts);
    return tc_memory_ceiling("self", TC_THROTTLED);
}

static size_t ram(void)
{
    return (size_t)sysconf(_SC_PHYS_PAGES) * page_size();
}

Test(ceiling, ram_serves_where_no_limit_is_lower)
{
    assert_equal(tc_memory_ceiling("missing", TC_THROTTLED), ram());
    put("two/a/memory.max", "max\n");
    assert_equal(ceiling_of("0::/a\n", V2_MOUNT("/", "two")), ram());
    put("one/a/memory.limit_in_bytes", "9223372036854771712\n");
    assert_equal(ceiling_of("4:memory:/a\n", V1_MOUNT("/", "one", "rw,memory")), ram());
}

Test(ceiling, the_least_limit_on_the_way_to_the_root_counts)
{
    put("memory.max", "1\n");
    put("two/a/other/memory.max", "2\n");
    put("two/a/b/c/memory.max", "5000\n");
    put("two/a/b/memory.max", "max\n");
    put("two/a/memory.max", "4000\n");
    assert_equal(ceiling_of("0::/a/b/c\n", V2_MOUNT("/", "./two")), 4000);
    put("two/a/b/c/memory.max", "3000");
    assert_equal(ceiling_of("0::/a/b/c\n", V2_MOUNT("/", "./two")), 3000);
}

Test(ceiling, version_1_has_its_own_hierarchy_for_memory)
{
    const char *groups = "5:cpu:/c\n4:blkio,memory:/a/b\n1:name=memory:/c\n0::/c\n";
    const char *mounts =
        V2_MOUNT("/", "two") V1_MOUNT("/", "cpu", "rw,cpu") V1_MOUNT("/", "one", "rw,blkio,memory");

    put("cpu/a/memory.limit_in_bytes", "1\n");
    put("one/c/memory.limit_in_bytes", "2\n");
    put("one/a/b/memory.limit_in_bytes", "5000\n");
    put("one/a/memory.limit_in_bytes", "4000\n");
    assert_equal(ceiling_of(groups, mounts), 4000);
    put("one/a/b/memory.stat",
        "rss 7\nhierarchical_memory_limit 3000\nhierarchical_memsw_limit 9\n");
    assert_equal(ceiling_of(groups, mounts), 3000);
}

Test(ceiling, a_container_has_only_its_own_part_mounted)
{
    put("two/memory.max", "5000\n");
    put("two/worker/memory.max", "4000\n");
    assert_equal(ceiling_of("0::/\n", V2_MOUNT("/", "two")), 5000);
    assert_equal(ceiling_of("0::/pods/x\n", V2_MOUNT("/pods/x", "two")), 5000);
    assert_equal(ceiling_of("0::/pods/x/worker\n", V2_MOUNT("/pods/x", "two")), 4000);
}

Test(ceiling, a_mount_of_another_cgroup_does_not_count)
{
    put("two/memory.max", "5000\n");
    assert_equal(ceiling_of("0::/pods/xy\n", V2_MOUNT("/pods/x", "two")), ram());
    assert_equal(ceiling_of("0::/pods\n", V2_MOUNT("/pods/x", "two")), ram());
    assert_equal(ceiling_of("0::/../y\n", V2_MOUNT("/", "two")), ram());
}

Test(ceiling, throttling_counts_only_where_it_is_asked_for)
{
    put("two/a/b/memory.high", "max\n");
    put("two/a/b/memory.max", "5000\n");
    put("two/a/memory.high", "4000\n");
    assert_equal(ceiling_of("0::/a/b\n", V2_MOUNT("/", "two")), 4000);
    assert_equal(tc_memory_ceiling("self", TC_ENFORCED), 5000);
}

static void join(const char *list_of_processes)
{
    char ids[64];

    snprintf(ids, sizeof ids, "%d0\n%d\n", getpid(), getpid());
    put(list_of_processes, ids);
}

Test(ceiling, a_mount_from_before_our_namespace_is_searched_for_this_process)
{
    put("two/a/x/cgroup.procs", "0\n");
    put("two/a/x/memory.max", "1\n");
    put("two/z/y/memory.max", "2\n");
    put("two/m/n/memory.max", "5000\n");
    put("two/m/memory.max", "6000\n");
    assert_equal(ceiling_of("0::/\n", V2_MOUNT("/../..", "two")), ram());
    join("two/m/n/cgroup.procs");
    assert_equal(ceiling_of("0::/\n", V2_MOUNT("/../..", "two")), 5000);
    put("two/m/n/worker/memory.max", "4000\n");
    join("two/m/n/worker/cgroup.procs");
    assert_equal(ceiling_of("0::/worker\n", V2_MOUNT("/../..", "two")), 4000);
    join("two/m/beside/cgroup.procs");
    assert_equal(ceiling_of("0::/../beside\n", V2_MOUNT("/../..", "two")), 6000);
    assert_equal(ceiling_of("0::/\n", V2_MOUNT("/../../other", "two")), ram());
    put("one/a/memory.limit_in_bytes", "3000\n");
    join("one/a/cgroup.procs");
    assert_equal(ceiling_of("4:memory:/\n", V1_MOUNT("/..", "one", "rw,memory")), 3000);
}

Test(ceiling, names_may_hold_blanks_colons_and_backslashes)
{
    put("my groups/c:d/memory.max", "5000\n");
    assert_equal(ceiling_of("0::/a\\x2db/c:d\n", V2_MOUNT("/a\\134x2db", "my\\040groups")), 5000);
}

Test(ceiling, long_and_broken_lines_are_passed_over)
{
    char mounts[4000];

    put("two/memory.max", "5000\n");
    put("wrong/memory.max", "1\n");
    for (int length = 1000; length < 3000; length += 7) {
        snprintf(mounts, sizeof mounts, "%0*d%s%s", length, 0, V2_MOUNT("/", "wrong"),
                 "\n1 - cgroup2 \n" V2_MOUNT("/", "two"));
        assert_equal(ceiling_of("\n0\n0:\n0::/\n", mounts), 5000);
    }
}
