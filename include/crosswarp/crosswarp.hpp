// Crosswarp's C++ API. Every class is a handle: copies refer to the same object, which lives as
// long as a handle or an unfinished command needs it. Any thread may use any handle.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

namespace crosswarp {

/// What every function here throws. The message is written for the user.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
  Error(const Error&) = default;
  Error& operator=(const Error&) = default;
  ~Error() override;
};

/// Not part of the API: anything here may change.
namespace detail {
struct Access;
struct DeviceState;
struct ProgramState;
struct KernelState;
struct BufferState;
struct QueueState;
struct EventState;

struct ElementType {
  std::size_t size;
  bool isInteger;
  bool isFloat;
};

template <class T>
inline constexpr ElementType kElementType{sizeof(T), std::is_integral_v<T>,
                                          std::is_floating_point_v<T>};
} // namespace detail

class Device {
public:
  /// The best device that CROSSWARP_DEVICE allows.
  Device();
  /// "cpu", "vulkan" or "cuda", with an optional ":N".
  explicit Device(std::string_view name);

  /// Best first.
  static std::vector<Device> all();

  /// Begins with "cpu", "vulkan" or "cuda".
  [[nodiscard]] std::string name() const;

  bool operator==(const Device&) const = default;

private:
  friend detail::Access;
  explicit Device(detail::DeviceState* state) : state_(state) {}
  detail::DeviceState* state_;
};

class Kernel {
public:
  [[nodiscard]] std::string name() const;

private:
  friend detail::Access;
  explicit Kernel(std::shared_ptr<const detail::KernelState> state) : state_(std::move(state)) {}
  std::shared_ptr<const detail::KernelState> state_;
};

class Program {
public:
  /// Builds OpenCL C. `options` are those of clBuildProgram, such as "-D N=4".
  Program(const Device& device, std::string_view source, std::string_view options = {});

  /// The file's extension gives its language: .cl, .cu, .metal, .metallib, .comp, .glsl or .spv.
  static Program fromFile(const Device& device, const std::filesystem::path& file,
                          std::string_view options = {});

  /// `name` may be a template's instance, "f<float,4>". `constants` are Metal's function constants
  /// or a shader's specialisation constants.
  [[nodiscard]] Kernel kernel(std::string_view name,
                              const std::map<std::string, double>& constants = {}) const;

  /// The compiler's warnings.
  [[nodiscard]] std::string log() const;

private:
  friend detail::Access;
  explicit Program(std::shared_ptr<const detail::ProgramState> state) : state_(std::move(state)) {}
  std::shared_ptr<const detail::ProgramState> state_;
};

namespace detail {
class UntypedBuffer {
public:
  /// Zeroed if `contents` is null.
  UntypedBuffer(const Device& device, ElementType type, std::size_t count, const void* contents);
  [[nodiscard]] UntypedBuffer slice(std::size_t first, std::size_t count) const;
  [[nodiscard]] std::size_t size() const;

private:
  friend Access;
  explicit UntypedBuffer(std::shared_ptr<const BufferState> state) : state_(std::move(state)) {}
  std::shared_ptr<const BufferState> state_;
};
} // namespace detail

/// An array in a device's memory. A queue of another device may use it too; the contents follow.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>, "a buffer's elements are copied as bytes");

public:
  /// `count` elements whose bytes are all zero.
  Buffer(const Device& device, std::size_t count)
      : untyped_(device, detail::kElementType<T>, count, nullptr) {}
  Buffer(const Device& device, std::span<const T> contents)
      : untyped_(device, detail::kElementType<T>, contents.size(), contents.data()) {}
  Buffer(const Device& device, std::initializer_list<T> contents)
      : Buffer(device, std::span<const T>(contents.begin(), contents.size())) {}

  /// In elements.
  [[nodiscard]] std::size_t size() const { return untyped_.size(); }

  /// A view of some of the elements, which it shares with this buffer.
  [[nodiscard]] Buffer slice(std::size_t first, std::size_t count) const {
    return Buffer(untyped_.slice(first, count));
  }

private:
  friend class Argument;
  friend class Queue;
  explicit Buffer(detail::UntypedBuffer untyped) : untyped_(std::move(untyped)) {}
  detail::UntypedBuffer untyped_;
};

template <class T>
Buffer(const Device&, const std::vector<T>&) -> Buffer<T>;

/// The argument for a `local` pointer: this much work-group memory for each group.
struct LocalMemory {
  std::size_t bytes;
};

/// One argument of a launch. A number is converted to the parameter's type, if it fits. A struct or
/// a vector is copied as bytes, and must outlive the Argument.
class Argument {
public:
  // NOLINTBEGIN(*-explicit-*): a launch's arguments convert by themselves
  template <class T>
  Argument(const Buffer<T>& buffer) : value_(buffer.untyped_) {}
  Argument(LocalMemory memory) : value_(memory) {}

