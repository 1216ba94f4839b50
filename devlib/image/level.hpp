// One level of an image: where its texels are, and how one is loaded and stored.
#pragma once

#include "ir/texel.hpp"

#define CW_INLINE [[gnu::always_inline]] inline

namespace cw::image {
using namespace ir;
using namespace ir::texel;

template <class T>
using Global = T [[clang::address_space(1)]]*;
using Pair [[clang::ext_vector_type(2)]] = unsigned;

class Level {
public:
  CW_INLINE explicit Level(Handle handle) : handle_(handle) {}

  /// The only memory in space 4 but for tables, which lets its loads be marked as invariant.
  CW_INLINE const ImageDescriptor CW_DEVICE_CONSTANT* operator->() const {
    return (const ImageDescriptor CW_DEVICE_CONSTANT*)(static_cast<long>(handle_ << 16) >> 16);
  }

  [[nodiscard]] CW_INLINE ImageFormat format() const { return ImageFormat::of(handle_); }

  [[nodiscard]] CW_INLINE Integers size() const {
    return {(*this)->width, (*this)->height, (*this)->depth, 1};
  }

  [[nodiscard]] CW_INLINE bool containsRow(unsigned y, unsigned z) const {
    return (y < static_cast<unsigned>(size().y)) & (z < static_cast<unsigned>(size().z));
  }

  /// Of element `x`, in a row of elements of that many `bytes`.
  [[nodiscard]] CW_INLINE Global<char> address(unsigned x, unsigned y, unsigned z,
                                               unsigned bytes) const {
    const Handle row = (*this)->rowPitch;
    const Handle slice = (*this)->slicePitch;
    const int small = x * bytes + y * static_cast<unsigned>(row) + z * static_cast<unsigned>(slice);
    return (Global<char>)(*this)->texels +
           (handle_ & kLargeImageBit ? static_cast<long>(Handle{x} * bytes + y * row + z * slice)
                                     : small);
  }

  [[nodiscard]] CW_INLINE Words load(Integers at) const {
    const unsigned bytes = format().texelBytes();
    const Global<char> texel = address(at.x, at.y, at.z, bytes);
    Words bits = 0;
    if (bytes == 4)
      bits.x = *(Global<unsigned>)texel;
    else if (bytes == 16)
      bits = *(Global<Words>)texel;
    else if (bytes == 1)
      bits.x = *(Global<unsigned char>)texel;
    else if (bytes == 2)
      bits.x = *(Global<unsigned short>)texel;
    else if (bytes == 8)
      bits.xy = *(Global<Pair>)texel;
    else
      for (unsigned i = 0; i < 3; ++i)
        bits[i] = ((Global<unsigned>)texel)[i];
    return bits;
  }

  CW_INLINE void store(Integers at, Words bits) const {
    const unsigned bytes = format().texelBytes();
    const Global<char> texel = address(at.x, at.y, at.z, bytes);
    if (bytes == 4)
      *(Global<unsigned>)texel = bits.x;
    else if (bytes == 16)
      *(Global<Words>)texel = bits;
    else if (bytes == 1)
      *(Global<unsigned char>)texel = bits.x;
    else if (bytes == 2)
      *(Global<unsigned short>)texel = bits.x;
    else if (bytes == 8)
      *(Global<Pair>)texel = bits.xy;
    else
      for (unsigned i = 0; i < 3; ++i)
        ((Global<unsigned>)texel)[i] = bits[i];
  }

private:
  Handle handle_;
};

} // namespace cw::image
