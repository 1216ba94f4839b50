#pragma once

#include "runtime/queue.hpp"
#include "tools/array.hpp"

#include <map>
#include <span>
#include <string>

namespace cw::tools {

struct Assignment {
  std::string name;
  std::string value;
};

/// Splits at the first '='. `form`, such as "--save NAME=FILE", is for the error if there is none.
Assignment parseAssignment(const std::string& text, std::string_view form);

/// A buffer, with the type and shape that the user gave it. It is null if that has no elements.
struct BoundBuffer {
  ArrayType type;
  runtime::Buffer buffer;
};

using BoundBuffers = std::map<std::string, BoundBuffer>;

/// Sets every argument of `kernel` from NAME=VALUE words, and returns the buffers by name.
BoundBuffers bindArguments(runtime::Kernel& kernel, runtime::Queue& queue,
                           std::span<const std::string> words);

/// Reports wrong usage, followed by the kernel's signature.
[[noreturn]] void rejectForKernel(const ir::KernelInfo& kernel, std::string_view problem);

/// What `name` stands for, if it begins with an argument's alias or with a field that only one
/// argument has. Otherwise `name`.
std::string canonicalName(const ir::KernelInfo& kernel, const std::string& name);

} // namespace cw::tools
