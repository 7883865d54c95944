/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An extension of Python with two caches that only grow: one of its own, and a list of Python's. */
#include <Python.h>

#define ENTRIES 20000

/* A table, since one stale word in Python's memory would take half of a list from its holder. */
static char *planted_cache[ENTRIES];
static PyObject *planted_list;

PyMODINIT_FUNC PyInit_planted(void)
{
    static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "planted", .m_size = -1};
    planted_list = PyList_New(0);
    for (int i = 0; i < ENTRIES; i++) {
        planted_cache[i] = calloc(1, 1000);
        PyObject *bytes = PyBytes_FromStringAndSize(planted_cache[i], 600);
        PyList_Append(planted_list, bytes);
        Py_DECREF(bytes);
    }
    /* Or the compiler would see that nothing reads the first cache. */
    __asm__ volatile("" : : "r"(&planted_cache) : "memory");
    return PyModule_Create(&module);
}
