// Values to bytes and back. An integer is 8 little-endian bytes, a string or a container is its
// length and then its elements, an optional is a flag and then its value, and a record is its
// fields.
#pragma once

#include "support/bytes.hpp"
#include "support/error.hpp"

#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <utility>

namespace cw {

/// All of a record's fields, as they are declared. This suits bytes that only the same build reads.
/// A stored format lists the fields instead.
struct DeclaredFields {
  template <class Archive, class Record>
  static void visit(Archive& archive, Record& record) {
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc++26-extensions"
    auto& [... fields] = record;
#pragma clang diagnostic pop
    archive(fields...);
  }
};

/// True of a type of pointer whose owner has replaced each value with a number.
template <class Pointer>
inline constexpr bool kHoldsNumber = false;

template <class T>
concept ArchivedAsInteger = std::is_integral_v<T> || std::is_enum_v<T>;
template <class T>
concept ArchivedAsBytes = std::is_same_v<T, std::string> || std::is_same_v<T, Bytes>;
template <class T>
concept ArchivedAsOptional = requires(T value) { value.reset(); };
template <class T>
concept ArchivedAsList = requires(T value) { value.clear(); };

template <class Layout = DeclaredFields>
class ArchiveWriter {
public:
  template <class... T>
  void operator()(const T&... values) {
    (write(values), ...);
  }

  Bytes bytes;

private:
  // Inlining these makes the code of each record several times larger.
  [[gnu::noinline]] void append(ByteView more) {
    bytes.insert(bytes.end(), more.begin(), more.end());
  }

  [[gnu::noinline]] void number(std::uint64_t value) {
    append(std::as_bytes(std::span(&value, 1)));
  }

  template <class T>
  void write(const T& value) {
    if constexpr (ArchivedAsInteger<T>) {
      number(static_cast<std::uint64_t>(value));
    } else if constexpr (kHoldsNumber<T>) {
      number(reinterpret_cast<std::uintptr_t>(value));
    } else if constexpr (ArchivedAsBytes<T>) {
      number(value.size());
      append(std::as_bytes(std::span(value)));
    } else if constexpr (ArchivedAsOptional<T>) {
      number(static_cast<bool>(value));
      if (value)
        write(*value);
    } else if constexpr (ArchivedAsList<T>) {
      number(value.size());
      for (const auto& element : value)
        write(element);
    } else {
      Layout::visit(*this, value);
    }
  }
};

/// Throws ErrorKind::InvalidBinary.
template <class Layout = DeclaredFields>
class ArchiveReader {
public:
  /// Lists within lists, such as the fields of nested structs.
  static constexpr unsigned kMaxDepth = 256;

  explicit ArchiveReader(ByteView bytes) : rest_(bytes) {}

  template <class... T>
  void operator()(T&... values) {
    (read(values), ...);
  }

private:
  [[gnu::noinline]] ByteView take(std::uint64_t count) {
    if (count > rest_.size())
      throw Error(ErrorKind::InvalidBinary, "the compiled code is truncated or damaged");
    return std::exchange(rest_, rest_.subspan(count)).first(count);
  }

  [[gnu::noinline]] std::uint64_t number() {
    std::uint64_t value = 0;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  template <class T>
  [[gnu::noinline]] void readBytes(T& value) {
    const ByteView bytes = take(number());
    const auto* first = reinterpret_cast<const T::value_type*>(bytes.data());
    value.assign(first, first + bytes.size());
  }

  template <class T>
  T next() {
    T value{};
    read(value);
    return value;
  }

  template <class List>
  void readList(List& list) {
    if (++depth_ > kMaxDepth)
      throw Error(ErrorKind::InvalidBinary, "an argument's structs are nested too deeply");
    list.clear();
    for (std::uint64_t left = number(); left > 0; --left) {
      if constexpr (requires { typename List::mapped_type; })
        read(list[next<typename List::key_type>()]);
      else if constexpr (requires { typename List::key_type; })
        list.insert(next<typename List::key_type>());
      else
        read(list.emplace_back());
    }
    --depth_;
  }

  template <class T>
  void read(T& value) {
    if constexpr (ArchivedAsInteger<T>) {
      value = static_cast<T>(number());
    } else if constexpr (kHoldsNumber<T>) {
      value = reinterpret_cast<T>(number());
    } else if constexpr (ArchivedAsBytes<T>) {
      readBytes(value);
    } else if constexpr (ArchivedAsOptional<T>) {
      using Held = std::remove_cvref_t<decltype(*value)>;
      if (number() == 0)
        value.reset();
      else if constexpr (requires { value.use_count(); })
        value = std::make_shared<Held>(next<Held>());
      else
        value = next<Held>();
    } else if constexpr (ArchivedAsList<T>) {
      readList(value);
    } else {
      Layout::visit(*this, value);
    }
  }

  ByteView rest_;
  unsigned depth_ = 0;
};

template <class... T>
Bytes pack(const T&... values) {
  ArchiveWriter writer;
  writer(values...);
  return std::move(writer.bytes);
}

/// What pack() was given: one value, or a tuple of several.
template <class T>
T unpack(ByteView bytes) {
  T value{};
  ArchiveReader{bytes}(value);
  return value;
}

} // namespace cw
