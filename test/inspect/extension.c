/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An extension of Python with two caches that only grow: one of its own, and a list of Python's. */
#include <Python.h>

struct entry {
    struct entry *next;
    char text[1000];
};

static struct entry *planted_cache;
static PyObject *planted_list;

PyMODINIT_FUNC PyInit_planted(void)
{
    static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "planted", .m_size = -1};
    planted_list = PyList_New(0);
    for (int i = 0; i < 20000; i++) {
        struct entry *entry = calloc(1, sizeof *entry);
        entry->next = planted_cache;
        planted_cache = entry;
        PyObject *bytes = PyBytes_FromStringAndSize(entry->text, 600);
        PyList_Append(planted_list, bytes);
        Py_DECREF(bytes);
    }
    /* Or the compiler would see that nothing reads the first cache. */
    __asm__ volatile("" : : "r"(&planted_cache) : "memory");
    return PyModule_Create(&module);
}
