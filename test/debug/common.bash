# shellcheck shell=bash disable=SC2034
# What the tests of debug mode share.
load ../harness/common

HELPER=$BIN/debug/helper
ERRORS=$BIN/debug/errors
# For scenarios that provoke thousands of reports, which traces would slow down.
QUICK=debug=1,stack_depth=0
