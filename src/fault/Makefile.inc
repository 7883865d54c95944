sources += fault/faults.c fault/faults.h fault/reporter.c
