// Shared virtual memory. Only a device that works in host memory has it, so any host pointer will
// do, every kind is fine-grained, and mapping only orders commands.
#include "api/opencl/kernel.hpp"
#include "api/opencl/transfer.hpp"

#include <bit>
#include <cstdlib>

namespace cw::opencl {
namespace {

constexpr std::size_t kMaxAlignment = 4096;

void requireSharing(const Queue& queue) {
  require(queue.device().sharesMemory(), CL_INVALID_OPERATION);
}

void* allocateChecked(Context& context, cl_svm_mem_flags flags, std::size_t size,
                      cl_uint alignment) {
  constexpr cl_svm_mem_flags kAccess = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
  const cl_svm_mem_flags kind = flags & ~kAccess;
  const auto can = [&](const Device* device) {
    return device->sharesMemory() && size <= device->properties().maxAllocationBytes;
  };
  require(std::popcount(flags & kAccess) <= 1 &&
              (kind == 0 || (kind & ~CL_MEM_SVM_ATOMICS) == CL_MEM_SVM_FINE_GRAIN_BUFFER) &&
              size != 0 && std::popcount(alignment) <= 1 && alignment <= kMaxAlignment &&
              std::ranges::any_of(context.devices(), can),
          CL_INVALID_VALUE);
  return context.sharedMemory().allocate(size, alignment);
}

void* CL_API_CALL allocate(cl_context context, cl_svm_mem_flags flags, std::size_t size,
                           cl_uint alignment) {
  void* pointer = nullptr;
  statusOf([&] { pointer = allocateChecked(Context::from(context), flags, size, alignment); });
  return pointer;
}

void CL_API_CALL deallocate(cl_context context, void* pointer) {
  statusOf([&] { Context::from(context).sharedMemory().free(pointer); });
}

void enqueueFree(Queue& queue, Array<void*> list,
                 Notification<cl_command_queue, cl_uint, void**> notify, Ordering ordering) {
  requireSharing(queue);
  const std::span<void* const> given = list.items();
  const Command command(queue, CL_COMMAND_SVM_FREE, ordering);
  const runtime::EventPtr freed = runtime::Event::createUserEvent();
  queue.core()
      .marker(command.after())
      ->onStatus(runtime::EventStatus::Complete,
                 [freed, notify, owner = Ref(queue),
                  pointers = std::vector(given.begin(), given.end())](auto /*status*/) mutable {
                   notify(owner.handle(), pointers.size(), pointers.data());
                   if (!notify.function)
                     for (const void* pointer : pointers)
                       owner->context().sharedMemory().free(pointer);
                   freed->finish();
                 });
  command.conclude(queue.core().marker({&freed, 1}));
}

/// Memory that is not ours is borrowed.
runtime::Buffer viewOf(const Queue& queue, void* pointer, std::size_t size) {
  require(pointer, CL_INVALID_VALUE);
  if (const runtime::Buffer known = queue.context().sharedMemory().find(pointer))
    return known.slice(0, size);
  return size == 0 ? runtime::Buffer() : runtime::Buffer(size, {.hostMemory = pointer});
}

void copyMemory(Queue& queue, cl_bool blocking, void* to, const void* from, std::size_t size,
                Ordering ordering) {
  requireSharing(queue);
  const runtime::Place source = hostPlace(from);
  const runtime::Buffer target = viewOf(queue, to, size);
  const auto [low, high] =
      std::minmax({reinterpret_cast<std::uintptr_t>(from), reinterpret_cast<std::uintptr_t>(to)});
  require(high - low >= size, CL_MEM_COPY_OVERLAP);
  copy(queue, CL_COMMAND_SVM_MEMCPY, source, target, {size}, blocking, ordering);
}

void fill(Queue& queue, void* pointer, const void* pattern, std::size_t patternSize,
          std::size_t size, Ordering ordering) {
  requireSharing(queue);
  require(pattern && patternSize != 0 &&
              reinterpret_cast<std::uintptr_t>(pointer) % patternSize == 0,
          CL_INVALID_VALUE);
  const Command command(queue, CL_COMMAND_SVM_MEMFILL, ordering);
  command.conclude(queue.core().fill(viewOf(queue, pointer, size),
                                     {static_cast<const std::byte*>(pattern), patternSize},
                                     command.after()));
}

void order(Queue& queue, cl_command_type type, bool isValid, const Ordering& ordering,
           bool blocking = false) {
  requireSharing(queue);
  require(isValid, CL_INVALID_VALUE);
  const Command command(queue, type, ordering);
  command.conclude(queue.core().marker(command.after()), blocking);
}

void map(Queue& queue, cl_bool blocking, cl_map_flags flags, void* pointer, std::size_t size,
         Ordering ordering) {
  const bool isKnown =
      flags <= (CL_MAP_READ | CL_MAP_WRITE) || flags == CL_MAP_WRITE_INVALIDATE_REGION;
  order(queue, CL_COMMAND_SVM_MAP, pointer && size != 0 && isKnown, ordering, blocking);
}

void unmap(Queue& queue, void* pointer, Ordering ordering) {
  order(queue, CL_COMMAND_SVM_UNMAP, pointer, ordering);
}

void migrate(Queue& queue, Array<const void*> list, const std::size_t* sizes,
             cl_mem_migration_flags flags, Ordering ordering) {
  bool isValid = flags <= (CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
  for (const void* pointer : list.nonEmptyItems()) {
    const runtime::Buffer known = queue.context().sharedMemory().find(pointer);
    const std::size_t size = sizes ? *sizes++ : 0;
    isValid &= pointer && (!known || size <= known.size());
  }
  order(queue, CL_COMMAND_SVM_MIGRATE_MEM, isValid, ordering);
}

void requireSharing(const Kernel& kernel) {
  require(std::ranges::any_of(kernel.context().devices(), &Device::sharesMemory),
          CL_INVALID_OPERATION);
}

void setPointerArgument(Kernel& kernel, cl_uint index, const void* pointer) {
  requireSharing(kernel);
  kernel.setPointer(index, pointer);
}

/// A kernel can reach all host memory without being told.
void setExecutionInfo(Kernel& kernel, cl_kernel_exec_info name, std::size_t size,
                      const void* value) {
  requireSharing(kernel);
  require(name == CL_KERNEL_EXEC_INFO_SVM_PTRS
              ? size % sizeof(void*) == 0 && (value || size == 0)
              : name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && value &&
                    size == sizeof(cl_bool),
          CL_INVALID_VALUE);
}

} // namespace

void* SharedMemory::allocate(std::size_t size, std::size_t alignment) {
  alignment = std::max(alignment, runtime::kBufferAlignment);
  void* pointer = std::aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
  require(pointer, CL_OUT_OF_HOST_MEMORY);
  const runtime::Buffer buffer(size, {.hostMemory = pointer});
  buffer.onRelease([pointer] { std::free(pointer); });
  const std::scoped_lock lock(mutex_);
  allocations_.emplace(pointer, buffer);
  return pointer;
}

void SharedMemory::free(const void* pointer) {
  const std::scoped_lock lock(mutex_);
  allocations_.erase(pointer);
}

runtime::Buffer SharedMemory::find(const void* pointer) const {
  const std::scoped_lock lock(mutex_);
  const auto next = allocations_.upper_bound(pointer);
  if (next == allocations_.begin())
    return {};
  const auto& [start, buffer] = *std::prev(next);
  const std::uint64_t offset =
      reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(start);
  return offset < buffer.size() ? buffer.slice(offset, buffer.size() - offset) : runtime::Buffer();
}

void addSharedMemoryCalls(cl_icd_dispatch& table) {
  table.clSVMAlloc = allocate;
  table.clSVMFree = deallocate;
  table.clEnqueueSVMFree = entry<enqueueFree>;
  table.clEnqueueSVMMemcpy = entry<copyMemory>;
  table.clEnqueueSVMMemFill = entry<fill>;
  table.clEnqueueSVMMap = entry<map>;
  table.clEnqueueSVMUnmap = entry<unmap>;
  table.clEnqueueSVMMigrateMem = entry<migrate>;
  table.clSetKernelArgSVMPointer = entry<setPointerArgument>;
  table.clSetKernelExecInfo = entry<setExecutionInfo>;
}

} // namespace cw::opencl
