/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Memory for metadata, and the stashes of records. */
#include "unit/suite.h"

PLAIN_SUITE(records);

Test(records, metadata_is_aligned_zero_and_disjoint)
{
    uint64_t random = 2;

    for (int i = 0; i < 200; i++) {
        size_t size = random_size(&random, 0, 21);
        void *memory = tc_metadata_alloc(size);
        assert_true(memory && is_aligned(memory, TC_CACHE_LINE) && is_filled(memory, size, 0));
        memset(memory, 1, size);
    }
}

Test(records, pass_between_stashes_with_their_fields_kept)
{
    enum { COUNT = 40 * TC_RECORD_BATCH };
    static char *records[COUNT];

    for (unsigned kind = 0; kind < TC_RECORD_KINDS; kind++) {
        struct tc_stash taker = {0};
        struct tc_stash giver = {0};
        size_t rest = tc_record_size(kind) - sizeof(struct tc_spare);
        size_t after_one_round = 0;
        for (int round = 0; round < 10; round++) {
            for (size_t i = 0; i < COUNT; i++) {
                assert_true(tc_stash_reserve(&taker, kind, 2));
                records[i] = tc_stash_take(&taker);
                stamp(records[i] + sizeof(struct tc_spare), rest, i);
            }
            for (size_t i = 0; i < COUNT; i++)
                tc_stash_put(&giver, kind, records[i]);
            for (size_t i = 0; i < COUNT; i++)
                assert_true(has_stamp(records[i] + sizeof(struct tc_spare), rest, rest, i));
            after_one_round = round ? after_one_round : tc_metadata_size();
        }
        assert_ordered(tc_metadata_size() - after_one_round, <, COUNT * rest);
    }
}
