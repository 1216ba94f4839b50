#include "api/python/binding.hpp"

#include "support/error.hpp"

#include <crosswarp-halide/halide/vocabulary.h>
#include <unistd.h>

namespace cw::python {
namespace {

void setError(PyObject* type, const char* message) {
  PyErr_Format(type, "%s", message); // It replaces what is not UTF-8.
}

/// The classes are Python's, in _errors.py.
void setOwnError(const char* name, const char* message) {
  PyObject* errors = PyImport_ImportModule("crosswarp._errors");
  if (PyObject* type = errors ? PyObject_GetAttrString(errors, name) : nullptr) {
    setError(type, message);
    Py_DECREF(type);
  }
  Py_XDECREF(errors);
}

void setError(const Error& error) {
  switch (error.kind()) {
  case ErrorKind::InvalidArgument:
    return setError(PyExc_ValueError, error.what());
  case ErrorKind::OutOfMemory:
    return setError(PyExc_MemoryError, error.what());
  case ErrorKind::Io:
    return setError(PyExc_OSError, error.what());
  case ErrorKind::InvalidSource:
  case ErrorKind::InvalidBinary:
    return setOwnError("CompileError", error.what());
  default:
    return setOwnError("Error", error.what());
  }
}

int defineAll(PyObject* object) {
  try {
    Module module(Object::borrow(object));
    for (const auto define : {defineDevices, definePrograms, defineLaunches, defineDlpack,
                              defineExpressions, definePipelines})
      define(module);
    return PyModule_AddStringConstant(object, "version", CROSSWARP_VERSION);
  } catch (const Raised&) {
    return -1;
  }
}

} // namespace

void raise(PyObject* type, const std::string& message) {
  setError(type, message.c_str());
  throw Raised();
}

void translateException() {
  try {
    throw;
  } catch (const Error& error) {
    setError(error);
  } catch (const Halide::CompileError& error) {
    setOwnError("CompileError", error.what());
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    setOwnError("Error", error.what());
  }
}

// At exit, Python would end a daemon thread by unwinding it from here, through destructors that
// need the lock. It is left asleep, as later versions of Python leave it.
Unlocked::~Unlocked() {
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {
    for (;;)
      ::pause();
  }
}

void dropFromAnyThread(PyObject* object) {
  if (!Py_IsInitialized())
    return;
  const PyGILState_STATE state = PyGILState_Ensure();
  Py_DECREF(object);
  PyGILState_Release(state);
}

double Cast<double>::from(PyObject* object) {
  const double value = PyFloat_AsDouble(object);
  if (value == -1 && PyErr_Occurred())
    throw Raised();
  return value;
}

std::string Cast<std::string>::from(PyObject* object) {
  const Object bytes = PyUnicode_Check(object)
                           ? Object(PyUnicode_AsEncodedString(object, "utf-8", "surrogateescape"))
                           : Object::borrow(object);
  char* text = nullptr;
  Py_ssize_t size = 0;
  if (PyBytes_AsStringAndSize(bytes.get(), &text, &size) != 0)
    throw Raised();
  return {text, text + size};
}

Object Cast<std::string>::to(const std::string& text) {
  return Object(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

void Module::add(const char* name, void* function, Entry entry) {
  // The function refers to this for as long as the process lives.
  auto* method = new PyMethodDef{
      name, reinterpret_cast<PyCFunction>(reinterpret_cast<void*>(entry)), METH_FASTCALL, nullptr};
  const Object callable(PyCFunction_New(method, Object(PyLong_FromVoidPtr(function)).get()));
  if (PyModule_AddObjectRef(module_.get(), name, callable.get()) != 0)
    throw Raised();
}

} // namespace cw::python

// NOLINTNEXTLINE(readability-identifier-naming)
PyMODINIT_FUNC PyInit__native() {
  static PyModuleDef_Slot slots[] = {{Py_mod_exec, reinterpret_cast<void*>(cw::python::defineAll)},
                                     {}};
  static PyModuleDef definition{
      PyModuleDef_HEAD_INIT, "crosswarp._native", nullptr, 0, nullptr, slots};
  return PyModuleDef_Init(&definition);
}
