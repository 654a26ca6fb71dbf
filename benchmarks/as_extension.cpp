// The Python module `workloads`, with a function for each.
#include <Python.h>

#include "workloads.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): Python's name
PyMODINIT_FUNC PyInit_workloads() {
  static std::vector<PyMethodDef> functions;
  tare::workloads::for_each([]<class Workload>(Workload*) {
    static Workload workload;
    const PyCFunction run = [](PyObject*, PyObject*) {
      workload.run();
      tare::suite::keep(workload);
      return Py_NewRef(Py_None);
    };
    functions.push_back({Workload::name, run, METH_NOARGS, nullptr});
  });
  functions.emplace_back();
  static PyModuleDef definition{};
  definition.m_base = PyModuleDef_HEAD_INIT;
  definition.m_name = "workloads";
  definition.m_methods = functions.data();
  return PyModule_Create(&definition);
}
