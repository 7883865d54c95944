# A project that uses libtcalloc as docs/installing.md says. Meson links with --as-needed.
project('user', 'cpp')

executable('on_shared', 'never_names_malloc.cc', dependencies: dependency('tcalloc'))
executable('on_archive', 'never_names_malloc.cc', dependencies: dependency('tcalloc', static: true))
