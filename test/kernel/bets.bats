# Pages that are made resident before the program touches them, and how they go back.
load ../harness/common
load common

MIB=$((1 << 20))

@test "no bet passes what the program has touched" {
    for size in 64 8192 $((MIB / 8)) $((4 * MIB)); do
        runs_on plain "" "$BIN/kernel/helper" bets_stay_within_the_stake "$size"
    done
}

@test "bets are placed on the sizes of block that the program fills, and on no others" {
    runs_on plain "" "$BIN/kernel/helper" bets_follow_the_size_of_block
}

@test "calloc writes only to the pages of a reused block that the program has used" {
    for size in $((MIB / 4)) $((2 * MIB)); do
        runs_on plain "" "$BIN/kernel/helper" calloc_touches_what_the_program_will "$size"
        runs_on plain "" "$BIN/kernel/helper" calloc_adds_no_page_to_a_sparse_block $((size * 8))
    done
}

@test "a huge page is split before part of it is purged, between slabs or inside one" {
    for bits in 12 17 21; do
        runs_on plain "" "$BIN/kernel/helper" huge_pages_are_split_before_a_partial_purge "$bits"
    done
}

@test "a region that was split becomes a huge page once it has filled again, and no sooner" {
    runs_on plain "" "$BIN/kernel/helper" split_regions_become_huge_pages_once_they_fill_again
}

@test "a mapping that nothing has touched is not taken for a refusal of huge pages" {
    runs_on scattered "" "$BIN/kernel/helper" untouched_mappings_do_not_end_the_bets
}
