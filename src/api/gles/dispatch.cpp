// Dispatches and barriers. The queue orders every pair of commands that use the same memory, so a
// barrier has nothing left to do. watch/ reports those that a driver would have needed.
#include "api/gles/entry.hpp"
#include "api/gles/program.hpp"
#include "check/report.hpp"

#include <cstring>

namespace cw::gles {
namespace {

using Role = spirv::Parameter::Kind;
using Groups = std::array<GLuint, 3>;

class Dispatch {
public:
  Dispatch(Context& c, Executable& executable) : c_(c), kernel_(executable.kernel) {
    for (std::size_t index = 0; index < executable.settings.size(); ++index)
      bind(index, executable.shader.parameters[index], executable.settings[index]);
  }

  void run(const Groups& groups) {
    runtime::LaunchShape shape{.dimensions = 3, .group = kernel_.info().requiredGroupSize};
    for (unsigned axis = 0; axis < 3; ++axis)
      shape.size[axis] = std::uint64_t{groups[axis]} * shape.group.value_or(ir::GroupSize{})[axis];
    c_.queue.launch(kernel_, shape);
    for (const auto& [padded, bound] : copiesBack_)
      c_.queue.copy(padded, bound, {bound.size()});
  }

private:
  void bind(std::size_t index, const spirv::Parameter& parameter, Setting& setting) {
    if (parameter.kind == Role::Uniform)
      bindUniform(index, setting);
    else if (parameter.kind == Role::Image)
      bindImage(index, parameter, setting.binding);
    else if (parameter.kind != Role::Sampler)
      kernel_.setBuffer(index, parameter.isUsed ? blockOf(index, parameter, setting.binding)
                                                : runtime::Buffer());
  }

  void bindUniform(std::size_t index, Setting& setting) {
    const ir::ArgumentInfo& argument = kernel_.info().arguments[index];
    if (argument.kind == ir::ArgumentKind::Value) {
      kernel_.setValue(index, ByteView(setting.bytes).first(argument.size));
      return;
    }
    if (!setting.uploaded)
      setting.uploaded = c_.allocate(setting.bytes.size(), setting.bytes.data());
    kernel_.setBuffer(index, setting.uploaded);
  }

  void bindImage(std::size_t index, const spirv::Parameter& parameter, GLuint unit) {
    if (!parameter.isUsed) {
      kernel_.setImage(index, blankImage(c_));
    } else if (parameter.type->kind == spirv::Type::Kind::Image) {
      kernel_.setImage(index, parameter.type->isStorage
                                  ? storageImage(c_, unit)
                                  : sampledImage(c_, targetOf(*parameter.type).target, unit).first);
    } else {
      const auto [image, sampler] = sampledImage(c_, targetOf(*parameter.type).target, unit);
      kernel_.setImage(index, image);
      kernel_.setSampler(index + 1, sampler);
    }
  }

  runtime::Buffer blockOf(std::size_t index, const spirv::Parameter& parameter, GLuint binding) {
    const GLenum target = parameter.kind == Role::StorageBlock   ? GL_SHADER_STORAGE_BUFFER
                          : parameter.kind == Role::UniformBlock ? GL_UNIFORM_BUFFER
                                                                 : GL_ATOMIC_COUNTER_BUFFER;
    const BufferRange& range = c_.ranges[{target, binding}];
    runtime::Buffer bound = range.data();
    if (bound) // It must not be mapped.
      bound = range.buffer->range(range.offset, static_cast<GLsizeiptr>(bound.size()));
    if (bound.size() >= parameter.type->size || check::enabled())
      return bound;
    // Only a block's arrays are guarded, so a buffer that is too short for the rest is padded.
    const runtime::Buffer padded = c_.allocate(parameter.type->size);
    c_.fill(padded, Bytes(1));
    if (bound)
      c_.queue.copy(bound, padded, {bound.size()});
    if (bound && kernel_.info().arguments[index].written)
      copiesBack_.emplace_back(padded, bound);
    return padded;
  }

  Context& c_;
  runtime::Kernel kernel_;
  std::vector<std::pair<runtime::Buffer, runtime::Buffer>> copiesBack_;
};

Executable& current(Context& c) {
  const Program* program = c.program || !c.pipeline ? c.program.get() : c.pipeline->compute.get();
  require(program && program->executable, GL_INVALID_OPERATION,
          "no program with a compute shader is in use");
  return *program->executable;
}

bool fits(const Groups& groups) {
  return std::ranges::equal(groups, frontend::glsl::kMaxGroupCount,
                            [](GLuint count, GLuint most) { return count <= most; });
}

void dispatch(Context& c, GLuint x, GLuint y, GLuint z) {
  Executable& executable = current(c);
  require(fits({x, y, z}), GL_INVALID_VALUE, "there are too many work groups");
  Dispatch(c, executable).run({x, y, z});
}

void dispatchIndirect(Context& c, GLintptr offset) {
  require(offset >= 0 && offset % 4 == 0, GL_INVALID_VALUE,
          "the offset is negative or not a multiple of 4");
  Executable& executable = current(c);
  Groups groups{};
  const Bytes counts = c.download(boundBuffer(c, GL_DISPATCH_INDIRECT_BUFFER)
                                      .range(offset, sizeof groups, GL_INVALID_OPERATION));
  std::memcpy(groups.data(), counts.data(), sizeof groups);
  if (!fits(groups))
    lack("the buffer asks for more work groups than GL_MAX_COMPUTE_WORK_GROUP_COUNT");
  Dispatch(c, executable).run(groups);
}

template <GLbitfield kAllowed>
void barrier(Context& /*c*/, GLbitfield bits) {
  require(bits == GL_ALL_BARRIER_BITS || (bits & ~kAllowed) == 0, GL_INVALID_VALUE,
          "a bit is not allowed here");
}

const Entries kEntries{
    CW_GL(glDispatchCompute, dispatch),
    CW_GL(glDispatchComputeIndirect, dispatchIndirect),
    CW_GL(glMemoryBarrier, barrier<0xFFEF>),
    CW_GL(glMemoryBarrierByRegion, barrier<kByRegionBits>),
    CW_GL(glTextureBarrier, +[](Context&) {}),
};

} // namespace
} // namespace cw::gles
