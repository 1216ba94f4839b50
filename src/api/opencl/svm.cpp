// The calls on shared virtual memory. On the CPU any host pointer will do.
#include "api/opencl/kernel.hpp"
#include "api/opencl/transfer.hpp"

#include <bit>
#include <cstring>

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
    return (kind == 0 ? device->sharesMemory() : device->sharesAllMemory()) &&
           size <= device->properties().maxAllocationBytes;
  };
  require(std::popcount(flags & kAccess) <= 1 &&
              (kind == 0 || (kind & ~CL_MEM_SVM_ATOMICS) == CL_MEM_SVM_FINE_GRAIN_BUFFER) &&
              size != 0 && std::popcount(alignment) <= 1 && alignment <= kMaxAlignment &&
              std::ranges::any_of(context.devices(), can),
          CL_INVALID_VALUE);
  const auto gpu = std::ranges::find_if(context.devices(), [&](const Device* device) {
    return can(device) && !device->sharesAllMemory();
  });
  return context.sharedMemory().allocate(
      size, alignment, gpu == context.devices().end() ? nullptr : &(*gpu)->core());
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

/// A command that the host carries out. Its work is done even if a command that it follows fails.
runtime::EventPtr onHost(Queue& queue, const Command& command, std::function<void()> work) {
  const runtime::EventPtr done = runtime::Event::createUserEvent();
  const runtime::EventPtr start = queue.core().marker(command.after());
  start->onStatus(runtime::EventStatus::Complete, [done, work = std::move(work)](auto /*status*/) {
    work();
    done->finish();
  });
  return queue.core().marker(std::array{start, done});
}

void enqueueFree(Queue& queue, Array<void*> list,
                 Notification<cl_command_queue, cl_uint, void**> notify, Ordering ordering) {
  requireSharing(queue);
  const std::span<void* const> given = list.items();
  const Command command(queue, CL_COMMAND_SVM_FREE, ordering);
  command.conclude(onHost(
      queue, command,
      [notify, owner = Ref(queue), pointers = std::vector(given.begin(), given.end())]() mutable {
        notify(owner.handle(), pointers.size(), pointers.data());
        if (!notify.function)
          for (const void* pointer : pointers)
            owner->context().sharedMemory().free(pointer);
      }));
}

/// Memory that is not ours is borrowed, if the device can use it.
runtime::Buffer viewOf(const Queue& queue, void* pointer, std::size_t size) {
  require(pointer, CL_INVALID_VALUE);
  if (const runtime::Buffer known = queue.context().sharedMemory().find(pointer))
    return known.slice(0, size);
  require(queue.device().sharesAllMemory(), CL_INVALID_VALUE);
  return size == 0 ? runtime::Buffer() : runtime::Buffer(size, {.hostMemory = pointer});
}

void copyMemory(Queue& queue, cl_bool blocking, void* to, const void* from, std::size_t size,
                Ordering ordering) {
  requireSharing(queue);
  const auto placeOf = [&](const void* pointer) {
    const runtime::Buffer known = queue.context().sharedMemory().find(pointer);
    return known ? known : hostPlace(pointer);
  };
  const runtime::Place source = placeOf(from);
  const runtime::Place target = placeOf(to);
  const auto [low, high] =
      std::minmax({reinterpret_cast<std::uintptr_t>(from), reinterpret_cast<std::uintptr_t>(to)});
  require(high - low >= size, CL_MEM_COPY_OVERLAP);
  if (source.buffer || target.buffer) {
    copy(queue, CL_COMMAND_SVM_MEMCPY, source, target, {size}, blocking, ordering);
    return;
  }
  const Command command(queue, CL_COMMAND_SVM_MEMCPY, ordering);
  command.conclude(onHost(queue, command, [=] { std::memcpy(to, from, size); }), blocking);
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

void map(Queue& queue, cl_bool blocking, cl_map_flags flags, void* pointer, std::size_t size,
         Ordering ordering) {
  requireSharing(queue);
  const runtime::MapAccess access = mapAccess(flags);
  const Command command(queue, CL_COMMAND_SVM_MAP, ordering);
  const runtime::Mapping mapping =
      queue.core().map(viewOf(queue, pointer, size), access, command.after());
  if (queue.context().sharedMemory().find(pointer))
    queue.context().sharedMemory().addMapping(mapping);
  command.conclude(mapping.ready, blocking);
}

void unmap(Queue& queue, void* pointer, Ordering ordering) {
  requireSharing(queue);
  require(pointer, CL_INVALID_VALUE);
  const Command command(queue, CL_COMMAND_SVM_UNMAP, ordering);
  const auto mapping = queue.context().sharedMemory().takeMapping(pointer);
  command.conclude(queue.core().unmap(mapping.value_or(runtime::Mapping()), command.after()));
}

void migrate(Queue& queue, Array<const void*> list, const std::size_t* sizes,
             cl_mem_migration_flags flags, Ordering ordering) {
  requireSharing(queue);
  bool isValid = flags <= (CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
  for (const void* pointer : list.nonEmptyItems()) {
    const runtime::Buffer known = queue.context().sharedMemory().find(pointer);
    const std::size_t size = sizes ? *sizes++ : 0;
    isValid &= pointer && (!known || size <= known.size());
  }
  require(isValid, CL_INVALID_VALUE);
  const Command command(queue, CL_COMMAND_SVM_MIGRATE_MEM, ordering);
  command.conclude(queue.core().migrate({}, /*keepContents=*/true, command.after()));
}

void requireSharing(const Kernel& kernel) {
  require(std::ranges::any_of(kernel.context().devices(), &Device::sharesMemory),
          CL_INVALID_OPERATION);
}

void setPointerArgument(Kernel& kernel, cl_uint index, const void* pointer) {
  requireSharing(kernel);
  kernel.setPointer(index, pointer);
}

void setExecutionInfo(Kernel& kernel, cl_kernel_exec_info name, std::size_t size,
                      const void* value) {
  requireSharing(kernel);
  if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS) {
    require(size % sizeof(void*) == 0 && (value || size == 0), CL_INVALID_VALUE);
    kernel.setIndirect({static_cast<const void* const*>(value), size / sizeof(void*)});
    return;
  }
  require(name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && value && size == sizeof(cl_bool),
          CL_INVALID_VALUE);
  require(!*static_cast<const cl_bool*>(value) ||
              std::ranges::any_of(kernel.context().devices(), &Device::sharesAllMemory),
          CL_INVALID_OPERATION);
}

} // namespace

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
