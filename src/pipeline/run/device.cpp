// GPU stages at run time. All pipelines share one queue on the selected device, so the order of
// their commands is the order of their calls.
#include "pipeline/codegen/abi.hpp"
#include "pipeline/run/jit.hpp"
#include "runtime/discovery.hpp"
#include "runtime/queue.hpp"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>

namespace cw::pipeline {
namespace {

/// Freed buffers are kept for the next run up to this total, and to this count.
constexpr std::uint64_t kSpareBytes = std::uint64_t{1} << 30;
constexpr std::size_t kSpareBuffers = 256;

/// What halide_buffer_t::device points to. Copies and crops of a buffer share it.
struct Mirror {
  runtime::Buffer memory;
  const std::uint8_t* host; ///< What its first byte mirrors. Null for a stage's own storage.
  std::atomic<int> owners = 1;
};

struct Loaded {
  runtime::Program program;
  std::map<std::string, runtime::Kernel, std::less<>> kernels;
};

struct Session {
  runtime::Device& device = runtime::findDevice("");
  runtime::Queue queue{device};
  std::mutex mutex;
  std::map<std::string, Loaded> programs; ///< By digest.
  std::vector<runtime::Buffer> spare;     ///< Oldest first.
  std::uint64_t spareBytes = 0;
};

Session& session() {
  static Session only;
  return only;
}

Mirror& mirrorOf(const halide_buffer_t& buffer) {
  return *reinterpret_cast<Mirror*>(buffer.device);
}

/// From the lowest element to the highest.
runtime::Buffer spanOf(const halide_buffer_t& buffer) {
  const Mirror& mirror = mirrorOf(buffer);
  return mirror.memory.slice(mirror.host ? buffer.begin() - mirror.host : 0,
                             buffer.size_in_bytes());
}

runtime::Buffer obtain(std::uint64_t bytes) {
  Session& state = session();
  const auto found = std::ranges::find(state.spare, bytes, &runtime::Buffer::size);
  if (found == state.spare.end()) {
    try {
      return runtime::Buffer(bytes, {.device = &state.device});
    } catch (const Error&) {
      state.spare.clear();
      state.spareBytes = 0;
      state.queue.finish();
      return runtime::Buffer(bytes, {.device = &state.device});
    }
  }
  runtime::Buffer reused = std::move(*found);
  state.spare.erase(found);
  state.spareBytes -= bytes;
  return reused;
}

/// Copies the elements of a buffer with gaps, which may hold another buffer's.
void scatter(const halide_buffer_t& buffer, const std::uint8_t* from, std::uint8_t* to, int d) {
  const std::ptrdiff_t bytes = buffer.type.bytes();
  if (d < 0 || (d == 0 && buffer.dim[0].stride == 1)) {
    std::memcpy(to, from, bytes * (d < 0 ? 1 : buffer.dim[0].extent));
    return;
  }
  for (std::ptrdiff_t i = 0; i < buffer.dim[d].extent; ++i)
    scatter(buffer, from + (i * buffer.dim[d].stride * bytes),
            to + (i * buffer.dim[d].stride * bytes), d - 1);
}

/// The interface has no way to pass a message on.
int guarded(const std::function<void(Session&)>& work) noexcept {
  try {
    const std::scoped_lock lock(session().mutex);
    work(session());
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "crosswarp: %s\n", error.what());
    return halide_error_code_device_run_failed;
  }
}

int retain(void* /*context*/, halide_buffer_t* buffer) {
  ++mirrorOf(*buffer).owners;
  return 0;
}

int release(void* /*context*/, halide_buffer_t* buffer) {
  Mirror* mirror = &mirrorOf(*buffer);
  buffer->device = 0;
  buffer->set_device_dirty(false);
  if (--mirror->owners > 0)
    return 0;
  const std::unique_ptr<Mirror> last(mirror);
  return guarded([&](Session& state) {
    state.spareBytes += state.spare.emplace_back(last->memory).size();
    while (state.spareBytes > kSpareBytes || state.spare.size() > kSpareBuffers) {
      state.spareBytes -= state.spare.front().size();
      state.spare.erase(state.spare.begin());
    }
  });
}

int synchronise(void* /*context*/, halide_buffer_t* /*buffer*/) {
  return guarded([](Session& state) { state.queue.finish(); });
}

int download(void* /*context*/, halide_buffer_t* buffer) {
  return guarded([&](Session& state) {
    if (!buffer->host || !mirrorOf(*buffer).host)
      throw Error(ErrorKind::InvalidArgument,
                  "a buffer that was made only on the device cannot be copied to the host");
    const std::size_t bytes = buffer->size_in_bytes();
    const bool isDense = bytes == buffer->number_of_elements() * buffer->type.bytes();
    std::vector<std::uint8_t> staging(isDense ? 0 : bytes);
    state.queue.copy(spanOf(*buffer), isDense ? buffer->begin() : staging.data(), {bytes});
    state.queue.finish();
    if (!isDense)
      scatter(*buffer, staging.data() + (buffer->host - buffer->begin()), buffer->host,
              buffer->dimensions - 1);
    buffer->set_device_dirty(false);
  });
}

runtime::Buffer upload(halide_buffer_t& buffer);

int copyToDevice(void* /*context*/, halide_buffer_t* buffer) {
  return guarded([&](Session& /*state*/) { upload(*buffer); });
}

constexpr halide_device_interface_t kInterface{retain, release, synchronise, download,
                                               copyToDevice};

/// What the kernel sees: the buffer from its element at the least coordinates.
runtime::Buffer upload(halide_buffer_t& buffer) {
  const std::size_t bytes = buffer.size_in_bytes();
  if (bytes == 0)
    return {};
  if (!buffer.device) {
    buffer.device = reinterpret_cast<std::uint64_t>(
        new Mirror{obtain(bytes), buffer.host ? buffer.begin() : nullptr});
    buffer.device_interface = &kInterface;
    buffer.set_host_dirty(buffer.host != nullptr);
  }
  const runtime::Buffer span = spanOf(buffer);
  if (buffer.host_dirty()) {
    session().queue.copy(buffer.begin(), span, {bytes})->wait();
    buffer.set_host_dirty(false);
  }
  const std::uint64_t below = -buffer.begin_offset() * buffer.type.bytes();
  return span.slice(below, bytes - below);
}

runtime::Kernel kernelOf(const LaunchV1& launch) {
  if (!*launch.loaded) {
    const ByteView binary =
        asBytes({launch.program, static_cast<std::size_t>(launch.programBytes)});
    const auto code = std::make_shared<const ir::Program>(ir::deserialise(binary));
    *launch.loaded = &session()
                          .programs.try_emplace(code->digest, Loaded{{code, session().device}, {}})
                          .first->second;
  }
  auto& [program, kernels] = *static_cast<Loaded*>(*launch.loaded);
  const auto found = kernels.find(launch.kernel);
  return found != kernels.end()
             ? found->second
             : kernels.try_emplace(launch.kernel, program, launch.kernel).first->second;
}

} // namespace

