// Memory that is allocated and freed in the order of a stream or a graph. It exists from the call
// that allocates it, which is never later than its turn.
#include "api/cuda/memory.hpp"
#include "api/cuda/stream.hpp"

namespace cw::cudart {
namespace {

using Pools = Handles<cudaMemPool_t, Pool>;

void charge(Block& block, const std::shared_ptr<Pool>& pool) {
  block.pool = pool;
  block.isLive = true;
  pool->used += block.size;
  pool->usedHigh = std::max(pool->usedHigh, pool->used);
}

void* allocateInOrder(Stream& stream, std::uint64_t bytes, const std::shared_ptr<Pool>& pool) {
  void* pointer = nullptr;
  if (bytes != 0 && stream.point.isActive()) {
    stream.submit(graphAllocation(stream.context, bytes, pointer));
    return pointer;
  }
  pointer = allocate(stream.context, bytes, cudaMemoryTypeDevice);
  if (pointer)
    charge(*locate(pointer).block, pool);
  return pointer;
}

} // namespace

Action graphAllocation(Context& context, std::uint64_t bytes, void*& pointer) {
  require(bytes != 0);
  pointer = allocate(context, bytes, cudaMemoryTypeDevice);
  Block& created = *locate(pointer).block;
  created.isInGraph = true;
  created.isLive = false;
  const std::shared_ptr<void> owner(pointer, [](void* address) {
    if (Block* block = locate(address).block; block && block->isInGraph) {
      block->isInGraph = false;
      if (!block->isLive)
        release(address);
    }
  });
  return {cudaGraphNodeTypeMemAlloc, [owner](Stream& stream) {
            if (Block& block = at(locate(owner.get()).block); !block.isLive)
              charge(block, stream.context.graphPool);
          }};
}

Action graphRelease(void* pointer) {
  const auto [block, offset] = locate(pointer);
  require(block && offset == 0 && block->owner == Block::Owner::Program);
  return {cudaGraphNodeTypeMemFree, [pointer](Stream& stream) {
            // Earlier work may reach it through pointers of which the queue knows nothing.
            if (const Block* freed = locate(pointer).block)
              stream.mark()->onStatus(runtime::EventStatus::Complete,
                                      [kept = freed->buffer](runtime::EventStatus) {});
            release(pointer);
          }};
}

} // namespace cw::cudart

using namespace cw::cudart;

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
  return guarded(
      [&] { at(pointer) = allocateInOrder(*streamOf(stream), bytes, current().currentPool); });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return guarded(
      [&] { at(pointer) = allocateInOrder(*streamOf(stream), bytes, Pools::find(pool)); });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return guarded([&] {
    if (pointer)
      streamOf(stream)->submit(graphRelease(pointer));
  });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return guarded([&] { at(pool) = Pools::add(contextOf(device).defaultPool); });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return guarded([&] { at(pool) = Pools::add(contextOf(device).currentPool); });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return guarded([&] { contextOf(device).currentPool = Pools::find(pool); });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return guarded([&] {
    contextOf(at(properties).location.id);
    at(pool) = Pools::add(std::make_shared<Pool>());
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return guarded([&] {
    Context& context = current();
    require(Pools::find(pool) != context.defaultPool);
    if (Pools::find(pool) == context.currentPool)
      context.currentPool = context.defaultPool;
    Pools::remove(pool);
  });
}

// A pool reserves no more than it uses, so there is never anything to trim.

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t /*keep*/) {
  return guarded([&] { Pools::find(pool); });
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
  return guarded([&] { contextOf(device); });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return guarded([&] {
    Pool& pool = *Pools::find(handle);
    require(value && attribute >= cudaMemPoolReuseFollowEventDependencies);
    if (attribute < cudaMemPoolAttrReleaseThreshold) {
      pool.reusePolicies[attribute - 1] = *static_cast<int*>(value);
    } else if (attribute == cudaMemPoolAttrReleaseThreshold) {
      pool.releaseThreshold = *static_cast<std::uint64_t*>(value);
    } else {
      require(attribute == cudaMemPoolAttrReservedMemHigh ||
              attribute == cudaMemPoolAttrUsedMemHigh);
      pool.usedHigh = pool.used;
    }
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return guarded([&] {
    const Pool& pool = *Pools::find(handle);
    require(value && attribute >= cudaMemPoolReuseFollowEventDependencies &&
            attribute <= cudaMemPoolAttrUsedMemHigh);
    const bool isHigh =
        attribute == cudaMemPoolAttrReservedMemHigh || attribute == cudaMemPoolAttrUsedMemHigh;
    if (attribute < cudaMemPoolAttrReleaseThreshold)
      *static_cast<int*>(value) = pool.reusePolicies[attribute - 1];
    else if (attribute == cudaMemPoolAttrReleaseThreshold)
      *static_cast<std::uint64_t*>(value) = pool.releaseThreshold;
    else
      *static_cast<std::uint64_t*>(value) = isHigh ? pool.usedHigh : pool.used;
  });
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute,
                                           void* value) {
  return guarded([&] {
    const Pool& pool = *contextOf(device).graphPool;
    const bool isHigh =
        attribute == cudaGraphMemAttrUsedMemHigh || attribute == cudaGraphMemAttrReservedMemHigh;
    at(static_cast<std::uint64_t*>(value)) = isHigh ? pool.usedHigh : pool.used;
  });
}
