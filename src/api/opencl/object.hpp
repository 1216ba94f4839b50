// Handles and lifetimes. A handle points to a slot in a table that is never freed, and the slot to
// the object. So a wild, released or mistyped handle is refused without touching freed memory.
#pragma once

#include "api/opencl/failure.hpp"

#include <atomic>
#include <cstdint>
#include <utility>

namespace cw::opencl {

/// What the first word of every handle points to, as the ICD loader demands.
const cl_icd_dispatch& dispatchTable();

struct Slot;

/// An object lives while the application or another object refers to it. The two are counted apart,
/// so that one release too many cannot take an object from under those that use it.
class Object {
public:
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  void retain();
  void release();
  [[nodiscard]] cl_uint referenceCount() const { return references_; }

  /// Tells apart the objects that have had one handle, one after another.
  [[nodiscard]] std::uint64_t generation() const;

protected:
  /// `invalidCode` is the error for a wrong handle of the object's type, and so names that type.
  explicit Object(cl_int invalidCode);
  virtual ~Object();

  /// The live object of that type behind `handle`, or null. Takes no lock.
  static Object* find(const void* handle, cl_int invalidCode);

  [[nodiscard]] Slot* slot() const { return slot_; }

private:
  template <typename>
  friend class Ref;

  void hold() { holders_.fetch_add(1, std::memory_order_relaxed); }
  void drop();

  Slot* slot_;
  cl_int invalidCode_;
  std::atomic<cl_uint> references_ = 0; ///< The application's.
  std::atomic<cl_uint> holders_ = 0;    ///< Those and every Ref.
};

/// The base of `Self`, which the application knows as `HandleType`.
template <typename Self, typename HandleType, cl_int kInvalidCode>
class ObjectOf : public Object {
public:
  using Handle = HandleType;

  static Self& from(Handle handle, cl_int code = kInvalidCode) {
    Object* object = find(handle, kInvalidCode);
    require(object != nullptr, code);
    return static_cast<Self&>(*object);
  }

  [[nodiscard]] Handle handle() const { return reinterpret_cast<Handle>(slot()); }

  /// The handle, with a reference that the application now owns.
  [[nodiscard]] Handle share() {
    retain();
    return handle();
  }

private:
  friend Self;
  ObjectOf() : Object(kInvalidCode) {}
};

/// Keeps an object alive.
template <typename T>
class Ref {
public:
  Ref() = default;
  Ref(T& object) : object_(&object) { object_->hold(); }
  Ref(const Ref& other) : object_(other.object_) {
    if (object_)
      object_->hold();
  }
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_)
      object_->drop();
  }

  explicit operator bool() const { return object_ != nullptr; }
  T& operator*() const { return static_cast<T&>(*object_); }
  T* operator->() const { return static_cast<T*>(object_); }

  /// Null if this refers to nothing.
  [[nodiscard]] auto handle() const { return object_ ? (**this).handle() : nullptr; }

private:
  Object* object_ = nullptr;
};

/// Remembers an object without keeping it alive.
template <typename T>
class Weak {
public:
  Weak() = default;
  Weak(const T& object) : handle_(object.handle()), generation_(object.generation()) {}

  explicit operator bool() const { return handle_ != nullptr; }

  /// Throws `goneCode` if the object has been destroyed.
  [[nodiscard]] T& get(cl_int goneCode) const {
    T& object = T::from(handle_, goneCode);
    require(object.generation() == generation_, goneCode);
    return object;
  }

private:
  T::Handle handle_ = nullptr;
  std::uint64_t generation_ = 0;
};

template <typename T, typename... Arguments>
Ref<T> make(Arguments&&... arguments) {
  return *new T(std::forward<Arguments>(arguments)...);
}

template <typename T>
void retain(T& object) {
  object.retain();
}

template <typename T>
void release(T& object) {
  object.release();
}

} // namespace cw::opencl
