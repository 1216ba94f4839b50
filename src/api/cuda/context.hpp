// What the runtime keeps for each device.
#pragma once

#include "api/cuda/entry.hpp"
#include "runtime/queue.hpp"

#include <array>
#include <map>

namespace cw::cudart {

class Stream;
struct Pool;

/// The objects behind one type of handle, which is their address.
template <class Handle, class Object>
class Handles {
public:
  static Handle add(std::shared_ptr<Object> object) {
    auto* handle = reinterpret_cast<Handle>(object.get());
    all()[handle] = std::move(object);
    return handle;
  }

  static std::shared_ptr<Object> find(Handle handle,
                                      cudaError_t otherwise = cudaErrorInvalidResourceHandle) {
    const auto found = all().find(handle);
    require(found != all().end(), otherwise);
    return found->second;
  }

  static void remove(Handle handle, cudaError_t otherwise = cudaErrorInvalidResourceHandle) {
    const std::shared_ptr<Object> last = find(handle, otherwise);
    all().erase(handle);
  }

  static std::map<Handle, std::shared_ptr<Object>>& all() {
    static auto& objects = *new std::map<Handle, std::shared_ptr<Object>>;
    return objects;
  }
};

struct Context {
  Context(runtime::Device& device, int ordinal);

  /// Waits for every stream.
  void synchronise();

  /// Calls `wait` without the lock. A fault of the device is then sticky.
  void await(const std::function<void()>& wait);

  runtime::Device& device;
  int ordinal;
  cudaDeviceProp properties;
  unsigned flags = 0;
  cudaFuncCache cachePreference = cudaFuncCachePreferNone;
  std::array<std::size_t, cudaLimitPersistingL2CacheSize + 1> limits{1024, 1 << 20, 8 << 20, 2,
                                                                     2048, 64,      0};

  cudaError_t sticky = cudaSuccess;
  bool mayAssert = false; ///< A kernel with an assertion may be running.
  std::shared_ptr<Stream> legacyStream;
  std::vector<std::shared_ptr<Stream>> streams; ///< Also those destroyed while they were busy.
  std::shared_ptr<Pool> defaultPool;
  std::shared_ptr<Pool> currentPool;
  std::shared_ptr<Pool> graphPool;
  runtime::Buffer heap;
};

/// One for each device of the best kind that can run the program.
std::vector<std::unique_ptr<Context>>& contexts();

Context& contextOf(int ordinal);

/// This thread's. Throws its sticky error, if it has one.
Context& current();

cudaError_t stickyError();

cudaDeviceProp describe(const runtime::Device& device);

} // namespace cw::cudart
