// An image is a Buffer and a layout. Its texels are copied, mapped and migrated as that Buffer.
#pragma once

#include "ir/image_format.hpp"
#include "runtime/buffer.hpp"
#include "runtime/region.hpp"

#include <array>
#include <vector>

namespace cw::runtime {

using ir::ImageFormat;
using ir::Sampler;

/// x, y and z, in texels. The layers of a 1D or 2D array, and the faces of a cube, lie along z.
using Texels = std::array<std::uint64_t, 3>;

/// Red, green, blue and alpha: integers for an integer format, and else the bits of floats.
using Colour = std::array<std::uint32_t, 4>;

inline constexpr std::uint64_t kMaxImageExtent = std::uint64_t{1} << 30;

struct ImageLevel {
  Buffer texels; ///< From the first texel.
  Texels size{1, 1, 1};
  Pitch pitch;
};

/// What a kernel finds in an image besides its texels: CUDA and OpenGL bind both as one.
struct ImageSampling {
  Sampler sampler;
  Colour border{};
};

/// Immutable, and copies share everything. A view of an image is another Image of the same buffer.
class Image {
public:
  Image() = default;

  /// Throws ErrorKind::InvalidArgument if the format does not exist, or a level is empty, leaves
  /// its buffer or is not aligned for its texels.
  Image(ImageFormat format, std::vector<ImageLevel> levels, const ImageSampling& sampling = {});

  /// One tightly packed level in a new buffer.
  Image(ImageFormat format, const Texels& size, const BufferOptions& options = {});

  explicit operator bool() const { return state_ != nullptr; }
  [[nodiscard]] ImageFormat format() const;
  /// Each has its pitch resolved, and its buffer cut after the last texel.
  [[nodiscard]] const std::vector<ImageLevel>& levels() const;

  /// What a kernel on `device` is given, in an argument or in memory, for as long as the image
  /// lives. This moves no contents.
  [[nodiscard]] ir::Handle handle(Device& device) const;
  /// The memory that the handle points to.
  [[nodiscard]] Buffer descriptors(Device& device) const;

private:
  struct State;
  std::shared_ptr<State> state_;
};

/// The bytes of one texel, as a kernel would write them.
Bytes encodeTexel(const Colour& colour, ImageFormat format);
/// The colour that a kernel would read from `format.texelBytes()` bytes.
Colour decodeTexel(const std::byte* texel, ImageFormat format);

} // namespace cw::runtime
