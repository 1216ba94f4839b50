// A launch, with the host's arrays lent to the device for as long as it lasts.
#include "api/common/images.hpp"
#include "api/python/devices.hpp"
#include "check/report.hpp"
#include "runtime/stream.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cw::python {
namespace {

using ir::ArgumentKind;
using runtime::Buffer;
using Sizes = std::vector<std::uint64_t>;

/// The argument for a pointer or an image.
struct Memory {
  std::size_t index;
  std::uint64_t alignment;
  Buffer buffer;
  std::span<std::byte> host; ///< Empty if it is the device's own.
  bool copiesBack = false;
  const api::ScalarType* texel = nullptr; ///< Of an image, as is `shape`.
  Sizes shape;
};

class Launch {
public:
  Launch(runtime::Queue& queue, runtime::Kernel kernel, std::vector<Buffer> pointedTo)
      : queue_(queue), kernel_(std::move(kernel)) {
    std::erase_if(pointedTo, std::logical_not<>());
    kernel_.setIndirect(std::move(pointedTo));
  }

  /// `value` is in the form that _arguments.py gives to its kind. None leaves the default.
  void take(std::size_t index, PyObject* value) {
    const ir::ArgumentInfo& argument = kernel_.info().arguments.at(index);
    switch (argument.kind) {
    case ArgumentKind::Value:
      return kernel_.setValue(index, HostView(value).bytes());
    case ArgumentKind::Local:
      return kernel_.setLocal(index, from<std::uint64_t>(value));
    case ArgumentKind::Sampler:
      if (value != Py_None)
        kernel_.setSampler(index, api::parseSampler(from<std::string>(value)));
      return;
    case ArgumentKind::Buffer:
      return takeMemory({index, std::max(argument.type.alignment, 1U)}, value);
    case ArgumentKind::Image:
      const api::ScalarType* texel =
          api::findScalarType(&api::ScalarType::name, item<std::string>(value, 1));
      const Sizes shape = item<Sizes>(value, 2);
      const bool hasChannels = shape.size() > 1 && (shape.back() == 2 || shape.back() == 4);
      takeMemory({.index = index,
                  .alignment = texel->size * (hasChannels ? shape.back() : 1),
                  .texel = texel,
                  .shape = shape},
                 item<Object>(value, 0).get());
    }
  }

  /// Touches no Python object.
  void run(const runtime::LaunchShape& shape, bool waits) {
    runtime::EventPtr launched;
    try {
      lendArrays();
      for (const Memory& memory : memories_)
        bind(memory);
      launched = queue_.launch(kernel_, shape);
      for (const Memory& memory : memories_)
        if (memory.copiesBack)
          queue_.copy(memory.buffer, memory.host.data(), {memory.host.size()});
    } catch (const std::exception&) {
      if (!views_.empty()) // An upload may still be reading one.
        runtime::attempt([&] { queue_.marker()->wait(); });
      throw;
    }
    if (waits || !views_.empty() || check::enabled()) {
      queue_.finish();
      launched->wait(); // Another thread's finish() may have taken its failure.
    }
  }

private:
  void takeMemory(Memory memory, PyObject* value) {
    if (Cast<Buffer>::holds(value)) {
      memory.buffer = from<Buffer>(value);
    } else if (value != Py_None) {
      const HostView& view = views_.emplace_back(value);
      memory.host = view.bytes();
      memory.copiesBack = kernel_.info().arguments[memory.index].written && !view.isReadOnly() &&
                          !memory.host.empty();
    }
    memories_.push_back(std::move(memory));
  }

  /// Arrays that overlap share one buffer, so that the kernel sees the same on every device.
  void lendArrays() {
    if (views_.empty())
      return;
    std::ranges::sort(memories_, {}, [](const Memory& each) {
      return std::pair(!each.host.empty(), each.host.data());
    });
    auto first =
        std::ranges::find_if(memories_, [](const Memory& each) { return !each.host.empty(); });
    while (first != memories_.end()) {
      std::byte* end = std::to_address(first->host.end());
      auto last = std::next(first);
      for (; last != memories_.end() && last->host.data() < end; ++last)
        end = std::max(end, std::to_address(last->host.end()));
      lend({first, last}, {first->host.data(), end});
      first = last;
    }
  }

