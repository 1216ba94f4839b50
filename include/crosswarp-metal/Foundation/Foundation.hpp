// The part of metal-cpp's Foundation that compute programs use. As there, what `alloc`, `new` or
// `copy` gives must be released, and everything else belongs to the innermost AutoreleasePool.
#pragma once

// Programs that were written for a Mac get some of these by accident.
#include <algorithm>
#include <array>
#include <atomic>
#include <cassert>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming, *-explicit-*, performance-enum-size): metal-cpp's own.
using CFTimeInterval = double;

#define MTLSTR(text)                                                                               \
  ([] {                                                                                            \
    static NS::String* const kept = NS::String::alloc()->init(text, NS::UTF8StringEncoding);       \
    return kept;                                                                                   \
  }())

namespace NS {

using Integer = long;
using UInteger = unsigned long;
using TimeInterval = double;

struct Range {
  Range(UInteger first, UInteger count) : location(first), length(count) {}
  static Range Make(UInteger first, UInteger count) { return {first, count}; }

  UInteger location;
  UInteger length;
};

class String;

/// As in Objective-C, these may be called on null.
class Object {
public:
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  Object* retain();
  void release();
  Object* autorelease();
  UInteger retainCount() const;
  String* description() const;
  String* debugDescription() const { return description(); }
  bool isEqual(const Object* other) const;

protected:
  Object() = default;
  virtual ~Object();

private:
  std::atomic<UInteger> references_{1};
};

template <class Self, class Base = Object>
class Referencing : public Base {
public:
  Self* retain() { return static_cast<Self*>(Object::retain()); }
  Self* autorelease() { return static_cast<Self*>(Object::autorelease()); }
};

/// An object that the program makes with `alloc()->init()`.
template <class Self, class Base = Object>
class Allocated : public Referencing<Self, Base> {
public:
  static Self* alloc() { return new Self; }
  Self* init() { return static_cast<Self*>(this); }
};

template <class T>
class SharedPtr {
public:
  SharedPtr() = default;
  SharedPtr(std::nullptr_t) {}
  SharedPtr(const SharedPtr& other) : SharedPtr(other.get(), true) {}
  SharedPtr(SharedPtr&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  template <class U, class = std::enable_if_t<std::is_convertible_v<U*, T*>>>
  SharedPtr(const SharedPtr<U>& other) : SharedPtr(other.get(), true) {}
  SharedPtr(T* object, bool retains) : object_(object) {
    if (object && retains)
      object->retain();
  }
  ~SharedPtr() {
    if (object_)
      object_->release();
  }
  SharedPtr& operator=(SharedPtr other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }

  T* get() const { return object_; }
  T* operator->() const { return object_; }
  explicit operator bool() const { return object_ != nullptr; }
  void reset() { *this = nullptr; }
  void detach() { object_ = nullptr; }
  friend bool operator==(const SharedPtr& a, const SharedPtr& b) { return a.get() == b.get(); }
  friend bool operator!=(const SharedPtr& a, const SharedPtr& b) { return a.get() != b.get(); }

private:
  T* object_ = nullptr;
};

template <class T>
SharedPtr<T> TransferPtr(T* object) {
  return {object, false};
}

template <class T>
SharedPtr<T> RetainPtr(T* object) {
  return {object, true};
}

class AutoreleasePool : public Referencing<AutoreleasePool> {
public:
  static AutoreleasePool* alloc();
  AutoreleasePool* init();
  void drain() { release(); }
  void addObject(Object* object) { objects_.push_back(object); }

private:
  ~AutoreleasePool() override;

  std::vector<Object*> objects_;
};

enum StringEncoding : UInteger { ASCIIStringEncoding = 1, UTF8StringEncoding = 4 };

class String : public Allocated<String> {
public:
  using Allocated::init;
  static String* string() { return alloc()->autorelease(); }
  static String* string(const String* other) { return alloc()->init(other)->autorelease(); }
  static String* string(const char* text, StringEncoding encoding) {
    return alloc()->init(text, encoding)->autorelease();
  }
  String* init(const String* other) { return init(other->utf8String(), UTF8StringEncoding); }
  String* init(const char* text, StringEncoding encoding) {
    return init(const_cast<char*>(text), std::strlen(text), encoding, false);
  }
  String* init(void* bytes, UInteger length, StringEncoding encoding, bool freesBytes);
  String* copy() const { return alloc()->init(this); }

