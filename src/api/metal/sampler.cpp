#include "api/metal/device.hpp"

#include <algorithm>

namespace MTL {

SamplerState* Device::newSamplerState(const SamplerDescriptor* descriptor) {
  using enum cw::ir::Addressing;
  constexpr std::array kAddressing{Edge, MirrorOnce, Repeat, Mirror, Border, Border};
  const auto sixtyFourths = [](float level) {
    return static_cast<unsigned short>(std::clamp(64 * level, 0.F, 4095.F));
  };
  cw::ir::Sampler sampler{.normalised = descriptor->normalizedCoordinates(),
                          .magnify = static_cast<cw::ir::Filter>(descriptor->magFilter()),
                          .minify = static_cast<cw::ir::Filter>(descriptor->minFilter()),
                          .levelFilter = static_cast<cw::ir::LevelFilter>(descriptor->mipFilter()),
                          .minLevel = sixtyFourths(descriptor->lodMinClamp()),
                          .maxLevel = sixtyFourths(descriptor->lodMaxClamp())};
  if (descriptor->compareFunction() != CompareFunctionNever) // Which is the default.
    sampler.comparison = static_cast<cw::ir::Comparison>(8 + descriptor->compareFunction());
  cw::ir::Addressing* axis = sampler.addressing;
  for (const SamplerAddressMode mode :
       {descriptor->sAddressMode(), descriptor->tAddressMode(), descriptor->rAddressMode()}) {
    *axis++ = kAddressing[mode % kAddressing.size()];
    if (mode == SamplerAddressModeClampToBorderColor)
      sampler.border = static_cast<cw::ir::Border>(1 + descriptor->borderColor());
  }
  return new SamplerState(this, {sampler.handle()});
}

} // namespace MTL
