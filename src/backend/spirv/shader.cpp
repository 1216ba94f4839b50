// These bytes live only in the disk cache, which checks them and is private to one build.
#include "backend/spirv/shader.hpp"

#include "support/error.hpp"

#include <algorithm>

namespace cw::spirv {
namespace {

template <class T>
void put(Bytes& bytes, const std::vector<T>& items) {
  const std::uint64_t count = items.size();
  for (const ByteView part :
       {ByteView(std::as_bytes(std::span(&count, 1))), std::as_bytes(std::span(items))})
    bytes.insert(bytes.end(), part.begin(), part.end());
}

template <class T>
std::vector<T> takeItems(ByteView& bytes, std::uint64_t count) {
  if (count > bytes.size() / sizeof(T))
    throw Error(ErrorKind::InvalidBinary, "a cached shader is cut short");
  std::vector<T> items(count);
  std::ranges::copy(bytes.first(count * sizeof(T)),
                    std::as_writable_bytes(std::span(items)).begin());
  bytes = bytes.subspan(count * sizeof(T));
  return items;
}

template <class T>
std::vector<T> take(ByteView& bytes) {
  const std::uint64_t count = takeItems<std::uint64_t>(bytes, 1).front();
  return takeItems<T>(bytes, count);
}

} // namespace

Bytes serialise(const Shader& shader) {
  Bytes bytes = copyOf(std::as_bytes(std::span(&shader.traits, 1)));
  put(bytes, shader.code);
  put(bytes, shader.launchValues);
  put(bytes, shader.constants);
  put(bytes, shader.relocations);
  return bytes;
}

Shader deserialise(ByteView bytes) {
  return {takeItems<Traits>(bytes, 1).front(), take<std::uint32_t>(bytes), take<LaunchValue>(bytes),
          take<std::byte>(bytes), take<std::uint64_t>(bytes)};
}

} // namespace cw::spirv