  void lend(std::span<Memory> arrays, std::span<std::byte> all) {
    const auto offsetOf = [&](const Memory& each) { return each.host.data() - all.data(); };
    const auto areAligned = [&](std::uint64_t start) {
      return std::ranges::all_of(arrays, [&](const Memory& each) {
        return (start + offsetOf(each)) % each.alignment == 0;
      });
    };
    const bool isInPlace = queue_.device().usesHostMemory() &&
                           areAligned(reinterpret_cast<std::uintptr_t>(all.data()));
    Buffer whole;
    if (isInPlace) {
      whole = Buffer(all.size(), {.hostMemory = all.data()});
    } else {
      const Memory& strictest = *std::ranges::max_element(arrays, {}, &Memory::alignment);
      const std::uint64_t padding = -offsetOf(strictest) & (strictest.alignment - 1);
      if (!areAligned(padding))
        kernel_.rejectArgument(strictest.index,
                               "overlaps another array, and no placing would align them both");
      whole = Buffer(padding + all.size(), {.device = &queue_.device()}).slice(padding, all.size());
      queue_.copy(all.data(), whole, {all.size()});
    }
    for (Memory& each : arrays) {
      each.buffer = whole.slice(offsetOf(each), each.host.size());
      each.copiesBack &= !isInPlace;
    }
  }

  void bind(const Memory& memory) {
    if (memory.buffer.address(queue_.device()) % memory.alignment != 0)
      kernel_.rejectArgument(
          memory.index, fmt::format("needs an address that is a multiple of {}", memory.alignment));
    if (!memory.texel)
      return kernel_.setBuffer(memory.index, memory.buffer);
    runtime::Image image;
    if (const std::optional<Error> error = runtime::attempt([&] {
          image = api::imageOf(*memory.texel, memory.shape, memory.buffer,
                               kernel_.info().arguments[memory.index].typeName);
        }))
      kernel_.rejectArgument(memory.index, fmt::format("is an image, but {}", error->what()));
    kernel_.setImage(memory.index, image);
  }

  runtime::Queue& queue_;
  runtime::Kernel kernel_;
  std::vector<HostView> views_;
  std::vector<Memory> memories_;
};

/// A number, or a sequence of one to three. Gives how many.
template <class Size>
std::uint32_t readSizes(const char* name, PyObject* given, std::array<Size, 3>& sizes) {
  const auto read = [&](PyObject* size) {
    const auto value = from<std::int64_t>(size);
    if (!std::in_range<Size>(value))
      raise(PyExc_ValueError, fmt::format("{} cannot be {}", name, value));
    return static_cast<Size>(value);
  };
  sizes.fill(1);
  if (!PySequence_Check(given)) {
    sizes[0] = read(given);
    return 1;
  }
  const auto list = from<std::vector<Object>>(given);
  if (list.empty() || list.size() > 3)
    raise(PyExc_ValueError, fmt::format("{} has one to three sizes, not {}", name, list.size()));
  for (std::size_t d = 0; d < list.size(); ++d)
    sizes[d] = read(list[d].get());
  return list.size();
}

} // namespace

void defineLaunches(Module& module) {
  module.define("launch", [](QueuePtr queue, const runtime::Kernel& kernel, const Object& global,
                             const Object& local, const Object& values,
                             const std::vector<Buffer>& pointedTo, bool waits) {
    runtime::LaunchShape shape;
    shape.dimensions = readSizes("global_size", global.get(), shape.size);
    if (!local.isNone())
      shape.dimensions =
          std::max(shape.dimensions, readSizes("local_size", local.get(), shape.group.emplace()));
    Launch launch(*queue, kernel, pointedTo);
    for (Py_ssize_t index = 0; index < PyList_Size(values.get()); ++index)
      launch.take(index, PyList_GetItem(values.get(), index));
    runChecked([&] { launch.run(shape, waits); });
  });
}

} // namespace cw::python
