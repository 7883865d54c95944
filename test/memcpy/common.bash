# shellcheck shell=bash disable=SC2034
# What the tests of the checked memcpy and of a block's bounds share.
load ../statistics/common

HELPER=$BIN/memcpy/helper
