#include "api/opencl/sampler.hpp"

#include "api/opencl/entry.hpp"
#include "frontend/opencl/image_formats.hpp"

namespace cw::opencl {
namespace {

Sampler::Modes validated(cl_ulong normalised, cl_ulong addressing, cl_ulong filter) {
  require(normalised <= CL_TRUE && addressing >= CL_ADDRESS_NONE &&
              addressing <= CL_ADDRESS_MIRRORED_REPEAT &&
              (filter == CL_FILTER_NEAREST || filter == CL_FILTER_LINEAR),
          CL_INVALID_VALUE);
  return {static_cast<cl_bool>(normalised), static_cast<cl_uint>(addressing),
          static_cast<cl_uint>(filter)};
}

cl_sampler createSampler(Context& context, Sampler::Modes modes) {
  return make<Sampler>(context, validated(modes.normalised, modes.addressing, modes.filter))
      ->share();
}

cl_sampler createSamplerWithProperties(Context& context, const cl_sampler_properties* list) {
  Properties<cl_sampler_properties> properties(
      list, {CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE},
      CL_INVALID_VALUE);
  const Sampler::Modes modes =
      validated(properties.find(CL_SAMPLER_NORMALIZED_COORDS).value_or(CL_TRUE),
                properties.find(CL_SAMPLER_ADDRESSING_MODE).value_or(CL_ADDRESS_CLAMP),
                properties.find(CL_SAMPLER_FILTER_MODE).value_or(CL_FILTER_NEAREST));
  return make<Sampler>(context, modes, std::move(properties))->share();
}

Answer getSamplerInfo(Sampler& sampler, cl_sampler_info name) {
  // clang-format off
  switch (name) {
  case CL_SAMPLER_REFERENCE_COUNT:   return sampler.referenceCount();
  case CL_SAMPLER_CONTEXT:           return sampler.context().handle();
  case CL_SAMPLER_NORMALIZED_COORDS: return sampler.modes().normalised;
  case CL_SAMPLER_ADDRESSING_MODE:   return sampler.modes().addressing;
  case CL_SAMPLER_FILTER_MODE:       return sampler.modes().filter;
  case CL_SAMPLER_PROPERTIES:        return Answer::array(sampler.properties().list());
  }
  // clang-format on
  fail(CL_INVALID_VALUE);
}

} // namespace

runtime::Sampler Sampler::core() const {
  return frontend::opencl::samplerOf(modes_.normalised, modes_.addressing - CL_ADDRESS_NONE,
                                     modes_.filter == CL_FILTER_LINEAR);
}

void addSamplerCalls(cl_icd_dispatch& table) {
  table.clCreateSampler = entry<createSampler>;
  table.clCreateSamplerWithProperties = entry<createSamplerWithProperties>;
  table.clRetainSampler = entry<retain<Sampler>>;
  table.clReleaseSampler = entry<release<Sampler>>;
  table.clGetSamplerInfo = entry<getSamplerInfo>;
}

} // namespace cw::opencl
