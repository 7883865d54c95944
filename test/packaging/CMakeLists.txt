# A project that uses libtcalloc as docs/installing.md says.
cmake_minimum_required(VERSION 3.16)
project(user CXX)

find_package(PkgConfig REQUIRED)
pkg_check_modules(TCALLOC REQUIRED IMPORTED_TARGET tcalloc)

add_executable(program never_names_malloc.cc)
target_link_libraries(program PRIVATE PkgConfig::TCALLOC)
