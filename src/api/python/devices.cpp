// Devices and their buffers.
#include "api/python/devices.hpp"

#include "check/collect.hpp"
#include "runtime/cuda/neighbours.hpp"
#include "runtime/discovery.hpp"

#include <map>

namespace cw::python {
namespace {

using runtime::Buffer;

/// The queue, the id, the model, and the device's number in CUDA or else 0.
Object describe(runtime::Device& device) {
  static auto& queues = *new std::map<runtime::Device*, runtime::Queue>;
  const runtime::DeviceProperties& properties = device.properties();
  return tupleOf(
      &queues.try_emplace(&device, device).first->second, properties.id, properties.model,
      properties.kind == runtime::DeviceKind::Cuda ? runtime::cuda::ordinalOf(device) : 0);
}

/// The queue may have an earlier failure to report, or another thread may have taken this one's.
void copyAndWait(QueuePtr queue, const runtime::Place& from, const runtime::Place& to,
                 std::uint64_t bytes) {
  const Unlocked others;
  const runtime::EventPtr copy = queue->copy(from, to, {bytes});
  queue->finish();
  copy->wait();
}

Object describe(const check::Fault& fault) {
  const auto& [kind, finding, text] = fault;
  const check::Step place = finding.steps.empty() ? check::Step() : finding.steps.front();
  return tupleOf(kind, finding.kernel, finding.message, place.file, place.line, place.text, text);
}

} // namespace

void runChecked(const std::function<void()>& work) {
  if (!check::enabled())
    return unlocked(work);
  std::exception_ptr failure;
  const std::vector<check::Fault> faults = unlocked([&] {
    return check::collectFaults([&] {
      try {
        work();
      } catch (const std::exception&) {
        failure = std::current_exception();
      }
    });
  });
  if (faults.empty() && failure)
    std::rethrow_exception(failure);
  if (faults.empty())
    return;
  std::vector<Object> findings;
  findings.reserve(faults.size());
  for (const check::Fault& fault : faults)
    findings.push_back(describe(fault));
  const Object errors(PyImport_ImportModule("crosswarp._errors"));
  const Object error(
      PyObject_CallObject(errors.attribute("check_error").get(), toObject(findings).get()));
  PyErr_SetObject(reinterpret_cast<PyObject*>(Py_TYPE(error.get())), error.get());
  throw Raised();
}

void defineDevices(Module& module) {
  module.define("is_checking", [] { return check::enabled(); });
  module.define("find_device", [](const std::string& name) {
    return describe(*unlocked([&] { return &runtime::findDevice(name); }));
  });
  module.define("list_devices", [] {
    std::vector<Object> all;
    for (runtime::Device* device : unlocked(runtime::visibleDevices))
      all.push_back(describe(*device));
    return all;
  });
  module.define("finish", [](QueuePtr queue) { unlocked([&] { queue->finish(); }); });
  module.define("await_neighbours", [](QueuePtr queue, runtime::cuda::Streams streams) {
    unlocked([&] { runtime::cuda::awaitNeighbours(queue->device(), streams); });
  });

  module.define("allocate", [](QueuePtr queue, std::uint64_t bytes) {
    return unlocked(
        [&] { return bytes == 0 ? Buffer() : Buffer(bytes, {.device = &queue->device()}); });
  });
  module.define("borrow", [](QueuePtr queue, std::uint64_t address, std::uint64_t bytes) {
    runtime::Device& device = queue->device();
    if (bytes == 0)
      return Buffer();
    return device.usesHostMemory() ? Buffer(bytes, {.hostMemory = reinterpret_cast<void*>(address)})
                                   : Buffer(bytes, {.device = &device, .deviceMemory = address});
  });
  module.define("slice", [](const Buffer& buffer, std::uint64_t offset, std::uint64_t bytes) {
    return bytes == 0 ? Buffer() : buffer.slice(offset, bytes);
  });
  module.define("address", [](QueuePtr queue, const Buffer& buffer) {
    return buffer.address(queue->device());
  });

  module.define("fill", [](QueuePtr queue, const Buffer& buffer, const HostView& pattern) {
    unlocked([&] { queue->fill(buffer, pattern.bytes()); });
  });
  module.define("copy", [](QueuePtr queue, const Buffer& from, const Buffer& to) {
    unlocked([&] { queue->copy(from, to, {to.size()}); });
  });
  module.define("write", [](QueuePtr queue, const HostView& from, const Buffer& to) {
    copyAndWait(queue, from.bytes().data(), to, from.bytes().size());
  });
  module.define("read", [](QueuePtr queue, const Buffer& from, const HostView& to) {
    copyAndWait(queue, from, to.bytes().data(), to.bytes().size());
  });
}

} // namespace cw::python
