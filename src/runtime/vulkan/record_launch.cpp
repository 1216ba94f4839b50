// A launch is one dispatch, unless it has more groups than the driver takes at once, or ragged
// groups that need a pipeline of their own size.
#include "runtime/vulkan/pipelines.hpp"
#include "runtime/vulkan/record.hpp"
#include "support/device_printf.hpp"
#include "support/trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace cw::runtime::vulkan {
namespace {

using spirv::LaunchValue;

const Pipelines& pipelinesOf(const LaunchWork& launch) {
  return static_cast<const Pipelines&>(*launch.kernel); // NOLINT(*-static-cast-downcast)
}

template <class T>
T read(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

void print(const LaunchWork& launch, const std::byte* records, std::uint32_t printedBytes) {
  const Pipelines& pipelines = pipelinesOf(launch);
  const auto stringAt = [&](std::uint64_t address) {
    const std::string_view constants = asText(pipelines.shader().constants);
    const std::uint64_t offset =
        address - (pipelines.constants ? pipelines.constants->address() : 0);
    if (offset >= constants.size())
      throw Error(ErrorKind::Unsupported,
                  "on a Vulkan device printf takes only strings that are constants of the program");
    return std::string(constants.substr(offset, constants.find('\0', offset) - offset));
  };
  std::string text;
  const std::byte* end = records + std::min(printedBytes, spirv::kPrintBytes);
  while (records + sizeof(spirv::PrintRecord) <= end) {
    const auto record = read<spirv::PrintRecord>(records);
    if (record.format == 0)
      break;
    text +=
        formatDevicePrintf(stringAt(record.format), records + sizeof record, stringAt).value_or("");
    records += sizeof record + record.argumentBytes;
  }
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
  if (printedBytes > spirv::kPrintBytes)
    std::fputs(
        fmt::format(
            "crosswarp: kernel '{}' filled printf's buffer of {} bytes, and the rest is lost\n",
            launch.info->name, spirv::kPrintBytes)
            .c_str(),
        stderr);
}

void readReport(const LaunchWork& launch, const std::byte* bytes) {
  const auto report = read<spirv::Report>(bytes);
  if (report.printedBytes != 0)
    print(launch, bytes + sizeof report, report.printedBytes);
  if (report.fault == spirv::Fault::Trap)
    throw Error(ErrorKind::DeviceFault,
                fmt::format("while running '{}': a work-item trapped", launch.info->name));
  if (report.fault == spirv::Fault::LoopLimit)
    throw Error(
        ErrorKind::Unsupported,
        fmt::format("while running '{}': this lavapipe stops a work-item's loops after 65,535 "
                    "iterations in all; use Mesa 26.2 or later, or the cpu device",
                    launch.info->name));
}

/// Neighbouring groups of one size, along one dimension.
struct Run {
  std::uint64_t first;
  std::uint32_t count;
  std::uint32_t groupSize;
};

class Recorder {
public:
  Recorder(Batch& batch, const LaunchWork& launch)
      : batch_(batch), launch_(launch), pipelines_(pipelinesOf(launch)),
        shader_(pipelines_.shader()) {}

  void record(std::optional<Error>& error) {
    if (std::ranges::count(shader_.launchValues, LaunchValue::Report) != 0) {
      const std::uint64_t bytes =
          sizeof(spirv::Report) + (launch_.info->prints ? spirv::kPrintBytes : 0);
      report_ = &batch_.stage(bytes);
      std::memset(report_->hostPointer(), 0, bytes);
      batch_.onRetirement([&error, &launch = launch_, report = report_->hostPointer()] {
        if (!error)
          error = attempt([&] { readReport(launch, report); });
      });
    }
    forEachRun(2, [&] { forEachRun(1, [&] { forEachRun(0, [&] { dispatch(); }); }); });
  }

private:
  template <class Body>
  void forEachRun(unsigned dimension, const Body& body) {
    const ir::Grid& grid = launch_.grid;
    const std::uint32_t size = grid.group.at(dimension);
    const std::uint32_t ragged =
        shader_.traits.masksRaggedGroups ? 0 : grid.size.at(dimension) % size;
    const std::uint64_t full = grid.groupCount(dimension) - (ragged == 0 ? 0 : 1);
    const std::uint64_t limit = batch_.context().adapter.maxGroupCount.at(dimension);
    for (std::uint64_t first = 0; first < full; first += limit) {
      runs_.at(dimension) = {first, static_cast<std::uint32_t>(std::min(limit, full - first)),
                             size};
      body();
    }
    if (ragged != 0) {
      runs_.at(dimension) = {full, 1, ragged};
      body();
    }
  }

  [[nodiscard]] std::uint64_t valueOf(LaunchValue value) const {
    const ir::Grid& grid = launch_.grid;
    const auto number = static_cast<unsigned>(value);
    const unsigned dimension = value < LaunchValue::Dimensions ? number % 3 : 0;
    switch (static_cast<LaunchValue>(number - dimension)) {
    case LaunchValue::GridSize:
      return grid.size.at(dimension);
    case LaunchValue::GridOffset:
      return grid.offset.at(dimension);
    case LaunchValue::GroupCount:
      return grid.groupCount(dimension);
    case LaunchValue::EnqueuedGroupSize:
      return grid.group.at(dimension);
    case LaunchValue::FirstGroup:
      return runs_.at(dimension).first;
    case LaunchValue::Dimensions:
      return grid.dimensions;
    case LaunchValue::Constants:
      return pipelines_.constants->address();
    case LaunchValue::Report:
      return report_->address();
    case LaunchValue::Zero:
      break;
    }
    return 0;
  }

  void dispatch() {
    const auto& [x, y, z] = runs_;
    VkPipeline pipeline =
        pipelines_.pipeline({x.groupSize, y.groupSize, z.groupSize}, launch_.dynamicLocalBytes);
    trace::Span span(trace::Chain::Submit, "vkCmdDispatch", launch_.info->name);
    if (trace::enabled())
      span.note("groups", fmt::format("{} x {} x {}", x.count, y.count, z.count));

    const std::size_t argumentChunks = (launch_.info->argumentBlockSize + 7) / 8;
    std::vector<std::uint64_t> parameters(argumentChunks + shader_.launchValues.size());
    std::ranges::copy(ByteView(launch_.arguments).first(launch_.info->argumentBlockSize),
                      std::as_writable_bytes(std::span(parameters)).begin());
    std::ranges::transform(shader_.launchValues, parameters.data() + argumentChunks,
                           [&](LaunchValue value) { return valueOf(value); });
    if (shader_.traits.spillsParameters) {
      const ByteView bytes = std::as_bytes(std::span(parameters));
      const Slice& spilled = batch_.stage(bytes.size());
      std::ranges::copy(bytes, spilled.hostPointer());
      parameters = {spilled.address()};
    }
    batch_.dispatch({pipelines_.number(),
                     pipeline,
                     pipelines_.layout(),
                     std::move(parameters),
                     {x.count, y.count, z.count}});
  }

  Batch& batch_;
  const LaunchWork& launch_;
  const Pipelines& pipelines_;
  const spirv::Shader& shader_;
  const Slice* report_ = nullptr;
  std::array<Run, 3> runs_{};
};

} // namespace

void recordLaunch(Batch& batch, const LaunchWork& launch, std::optional<Error>& error) {
  Recorder(batch, launch).record(error);
}

} // namespace cw::runtime::vulkan
