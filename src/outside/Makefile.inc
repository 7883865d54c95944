sources += outside/mailbox.h outside/root.c outside/root.h
sources += outside/hidden.map
