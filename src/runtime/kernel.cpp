#include "runtime/kernel.hpp"

#include "support/error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace cw::runtime {
namespace {

/// Far beyond any device's work-group memory, and small enough that sums cannot overflow.
constexpr std::uint64_t kLocalBytesCeiling = std::uint64_t{1} << 48;

const char* describe(ir::ArgumentKind kind) {
  switch (kind) {
  case ir::ArgumentKind::Value:
    return "a value";
  case ir::ArgumentKind::Buffer:
    return "a buffer";
  case ir::ArgumentKind::Local:
    return "work-group memory";
  case ir::ArgumentKind::Image:
    return "an image";
  case ir::ArgumentKind::Sampler:
    break;
  }
  return "a sampler";
}

} // namespace

const ir::KernelInfo& chooseKernel(const ir::Program& code, std::string_view name) {
  if (name.empty() && code.kernels.size() == 1)
    return code.kernels.front();
  if (const ir::KernelInfo* kernel = code.findKernel(name))
    return *kernel;
  if (code.kernels.empty())
    throw Error(ErrorKind::InvalidArgument, "the program has no kernels");
  std::string message = name.empty() ? "the program has several kernels, so name one of:"
                                     : fmt::format("the program has no kernel '{}'; it has:", name);
  for (const ir::KernelInfo& kernel : code.kernels)
    message += "\n  " + kernel.signature;
  throw Error(ErrorKind::InvalidArgument, message);
}

Kernel::Kernel(Program program, std::string_view name)
    : program_(std::move(program)), info_(&chooseKernel(*program_.code(), name)),
      values_(info_->argumentBlockSize) {
  const auto hidden = std::ranges::count_if(info_->arguments,
                                            [](const ir::ArgumentInfo& argument) {
                                              return argument.sizeArgument.has_value();
                                            }) +
                      (info_->takesVariables ? 1 : 0);
  if (hidden != 0) {
    ir::KernelInfo declared = *info_;
    declared.arguments.resize(declared.arguments.size() - hidden);
    declared.takesVariables = false;
    declared_ = std::make_shared<const ir::KernelInfo>(std::move(declared));
  }
  bindings_.resize(info().arguments.size());
  for (std::size_t index = 0; index < bindings_.size(); ++index) {
    const ir::ArgumentInfo& argument = info_->arguments[index];
    if (argument.initial.empty() || argument.kind == ir::ArgumentKind::Buffer)
      continue;
    std::ranges::copy(argument.initial, values_.begin() + argument.offset);
    bindings_[index].isSet = true;
  }
}

void Kernel::setValue(std::size_t index, ByteView value) {
  expect(index, ir::ArgumentKind::Value);
  const ir::ArgumentInfo& argument = info_->arguments[index];
  if (value.size() != argument.size)
    rejectArgument(index, fmt::format("takes {} bytes, not {}", argument.size, value.size()));
  std::ranges::copy(value, values_.begin() + argument.offset);
  bindings_[index].isSet = true;
}

void Kernel::setBuffer(std::size_t index, Buffer buffer) {
  expect(index, ir::ArgumentKind::Buffer);
  std::memset(&values_[info_->arguments[index].offset], 0, sizeof(std::uint64_t));
  if (const auto sized = info_->arguments[index].sizeArgument) {
    const std::uint64_t size = buffer.size();
    std::memcpy(&values_[info_->arguments[*sized].offset], &size, sizeof size);
  }
  bindings_[index] = {.isSet = true, .buffer = std::move(buffer)};
}

void Kernel::setPointer(std::size_t index, Buffer buffer, std::uint64_t address) {
  const bool isLoose = buffer ? buffer.offset() != 0 : address != 0;
  setBuffer(index, std::move(buffer));
  bindings_[index].isLoose = isLoose;
  std::memcpy(&values_[info_->arguments[index].offset], &address, sizeof address);
}

void Kernel::setLocal(std::size_t index, std::uint64_t bytes) {
  expect(index, ir::ArgumentKind::Local);
  if (bytes == 0)
    rejectArgument(index, "needs at least one byte of work-group memory");
  bindings_[index] = {.isSet = true, .localBytes = std::min(bytes, kLocalBytesCeiling)};
}

void Kernel::setImage(std::size_t index, Image image) {
  expect(index, ir::ArgumentKind::Image);
  if (!image)
    rejectArgument(index, "cannot take a null image");
  bindings_[index] = {.isSet = true, .image = std::move(image)};
}

void Kernel::setSampler(std::size_t index, const Sampler& sampler) {
  expect(index, ir::ArgumentKind::Sampler);
  const ir::Handle handle = sampler.handle();
  std::memcpy(&values_[info_->arguments[index].offset], &handle, sizeof handle);
  bindings_[index].isSet = true;
}

std::uint64_t Kernel::localBytes() const {
  std::uint64_t dynamic = 0;
  for (const Binding& binding : bindings_)
    if (binding.localBytes != 0)
      dynamic = alignLocal(dynamic) + binding.localBytes;
  return info_->staticLocalBytes + dynamic;
}

void Kernel::rejectArgument(std::size_t index, std::string_view problem) const {
  throw Error(ErrorKind::InvalidArgument,
              fmt::format("argument {} ('{}') of kernel '{}' {}\n  {}", index,
                          info_->arguments.at(index).name, info_->name, problem, info_->signature));
}

void Kernel::expect(std::size_t index, ir::ArgumentKind kind) const {
  if (index >= bindings_.size())
    throw Error(ErrorKind::InvalidArgument, fmt::format("kernel '{}' has no argument {}\n  {}",
                                                        info_->name, index, info_->signature));
  const ir::ArgumentKind wanted = info_->arguments[index].kind;
  if (wanted != kind)
    rejectArgument(index, fmt::format("takes {}, not {}", describe(wanted), describe(kind)));
}

} // namespace cw::runtime
