// Every range of addresses that the runtime has handed out or been told of.
#pragma once

#include "api/cuda/graph.hpp"

namespace cw::cudart {

/// Keeps accounts only. The devices' allocators are the ones that reuse memory.
struct Pool {
  std::uint64_t used = 0;
  std::uint64_t usedHigh = 0;
  std::uint64_t releaseThreshold = 0;
  std::array<int, 3> reusePolicies{1, 1, 1};
};

struct Block {
  enum class Owner : std::uint8_t { Program, Registration, Runtime };

  Context* context;
  cudaMemoryType type;
  std::uint64_t size;
  runtime::Buffer buffer; ///< Null for registered memory that the device cannot reach.
  Owner owner = Owner::Program;
  std::shared_ptr<Pool> pool;
  bool isInGraph = false; ///< A graph may allocate it again, so it outlasts being freed.
  bool isLive = true;
};

/// By the address that the host knows.
std::map<std::uintptr_t, Block>& blocks();

/// A block, and an offset into it.
struct Location {
  Block* block = nullptr;
  std::uint64_t offset = 0;

  /// From here to the block's end. Null unless kernels of `context` can reach it.
  [[nodiscard]] runtime::Buffer viewFor(const Context& context) const;
};

Location locate(const void* pointer);

/// Null if `bytes` is 0.
void* allocate(Context& context, std::uint64_t bytes, cudaMemoryType type);
void release(const void* pointer);
void forgetMemory(const Context& context);

Action graphAllocation(Context& context, std::uint64_t bytes, void*& pointer);
Action graphRelease(void* pointer);

/// A box of bytes on either side of a copy.
struct Box {
  const void* start;
  runtime::Pitch pitch;
};

Action copyAction(const Box& to, const Box& from, const runtime::Extent& extent,
                  cudaMemcpyKind kind);
Action copyAction(const cudaMemcpy3DParms& described);
Action fillAction(const Box& to, const runtime::Extent& extent, ByteView pattern);

/// The synchronous form of a copy waits for it.
cudaError_t submitCopy(const std::function<cudaMemcpy3DParms()>& describe,
                       std::optional<cudaStream_t> stream);

} // namespace cw::cudart
