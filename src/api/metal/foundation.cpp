#include <Foundation/Foundation.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

namespace NS {
namespace {

/// Innermost last. With none, an autoreleased object is never freed, as on a Mac.
std::vector<AutoreleasePool*>& pools() {
  thread_local std::vector<AutoreleasePool*> stack;
  return stack;
}

SharedPtr<String> stringOf(const char* text) {
  return TransferPtr(String::alloc()->init(text, UTF8StringEncoding));
}

} // namespace

Object::~Object() = default;

Object* Object::retain() {
  if (this)
    ++references_;
  return this;
}

void Object::release() {
  if (this && --references_ == 0)
    delete this;
}

Object* Object::autorelease() {
  if (this && !pools().empty())
    pools().back()->addObject(this);
  return this;
}

UInteger Object::retainCount() const {
  return this ? references_.load() : 0;
}

String* Object::description() const {
  if (const auto* text = dynamic_cast<const String*>(this))
    return const_cast<String*>(text);
  if (const auto* error = dynamic_cast<const Error*>(this))
    return error->localizedDescription();
  if (const auto* number = dynamic_cast<const Number*>(this))
    return number->stringValue();
  return String::string(fmt::format("<object {}>", fmt::ptr(this)).c_str(), UTF8StringEncoding);
}

bool Object::isEqual(const Object* other) const {
  return this == other || (this && description()->isEqualToString(other->description()));
}

AutoreleasePool* AutoreleasePool::alloc() {
  return new AutoreleasePool;
}

AutoreleasePool* AutoreleasePool::init() {
  pools().push_back(this);
  return this;
}

AutoreleasePool::~AutoreleasePool() {
  while (!objects_.empty())
    for (Object* object : std::exchange(objects_, {}))
      object->release();
  std::erase(pools(), this);
}

String* String::init(void* bytes, UInteger length, StringEncoding /*encoding*/, bool freesBytes) {
  text_.assign(static_cast<const char*>(bytes), length);
  if (freesBytes)
    std::free(bytes); // NOLINT(*-no-malloc): the caller's.
  return this;
}

const char* String::utf8String() const {
  return this ? text_.c_str() : "";
}

UInteger String::length() const {
  UInteger units = 0;
  for (const unsigned char byte : std::string_view(utf8String()))
    units += UInteger{(byte & 0xc0) != 0x80} + UInteger{byte >= 0xf0};
  return units;
}

std::string Number::textOf(long double value, bool isReal) {
  return isReal ? fmt::format("{}", static_cast<double>(value)) : fmt::format("{:.0f}", value);
}

Array* Array::init(const Object* const* objects, UInteger count) {
  for (UInteger index = 0; index < count; ++index)
    objects_.push_back(RetainPtr(const_cast<Object*>(objects[index])));
  return this;
}

UInteger Array::count() const {
  return this ? objects_.size() : 0;
}

Dictionary* Dictionary::init(const Object* const* objects, const Object* const* keys,
                             UInteger count) {
  keys_->init(keys, count);
  objects_ = TransferPtr(Array::alloc()->init(objects, count));
  return this;
}

URL* URL::initFileURLWithPath(const String* path) {
  path_ = path->utf8String();
  return this;
}

URL* URL::init(const String* url) {
  std::string_view rest = url->utf8String();
  rest.remove_prefix(rest.starts_with("file://") ? 7 : 0);
  for (std::size_t at = 0; at < rest.size(); ++at) {
    path_ += rest[at];
    if (rest[at] == '%' && at + 2 < rest.size()) {
      path_.back() =
          static_cast<char>(std::strtol(std::string(rest, at + 1, 2).c_str(), nullptr, 16));
      at += 2;
    }
  }
  return this;
}

Error::Error(const char* domain, Integer code, const std::string& message)
    : domain_(stringOf(domain)), code_(code), message_(stringOf(message.c_str())) {}

Integer Error::code() const {
  return this ? code_ : 0;
}

ErrorDomain Error::domain() const {
  return this ? domain_.get() : nullptr;
}

String* Error::localizedDescription() const {
  return this ? message_.get() : nullptr;
}

} // namespace NS