  template <class T>
    requires std::is_trivially_copyable_v<T>
  Argument(const T& value) : value_(describe(value)) {}
  // NOLINTEND(*-explicit-*)

private:
  friend detail::Access;

  template <class T>
  static auto describe(const T& value) {
    static_assert(!std::is_pointer_v<T>, "a kernel cannot use a host pointer: pass a Buffer");
    if constexpr (std::is_floating_point_v<T>)
      return static_cast<double>(value);
    else if constexpr (std::is_integral_v<T> && std::is_signed_v<T>)
      return static_cast<std::int64_t>(value);
    else if constexpr (std::is_integral_v<T>)
      return static_cast<std::uint64_t>(value);
    else
      return std::span<const std::byte>(std::as_bytes(std::span(&value, 1)));
  }

  std::variant<std::int64_t, std::uint64_t, double, std::span<const std::byte>,
               detail::UntypedBuffer, LocalMemory>
      value_;
};

/// The work-items of a launch, in one to three dimensions.
class Grid {
public:
  // NOLINTNEXTLINE(*-explicit-*): a count is a grid
  Grid(std::size_t x) : dimensions_(1), size_{x, 1, 1} {}
  Grid(std::size_t x, std::size_t y) : dimensions_(2), size_{x, y, 1} {}
  Grid(std::size_t x, std::size_t y, std::size_t z) : dimensions_(3), size_{x, y, z} {}

  /// The same grid in groups of this size. Otherwise the kernel's own is used, or one is chosen.
  [[nodiscard]] Grid inGroupsOf(std::size_t x, std::size_t y = 1, std::size_t z = 1) const {
    Grid grouped = *this;
    grouped.group_ = {x, y, z};
    return grouped;
  }

private:
  friend detail::Access;
  unsigned dimensions_;
  std::array<std::size_t, 3> size_;
  std::optional<std::array<std::size_t, 3>> group_;
};

/// The progress of one command.
class Event {
public:
  /// Whether the command has completed or failed.
  [[nodiscard]] bool done() const;

  /// Throws if the command failed.
  void wait() const;

  /// Waits, and gives the time that the command ran on the device. Needs Profiling::On.
  [[nodiscard]] double seconds() const;

private:
  friend detail::Access;
  explicit Event(std::shared_ptr<detail::EventState> state) : state_(std::move(state)) {}
  std::shared_ptr<detail::EventState> state_;
};

enum class Profiling : std::uint8_t { Off, On };

/// Runs commands in order. Only read, write and finish wait for the device, and they throw if an
/// earlier command failed.
class Queue {
public:
  explicit Queue(const Device& device, Profiling profiling = Profiling::Off);

  template <class... Arguments>
    requires(std::is_convertible_v<const Arguments&, Argument> && ...)
  Event launch(const Kernel& kernel, const Grid& grid, const Arguments&... arguments) {
    const std::array<Argument, sizeof...(Arguments)> list{Argument(arguments)...};
    return launchWith(kernel, grid, list);
  }

  /// The same, for a list of arguments that is made at run time.
  Event launchWith(const Kernel& kernel, const Grid& grid, std::span<const Argument> arguments);

  /// The two have the same size, and do not overlap.
  template <class T>
  Event copy(const Buffer<T>& from, const Buffer<T>& to) {
    return copyBytes(from.untyped_, to.untyped_);
  }

  template <class T>
  Event fill(const Buffer<T>& buffer, const std::type_identity_t<T>& value) {
    return fillBytes(buffer.untyped_, std::as_bytes(std::span(&value, 1)));
  }

  /// `from` has the buffer's size.
  template <class T>
  void write(const Buffer<T>& buffer, std::span<const std::type_identity_t<T>> from) {
    writeBytes(buffer.untyped_, std::as_bytes(from));
  }

  /// `to` has the buffer's size.
  template <class T>
  void read(const Buffer<T>& buffer, std::span<std::type_identity_t<T>> to) {
    readBytes(buffer.untyped_, std::as_writable_bytes(to));
  }

  template <class T>
  [[nodiscard]] std::vector<T> read(const Buffer<T>& buffer) {
    std::vector<T> contents(buffer.size());
    read(buffer, contents);
    return contents;
  }

  /// Later commands start only after `event`, which may be another queue's.
  void waitFor(const Event& event);

  /// Waits for every command so far.
  void finish();

private:
  friend detail::Access;
  Event copyBytes(const detail::UntypedBuffer& from, const detail::UntypedBuffer& to);
  Event fillBytes(const detail::UntypedBuffer& buffer, std::span<const std::byte> element);
  void writeBytes(const detail::UntypedBuffer& buffer, std::span<const std::byte> from);
  void readBytes(const detail::UntypedBuffer& buffer, std::span<std::byte> to);

  std::shared_ptr<detail::QueueState> state_;
};

} // namespace crosswarp
