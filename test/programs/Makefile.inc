TESTS += programs/programs.bats programs/redis.bats
EXTRA_DIST += \
	programs/programs.bats programs/redis.bats programs/common.bash programs/redis.bash programs/containers.cc \
	programs/tables.lua programs/tables.pl programs/tables.py programs/tables.sql
