// Makes C++ functions callable from Python, through the limited API alone. The module's only caller
// is the package beside it, which checks what users give and holds all the classes.
#pragma once

// It must come first.
#include <Python.h>
//
#include <optional>
#include <string>
#include <tuple>
#include <typeinfo>
#include <utility>
#include <vector>

namespace cw::python {

/// Thrown when Python's exception has been set.
struct Raised {};

[[noreturn]] void raise(PyObject* type, const std::string& message);

/// Sets Python's exception from the C++ one that is being handled.
void translateException();

/// Owns a reference.
class Object {
public:
  Object() : object_(Py_NewRef(Py_None)) {}
  /// Takes the result of a call that gives a new reference, or null for an exception.
  explicit Object(PyObject* result) : object_(result) {
    if (!result)
      throw Raised();
  }
  static Object borrow(PyObject* object) { return Object(Py_NewRef(object)); }

  Object(const Object& other) : object_(Py_NewRef(other.object_)) {}
  Object& operator=(Object other) { return std::swap(object_, other.object_), *this; }
  ~Object() { Py_XDECREF(object_); }

  [[nodiscard]] PyObject* get() const { return object_; }
  [[nodiscard]] PyObject* release() { return std::exchange(object_, nullptr); }
  [[nodiscard]] bool isNone() const { return object_ == Py_None; }
  [[nodiscard]] Object attribute(const char* name) const {
    return Object(PyObject_GetAttrString(object_, name));
  }

private:
  PyObject* object_;
};

/// Drops a reference, on any thread.
void dropFromAnyThread(PyObject* object);

/// Lets other Python threads run. No Object may be touched meanwhile.
class Unlocked {
public:
  Unlocked() : state_(PyEval_SaveThread()) {}
  ~Unlocked();
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;

private:
  PyThreadState* state_;
};

template <class Work>
auto unlocked(const Work& work) {
  const Unlocked others;
  return work();
}

/// How a type crosses the boundary. Unless it is said otherwise below, it does so in a capsule.
template <class T>
struct Cast {
  static bool holds(PyObject* object) { return PyCapsule_IsValid(object, typeid(T).name()) != 0; }

  static T& from(PyObject* object) {
    void* held = PyCapsule_GetPointer(object, typeid(T).name());
    if (!held)
      throw Raised();
    return *static_cast<T*>(held);
  }

  static Object to(const T& value) {
    return Object(PyCapsule_New(new T(value), typeid(T).name(), [](PyObject* capsule) {
      delete static_cast<T*>(PyCapsule_GetPointer(capsule, typeid(T).name()));
    }));
  }
};

template <class T>
decltype(auto) from(PyObject* object) {
  return Cast<std::remove_cvref_t<T>>::from(object);
}

template <class T>
Object toObject(const T& value) {
  return Cast<T>::to(value);
}

template <>
struct Cast<Object> {
  static Object from(PyObject* object) { return Object::borrow(object); }
  static Object to(const Object& object) { return object; }
};

template <>
struct Cast<bool> {
  static bool from(PyObject* object) { return object == Py_True; }
  static Object to(bool value) { return Object(PyBool_FromLong(value)); }
};

template <>
struct Cast<double> {
  static double from(PyObject* object);
};

/// Also takes bytes, so that a path or a source need not be UTF-8.
template <>
struct Cast<std::string> {
  static std::string from(PyObject* object);
  static Object to(const std::string& text);
};

template <std::integral T>
struct Cast<T> {
  static T from(PyObject* object) {
    const auto value = (std::is_signed_v<T> ? widest(PyLong_AsLongLong(object))
                                            : widest(PyLong_AsUnsignedLongLong(object)));
    if (value == widest(-1) && PyErr_Occurred())
      throw Raised();
    if (!std::in_range<T>(value))
      raise(PyExc_OverflowError, std::to_string(value) + " is out of range");
    return static_cast<T>(value);
  }
  static Object to(T value) {
    return Object(std::is_signed_v<T> ? PyLong_FromLongLong(value)
                                      : PyLong_FromUnsignedLongLong(value));
  }

private:
  static auto widest(auto value) {
    return static_cast<std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>(value);
  }
};

template <class T>
  requires std::is_enum_v<T>
struct Cast<T> {
  static T from(PyObject* object) { return static_cast<T>(Cast<int>::from(object)); }
  static Object to(T value) { return toObject(static_cast<int>(value)); }
};

template <class T>
struct Cast<std::optional<T>> {
  static std::optional<T> from(PyObject* object) {
    return object == Py_None ? std::nullopt : std::optional<T>(Cast<T>::from(object));
  }
};

/// From a list or a tuple, and to a tuple.
template <class T>
struct Cast<std::vector<T>> {
  static std::vector<T> from(PyObject* object) {
    const Object tuple(PySequence_Tuple(object));
    const Py_ssize_t size = PyTuple_Size(tuple.get());
    std::vector<T> items;
    items.reserve(size);
    for (Py_ssize_t index = 0; index < size; ++index)
      items.push_back(Cast<T>::from(PyTuple_GetItem(tuple.get(), index)));
    return items;
  }
  static Object to(const std::vector<T>& items) {
    const Object tuple(PyTuple_New(std::ssize(items)));
    for (Py_ssize_t index = 0; index < std::ssize(items); ++index)
      PyTuple_SetItem(tuple.get(), index, toObject(items[index]).release());
    return tuple;
  }
};

template <class... T>
Object tupleOf(const T&... items) {
  return toObject(std::vector<Object>{toObject(items)...});
}

/// An element of a tuple.
template <class T>
decltype(auto) item(PyObject* tuple, Py_ssize_t index) {
  PyObject* found = PyTuple_GetItem(tuple, index);
  if (!found)
    throw Raised();
  return from<T>(found);
}

template <class A, class B>
struct Cast<std::pair<A, B>> {
  static std::pair<A, B> from(PyObject* object) { return {item<A>(object, 0), item<B>(object, 1)}; }
};

class Module {
public:
  explicit Module(const Object& module) : module_(module) {}

  /// `function` is a lambda that captures nothing. Its arguments are given by position.
  template <class Function>
  void define(const char* name, Function function) {
    definePointer(name, +function);
  }

private:
  using Entry = PyObject* (*)(PyObject * self, PyObject* const* arguments, Py_ssize_t count);

  /// Functions of one signature share their entry, which keeps the build short.
  template <class Result, class... Parameters>
  void definePointer(const char* name, Result (*function)(Parameters...)) {
    add(name, reinterpret_cast<void*>(function),
        [](PyObject* self, PyObject* const* arguments, Py_ssize_t count) -> PyObject* {
          const auto call = [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
            return reinterpret_cast<decltype(function)>(PyLong_AsVoidPtr(self))(
                from<Parameters>(arguments[kIndex])...);
          };
          try {
            if (count != sizeof...(Parameters))
              raise(PyExc_TypeError, "wrong number of arguments");
            if constexpr (std::is_void_v<Result>)
              return call(std::index_sequence_for<Parameters...>()), Object().release();
            else
              return toObject(call(std::index_sequence_for<Parameters...>())).release();
          } catch (const Raised&) {
            return nullptr;
          } catch (const std::exception&) {
            translateException();
            return nullptr;
          }
        });
  }

  void add(const char* name, void* function, Entry entry);

  Object module_;
};

// The parts of the module, each in its own file.
void defineDevices(Module& module);
void definePrograms(Module& module);
void defineLaunches(Module& module);
void defineDlpack(Module& module);
void defineExpressions(Module& module);
void definePipelines(Module& module);

} // namespace cw::python