  const char* utf8String() const;
  const char* cString(StringEncoding /*encoding*/) const { return utf8String(); }
  const char* fileSystemRepresentation() const { return utf8String(); }
  UInteger length() const; ///< In UTF-16 units.
  UInteger lengthOfBytes(StringEncoding /*encoding*/) const { return text_.size(); }
  bool isEqualToString(const String* other) const { return other && text_ == other->text_; }
  String* stringByAppendingString(const String* other) const {
    return string((text_ + other->text_).c_str(), UTF8StringEncoding);
  }

private:
  std::string text_;
};

class Number : public Allocated<Number> {
public:
  using Allocated::init;
  template <class T>
  static Number* number(T value) {
    return alloc()->init(value)->autorelease();
  }
  template <class T>
  Number* init(T value) {
    text_ = textOf(static_cast<long double>(value), std::is_floating_point_v<T>);
    return this;
  }
  int intValue() const { return static_cast<int>(integerValue()); }
  Integer integerValue() const { return static_cast<Integer>(std::stold(text_)); }
  UInteger unsignedIntegerValue() const { return static_cast<UInteger>(std::stold(text_)); }
  float floatValue() const { return std::stof(text_); }
  double doubleValue() const { return std::stod(text_); }
  bool boolValue() const { return doubleValue() != 0; }
  String* stringValue() const { return String::string(text_.c_str(), UTF8StringEncoding); }

private:
  static std::string textOf(long double value, bool isReal);

  std::string text_ = "0";
};

class Array : public Allocated<Array> {
public:
  using Allocated::init;
  static Array* array() { return alloc()->autorelease(); }
  static Array* array(const Object* object) { return array(&object, 1); }
  static Array* array(const Object* const* objects, UInteger count) {
    return alloc()->init(objects, count)->autorelease();
  }
  Array* init(const Object* const* objects, UInteger count);

  UInteger count() const;
  template <class T = Object>
  T* object(UInteger index) const {
    return index < count() ? static_cast<T*>(objects_[index].get()) : nullptr;
  }

private:
  std::vector<SharedPtr<Object>> objects_;
};

class Dictionary : public Allocated<Dictionary> {
public:
  using Allocated::init;
  static Dictionary* dictionary() { return alloc()->autorelease(); }
  static Dictionary* dictionary(const Object* object, const Object* key) {
    return dictionary(&object, &key, 1);
  }
  static Dictionary* dictionary(const Object* const* objects, const Object* const* keys,
                                UInteger count) {
    return alloc()->init(objects, keys, count)->autorelease();
  }
  Dictionary* init(const Object* const* objects, const Object* const* keys, UInteger count);

  UInteger count() const { return keys_->count(); }
  Array* allKeys() const { return keys_.get(); }
  template <class T = Object>
  T* object(const Object* key) const {
    for (UInteger index = 0; index < count(); ++index)
      if (keys_->object(index)->isEqual(key))
        return objects_->object<T>(index);
    return nullptr;
  }

private:
  SharedPtr<Array> keys_ = TransferPtr(Array::alloc());
  SharedPtr<Array> objects_;
};

class URL : public Allocated<URL> {
public:
  using Allocated::init;
  static URL* fileURLWithPath(const String* path) {
    return alloc()->initFileURLWithPath(path)->autorelease();
  }
  URL* initFileURLWithPath(const String* path);
  URL* init(const String* url);
  const char* fileSystemRepresentation() const { return path_.c_str(); }

private:
  std::string path_;
};

using ErrorDomain = String*;

class Error : public Referencing<Error> {
public:
  Error(const char* domain, Integer code, const std::string& message);

  Integer code() const;
  ErrorDomain domain() const;
  String* localizedDescription() const;
  String* localizedFailureReason() const { return localizedDescription(); }

private:
  SharedPtr<String> domain_;
  Integer code_;
  SharedPtr<String> message_;
};

} // namespace NS
// NOLINTEND(readability-identifier-naming, *-explicit-*, performance-enum-size)
