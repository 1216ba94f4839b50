// OpenCL's image formats and samplers as the kernel IR has them. The host API and OpenCL C give
// formats the same numbers.
#pragma once

#include "ir/image_format.hpp"

#include <array>

namespace cw::frontend::opencl {

struct ChannelOrder {
  unsigned code;
  ir::Channels channels;
  bool isSrgb = false;
};

inline constexpr std::array kChannelOrders{
    ChannelOrder{0x10B0, ir::Channels::R},          ChannelOrder{0x10B1, ir::Channels::A},
    ChannelOrder{0x10B2, ir::Channels::RG},         ChannelOrder{0x10B3, ir::Channels::RA},
    ChannelOrder{0x10B4, ir::Channels::BGR}, // CL_RGB: packed, with red in the highest bits.
    ChannelOrder{0x10B5, ir::Channels::RGBA},       ChannelOrder{0x10B6, ir::Channels::BGRA},
    ChannelOrder{0x10B7, ir::Channels::ARGB},       ChannelOrder{0x10B8, ir::Channels::I},
    ChannelOrder{0x10B9, ir::Channels::L},          ChannelOrder{0x10BD, ir::Channels::Depth},
    ChannelOrder{0x10C1, ir::Channels::RGBA, true}, ChannelOrder{0x10C2, ir::Channels::BGRA, true},
    ChannelOrder{0x10C3, ir::Channels::ABGR},
};

struct ChannelType {
  unsigned code;
  ir::Fields fields;
  ir::Encoding encoding;
};

inline constexpr std::array kChannelTypes{
    ChannelType{0x10D0, ir::Fields::Bits8, ir::Encoding::Snorm},
    ChannelType{0x10D1, ir::Fields::Bits16, ir::Encoding::Snorm},
    ChannelType{0x10D2, ir::Fields::Bits8, ir::Encoding::Unorm},
    ChannelType{0x10D3, ir::Fields::Bits16, ir::Encoding::Unorm},
    ChannelType{0x10D4, ir::Fields::Bits565, ir::Encoding::Unorm},
    ChannelType{0x10D5, ir::Fields::Bits5551, ir::Encoding::Unorm},
    ChannelType{0x10D6, ir::Fields::Bits1010102, ir::Encoding::Unorm},
    ChannelType{0x10D7, ir::Fields::Bits8, ir::Encoding::Sint},
    ChannelType{0x10D8, ir::Fields::Bits16, ir::Encoding::Sint},
    ChannelType{0x10D9, ir::Fields::Bits32, ir::Encoding::Sint},
    ChannelType{0x10DA, ir::Fields::Bits8, ir::Encoding::Uint},
    ChannelType{0x10DB, ir::Fields::Bits16, ir::Encoding::Uint},
    ChannelType{0x10DC, ir::Fields::Bits32, ir::Encoding::Uint},
    ChannelType{0x10DD, ir::Fields::Bits16, ir::Encoding::Float},
    ChannelType{0x10DE, ir::Fields::Bits32, ir::Encoding::Float},
};

/// `addressing` counts none, clamp to edge, clamp, repeat and mirrored repeat from 0.
constexpr ir::Sampler samplerOf(bool normalised, unsigned addressing, bool isLinear) {
  using enum ir::Addressing;
  const ir::Addressing mode = addressing < 2    ? Edge
                              : addressing == 2 ? Border
                              : addressing == 3 ? Repeat
                                                : Mirror;
  return {.normalised = normalised,
          .magnify = isLinear ? ir::Filter::Linear : ir::Filter::Nearest,
          .addressing = {mode, mode, mode}};
}

} // namespace cw::frontend::opencl
