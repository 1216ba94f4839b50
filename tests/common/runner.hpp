// Builds kernels and runs them on vectors.
#pragma once

#include "runtime/queue.hpp"

#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace cw::test {

/// The visible devices, and the reference executor if the CPU is one of them.
std::vector<runtime::Device*> devices();

/// The same, with the CPU once for each instruction set that the host has.
std::vector<runtime::Device*> devicesAndInstructionSets();

runtime::Device& referenceDevice();

/// grid(64), grid(8, 8) or grid(64).groups(16).
struct Grid : runtime::LaunchShape {
  [[nodiscard]] Grid groups(std::uint32_t x, std::uint32_t y = 1, std::uint32_t z = 1) const;
  [[nodiscard]] Grid from(std::uint64_t x, std::uint64_t y = 0, std::uint64_t z = 0) const;
};

Grid grid(std::uint64_t x);
Grid grid(std::uint64_t x, std::uint64_t y);
Grid grid(std::uint64_t x, std::uint64_t y, std::uint64_t z);

/// The argument for a `local` pointer.
struct Local {
  std::uint64_t bytes;
};

/// A vector becomes a buffer, and is read back after the launch unless it is const or a temporary.
/// A runtime::Buffer and a Local are themselves. Anything else is a value, copied as bytes.
struct Argument {
  // NOLINTBEGIN(*-explicit-*)
  template <class T>
  Argument(const std::vector<T>& in)
      : kind(ir::ArgumentKind::Buffer), bytes(std::as_bytes(std::span(in))) {}
  template <class T>
  Argument(std::vector<T>& inOut) : Argument(std::as_const(inOut)) {
    readBack = inOut.data();
  }
  Argument(runtime::Buffer buffer) : kind(ir::ArgumentKind::Buffer), buffer(std::move(buffer)) {}
  Argument(Local local) : kind(ir::ArgumentKind::Local), localBytes(local.bytes) {}
  template <class T>
    requires std::is_trivially_copyable_v<T>
  Argument(const T& value) : bytes(std::as_bytes(std::span(&value, 1))) {}
  // NOLINTEND(*-explicit-*)

  ir::ArgumentKind kind = ir::ArgumentKind::Value;
  ByteView bytes;
  void* readBack = nullptr;
  runtime::Buffer buffer;
  std::uint64_t localBytes = 0;
};

/// A device and a queue. Everything throws cw::Error, which fails a test with its message.
class Runner {
public:
  explicit Runner(runtime::Device& device) : queue_(device) {}

  [[nodiscard]] runtime::Device& device() const { return queue_.device(); }
  [[nodiscard]] runtime::Queue& queue() { return queue_; }

  /// From OpenCL C.
  [[nodiscard]] runtime::Program build(std::string_view source,
                                       std::string_view options = {}) const;
  /// From the text form of kernel IR.
  [[nodiscard]] runtime::Program buildIr(std::string_view text) const;

  /// Launches the program's only kernel, and waits.
  template <class... Arguments>
  void run(const runtime::Program& program, const runtime::LaunchShape& shape,
           Arguments&&... arguments) {
    run(program, "", shape, std::forward<Arguments>(arguments)...);
  }

  template <class... Arguments>
  void run(const runtime::Program& program, std::string_view kernel,
           const runtime::LaunchShape& shape, Arguments&&... arguments) {
    runWith(program, kernel, shape, {Argument(std::forward<Arguments>(arguments))...});
  }

  void runWith(const runtime::Program& program, std::string_view kernel,
               const runtime::LaunchShape& shape, const std::vector<Argument>& arguments);

  template <class T>
  [[nodiscard]] runtime::Buffer upload(const std::vector<T>& contents) const {
    return runtime::Buffer(contents.size() * sizeof(T),
                           {.device = &device(), .contents = contents.data()});
  }

  template <class T>
  [[nodiscard]] std::vector<T> download(const runtime::Buffer& buffer) {
    std::vector<T> contents(buffer.size() / sizeof(T));
    queue_.copy(buffer, contents.data(), {contents.size() * sizeof(T)})->wait();
    return contents;
  }

private:
  runtime::Queue queue_;
};

} // namespace cw::test
