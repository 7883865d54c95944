#!/usr/bin/env bats
# The gate, in states that a real fork passes through too quickly to be caught in.
load ../harness/common
load ../kernel/common

@test "the cache of a thread that ends during a fork is reaped only afterwards" {
    runs_on plain "" "$BIN/gate/helper" reaps_while_the_gate_is_closed
}
