// What the parts of the module that use devices share.
#pragma once

#include "api/python/binding.hpp"
#include "runtime/queue.hpp"

#include <span>

namespace cw::python {

/// A Python Device is one queue, which lives as long as the process.
using QueuePtr = runtime::Queue*;

/// The bytes of a contiguous Python array, which stay where they are while this lives.
class HostView {
public:
  explicit HostView(PyObject* array) {
    if (PyObject_GetBuffer(array, &view_, PyBUF_SIMPLE) != 0)
      throw Raised();
  }
  HostView(HostView&& other) noexcept : view_(std::exchange(other.view_, {})) {}
  HostView& operator=(HostView&&) = delete;
  ~HostView() { PyBuffer_Release(&view_); }

  [[nodiscard]] std::span<std::byte> bytes() const {
    return {static_cast<std::byte*>(view_.buf), static_cast<std::size_t>(view_.len)};
  }
  [[nodiscard]] bool isReadOnly() const { return view_.readonly != 0; }

private:
  Py_buffer view_{};
};

template <>
struct Cast<HostView> {
  static HostView from(PyObject* object) { return HostView(object); }
};

/// Runs `work` without the interpreter's lock. Under the checker, raises CheckError if it finds
/// a fault meanwhile.
void runChecked(const std::function<void()>& work);

} // namespace cw::python
