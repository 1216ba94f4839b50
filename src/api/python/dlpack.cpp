// DLPack's capsules, in the form of 1.0 and in the one before it. _dlpack.py has the protocol.
#include "api/python/binding.hpp"

#include <memory>

namespace cw::python {
namespace {

using Sizes = std::vector<std::int64_t>;

constexpr std::uint64_t kReadOnly = 1;
constexpr std::uint64_t kCopied = 2;

struct Tensor {
  std::uintptr_t data;
  std::int32_t deviceType;
  std::int32_t deviceNumber;
  std::int32_t rank;
  std::uint8_t code;
  std::uint8_t bits;
  std::uint16_t lanes;
  std::int64_t* shape;
  std::int64_t* strides; ///< In elements. Null for C order.
  std::uint64_t offset;  ///< In bytes.
};

struct Unversioned {
  static constexpr const char* kName = "dltensor";
  static constexpr const char* kUsedName = "used_dltensor";

  Tensor tensor;
  void* context;
  void (*deleter)(Unversioned*);
};

struct Versioned {
  static constexpr const char* kName = "dltensor_versioned";
  static constexpr const char* kUsedName = "used_dltensor_versioned";

  std::uint32_t major = 1;
  std::uint32_t minor = 0;
  void* context;
  void (*deleter)(Versioned*);
  std::uint64_t flags;
  Tensor tensor;
};

/// A deleter may run Python code, which must not see an exception that is on its way.
template <class Managed>
void destroy(Managed* managed) {
  PyObject *type = nullptr, *value = nullptr, *traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  if (managed->deleter)
    managed->deleter(managed);
  PyErr_Restore(type, value, traceback);
}

/// In the order of Tensor's fields, in _dlpack.py.
template <class Managed>
Object take(PyObject* capsule) {
  auto* managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule, Managed::kName));
  if (!managed || PyCapsule_SetName(capsule, Managed::kUsedName) != 0)
    throw Raised();
  const Object owner = toObject(std::shared_ptr<Managed>(managed, destroy<Managed>));
  bool isReadOnly = false;
  if constexpr (std::is_same_v<Managed, Versioned>) {
    if (managed->major != 1)
      raise(PyExc_BufferError, "DLPack " + std::to_string(managed->major) + " is not supported");
    isReadOnly = (managed->flags & kReadOnly) != 0;
  }
  const Tensor& t = managed->tensor;
  const auto sizes = [&](const std::int64_t* first) {
    return first ? Sizes(first, first + t.rank) : Sizes();
  };
  return tupleOf(owner, t.data + t.offset, tupleOf(t.deviceType, t.deviceNumber),
                 tupleOf(int{t.code}, int{t.bits}, int{t.lanes}), sizes(t.shape), sizes(t.strides),
                 isReadOnly);
}

template <class Managed>
Object give(Managed header, const Object& owner, const Sizes& shape) {
  struct Export {
    Managed managed;
    Sizes shape;
    Sizes strides;
    PyObject* owner;
  };
  auto* made = new Export{header, shape, Sizes(shape.size(), 1), Object(owner).release()};
  for (std::size_t d = shape.size(); d > 1; --d)
    made->strides[d - 2] = made->strides[d - 1] * shape[d - 1];
  made->managed.tensor.shape = made->shape.data();
  made->managed.tensor.strides = made->strides.data();
  made->managed.context = made;
  made->managed.deleter = [](Managed* managed) {
    const std::unique_ptr<Export> last(static_cast<Export*>(managed->context));
    dropFromAnyThread(last->owner);
  };
  // A consumer renames the capsule, and then calls the deleter itself.
  return Object(PyCapsule_New(&made->managed, Managed::kName, [](PyObject* capsule) {
    if (PyCapsule_IsValid(capsule, Managed::kName))
      destroy(static_cast<Managed*>(PyCapsule_GetPointer(capsule, Managed::kName)));
  }));
}

} // namespace

void defineDlpack(Module& module) {
  module.define("take_capsule", [](const Object& capsule) {
    return PyCapsule_IsValid(capsule.get(), Versioned::kName) ? take<Versioned>(capsule.get())
                                                              : take<Unversioned>(capsule.get());
  });
  module.define("make_capsule", [](const Object& owner, std::uintptr_t address,
                                   std::pair<int, int> device, std::pair<int, int> type,
                                   const Sizes& shape, bool isVersioned, bool isReadOnly,
                                   bool isCopy) {
    const Tensor tensor{address,
                        device.first,
                        device.second,
                        static_cast<std::int32_t>(shape.size()),
                        static_cast<std::uint8_t>(type.first),
                        static_cast<std::uint8_t>(type.second),
                        1};
    const std::uint64_t flags = (isReadOnly ? kReadOnly : 0) | (isCopy ? kCopied : 0);
    return isVersioned ? give(Versioned{.flags = flags, .tensor = tensor}, owner, shape)
                       : give(Unversioned{.tensor = tensor}, owner, shape);
  });
}

} // namespace cw::python
