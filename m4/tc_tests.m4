# TC_TEST_DEPENDENCIES: Criterion and Bats, which only "make check" needs.
AC_DEFUN([TC_TEST_DEPENDENCIES], [
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CHECK_HEADER([criterion/criterion.h], [have_criterion=yes], [have_criterion=no])
AM_CONDITIONAL([HAVE_CRITERION], [test $have_criterion = yes])
])