const halide_device_interface_t* deviceInterfaceV1() {
  return &kInterface;
}

int launchV1(Report report, void* context, const LaunchV1* launch) noexcept {
  if (std::ranges::any_of(launch->grid, [](std::int64_t size) { return size <= 0; }))
    return 0;
  try {
    const std::scoped_lock lock(session().mutex);
    runtime::Kernel kernel = kernelOf(*launch);
    const std::vector<ir::ArgumentInfo>& arguments = kernel.info().arguments;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      void* given = launch->arguments[i];
      if (arguments[i].kind == ir::ArgumentKind::Buffer) {
        auto& buffer = *static_cast<halide_buffer_t*>(given);
        kernel.setBuffer(i, upload(buffer));
        if (arguments[i].written && buffer.device)
          buffer.set_device_dirty();
      } else if (arguments[i].kind == ir::ArgumentKind::Local) {
        kernel.setLocal(i, *static_cast<std::uint64_t*>(given));
      } else {
        kernel.setValue(i, {static_cast<std::byte*>(given), arguments[i].size});
      }
    }
    runtime::LaunchShape shape{.dimensions = 3};
    std::ranges::copy(launch->grid, shape.size.begin());
    if (launch->group[0] != 0)
      std::ranges::copy(launch->group, shape.group.emplace().begin());
    session().queue.launch(kernel, shape);
    return 0;
  } catch (const std::exception& error) {
    report(context, halide_error_code_device_run_failed, "%s", error.what());
    return halide_error_code_device_run_failed;
  }
}

} // namespace cw::pipeline
