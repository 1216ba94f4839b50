// nvcc's command line.
#pragma once

#include "frontend/cuda/cuda.hpp"

namespace cw::nvcc {

using Words = std::vector<std::string>;

enum class Phase : std::uint8_t {
  Link,
  Compile,
  DeviceLink,
  Archive,
  Preprocess, ///< With -E, -M or -MM among `dependencies`.
  HostSource,
  Version,
  Help,
};

struct Options {
  Phase phase = Phase::Link;
  std::string output;
  std::string language; ///< Of every input, if it is not empty.
  std::string hostCompiler;
  std::string standard;
  std::string runtime = "shared";
  Words inputs;
  Words compiler;     ///< For every source, in GCC's syntax.
  Words hostOnly;     ///< The same from -Xcompiler. The linker gets them too.
  Words dependencies; ///< -MD and its kind.
  Words linker;
  frontend::cuda::Options device;
  bool verbose = false;
  bool dryRun = false;
  bool runs = false;
  Words runArguments;
};

/// Throws ErrorKind::InvalidArgument.
Options parseOptions(Words words);

/// Every spelling of every option.
Words knownFlags();

} // namespace cw::nvcc
