#pragma once

#include "api/opencl/context.hpp"
#include "runtime/image.hpp"

namespace cw::opencl {

class Sampler final : public ObjectOf<Sampler, cl_sampler, CL_INVALID_SAMPLER> {
public:
  struct Modes {
    static constexpr std::size_t kArity = 3;

    cl_bool normalised;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
  };

  Sampler(Context& context, const Modes& modes, Properties<cl_sampler_properties> properties = {})
      : context_(context), modes_(modes), properties_(std::move(properties)) {}

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] const Modes& modes() const { return modes_; }
  [[nodiscard]] const Properties<cl_sampler_properties>& properties() const { return properties_; }
  [[nodiscard]] runtime::Sampler core() const;

private:
  Ref<Context> context_;
  Modes modes_;
  Properties<cl_sampler_properties> properties_;
};

} // namespace cw::opencl
