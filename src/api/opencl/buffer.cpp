#include "api/opencl/buffer.hpp"

#include "api/opencl/entry.hpp"

#include <bit>

namespace cw::opencl {
namespace {

constexpr cl_mem_flags kKernelAccess = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags kHostAccess =
    CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags kStorage =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

void requireFlags(cl_mem_flags flags, cl_mem_flags allowed) {
  const bool usesHostMemory = flags & CL_MEM_USE_HOST_PTR;
  require((flags & ~allowed) == 0 && std::popcount(flags & kKernelAccess) <= 1 &&
              std::popcount(flags & kHostAccess) <= 1 &&
              (!usesHostMemory || (flags & kStorage) == CL_MEM_USE_HOST_PTR),
          CL_INVALID_VALUE);
}

cl_mem createBufferWithProperties(Context& context, const cl_mem_properties* list,
                                  cl_mem_flags flags, std::size_t size, void* host) {
  Properties<cl_mem_properties> properties(list, {}, CL_INVALID_PROPERTY);
  validateFlags(flags);
  const Devices& devices = context.devices();
  const auto fits = [&](Device* device) { return size <= device->properties().maxAllocationBytes; };
  require(size != 0 && std::ranges::any_of(devices, fits), CL_INVALID_BUFFER_SIZE);
  const runtime::BufferOptions options = optionsFor(context, flags, host);
  const runtime::Buffer shared = context.sharedMemory().find(options.hostMemory);
  require(!shared || size <= shared.size(), CL_INVALID_BUFFER_SIZE);
  return make<Buffer>(context, flags,
                      shared ? shared.slice(0, size) : runtime::Buffer(size, options),
                      options.hostMemory, std::move(properties))
      ->share();
}

cl_mem createBuffer(Context& context, cl_mem_flags flags, std::size_t size, void* host) {
  return createBufferWithProperties(context, nullptr, flags, size, host);
}

cl_mem createSubBuffer(Buffer& parent, cl_mem_flags flags, cl_buffer_create_type type,
                       const void* description) {
  require(!parent.parent() && !parent.image(), CL_INVALID_MEM_OBJECT);
  require(type == CL_BUFFER_CREATE_TYPE_REGION && description, CL_INVALID_VALUE);
  const auto& region = *static_cast<const cl_buffer_region*>(description);
  require(region.size != 0, CL_INVALID_BUFFER_SIZE);
  const Ref<Buffer> buffer = make<Buffer>(parent, inheritFlags(parent.flags(), flags), region);
  // After the constructor, since a region out of bounds is the graver error.
  require(region.origin % runtime::kBufferAlignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET);
  return buffer->share();
}

Answer getBufferInfo(Buffer& buffer, cl_mem_info name) {
  const Image* image = buffer.image();
  // clang-format off
  switch (name) {
  case CL_MEM_TYPE:                 return image ? image->type : CL_MEM_OBJECT_BUFFER;
  case CL_MEM_FLAGS:                return buffer.flags();
  case CL_MEM_SIZE:                 return image ? image->level().pitch.slice * image->level().size[2]
                                                 : buffer.core().size();
  case CL_MEM_OFFSET:               return image || !buffer.parent() ? 0
                                           : buffer.core().offset() - buffer.parent()->core().offset();
  case CL_MEM_HOST_PTR:             return buffer.hostMemory();
  case CL_MEM_MAP_COUNT:            return buffer.mappingCount();
  case CL_MEM_REFERENCE_COUNT:      return buffer.referenceCount();
  case CL_MEM_CONTEXT:              return buffer.context().handle();
  case CL_MEM_ASSOCIATED_MEMOBJECT: return buffer.parent().handle();
  case CL_MEM_PROPERTIES:           return Answer::array(buffer.properties().list());
  case CL_MEM_USES_SVM_POINTER:
    return static_cast<bool>(buffer.context().sharedMemory().find(buffer.hostMemory()));
  }
  // clang-format on
  fail(CL_INVALID_VALUE);
}

void setDestructorCallback(Buffer& buffer, Notification<cl_mem> notify) {
  require(notify.function, CL_INVALID_VALUE);
  // Holding the context puts its own callbacks after this one.
  buffer.onDestruction(
      [notify, handle = buffer.handle(), context = Ref(buffer.context())] { notify(handle); });
}

} // namespace

void validateFlags(cl_mem_flags flags) {
  requireFlags(flags, kKernelAccess | kHostAccess | kStorage);
}

cl_mem_flags inheritFlags(cl_mem_flags parent, cl_mem_flags flags) {
  requireFlags(flags, kKernelAccess | kHostAccess);
  const auto narrow = [&](cl_mem_flags group, cl_mem_flags widest, cl_mem_flags narrowest) {
    const cl_mem_flags had = parent & group;
    const cl_mem_flags wanted = flags & group;
    if (wanted == 0)
      return had;
    require(wanted == had || had == 0 || had == widest || wanted == narrowest, CL_INVALID_VALUE);
    return wanted;
  };
  return narrow(kKernelAccess, CL_MEM_READ_WRITE, 0) |
         narrow(kHostAccess, 0, CL_MEM_HOST_NO_ACCESS) | (parent & kStorage);
}

runtime::BufferOptions optionsFor(const Context& context, cl_mem_flags flags, void* host) {
  const bool needsPointer = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
  require(needsPointer == (host != nullptr), CL_INVALID_HOST_PTR);
  return {.device = context.devices().size() == 1 ? &context.devices().front()->core() : nullptr,
          .contents = flags & CL_MEM_COPY_HOST_PTR ? host : nullptr,
          .hostMemory = flags & CL_MEM_USE_HOST_PTR ? host : nullptr,
          .isReadOnly = (flags & CL_MEM_READ_ONLY) != 0};
}

Buffer::Buffer(Context& context, cl_mem_flags flags, runtime::Buffer core, void* hostMemory,
               Properties<cl_mem_properties> properties, std::optional<Image> image)
    : context_(context), flags_(flags == 0 ? CL_MEM_READ_WRITE : flags),
      hostMemory_(static_cast<std::byte*>(hostMemory)), properties_(std::move(properties)),
      core_(std::move(core)), image_(std::move(image)) {}

Buffer::Buffer(Buffer& parent, cl_mem_flags flags, Image image,
               Properties<cl_mem_properties> properties)
    : context_(parent.context_), parent_(parent), flags_(flags), hostMemory_(parent.hostMemory_),
      properties_(std::move(properties)), core_(image.level().texels), image_(std::move(image)) {}

Buffer::Buffer(Buffer& parent, cl_mem_flags flags, const cl_buffer_region& region)
    : context_(parent.context_), parent_(parent), flags_(flags),
      hostMemory_(parent.hostMemory_ ? parent.hostMemory_ + region.origin : nullptr),
      core_(parent.core_.slice(region.origin, region.size)) {}

void Buffer::requireHostReadable() const {
  require(!(flags_ & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)), CL_INVALID_OPERATION);
}

void Buffer::requireHostWritable() const {
  require(!(flags_ & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)), CL_INVALID_OPERATION);
}

void Buffer::onDestruction(std::function<void()> callback) {
  // Shared virtual memory outlives the object, and is often freed by such a callback.
  if (context_->sharedMemory().find(hostMemory_))
    destructorCallbacks_.add(std::move(callback));
  else
    core_.onRelease(std::move(callback));
}

void Buffer::addMapping(runtime::Mapping mapping) {
  const std::scoped_lock lock(mutex_);
  mappings_.push_back(std::move(mapping));
}

runtime::Mapping Buffer::takeMapping(const void* pointer) {
  const std::scoped_lock lock(mutex_);
  const auto found =
      std::ranges::find(mappings_.rbegin(), mappings_.rend(), pointer, &runtime::Mapping::pointer);
  require(found != mappings_.rend(), CL_INVALID_VALUE);
  runtime::Mapping mapping = std::move(*found);
  mappings_.erase(std::prev(found.base()));
  return mapping;
}

cl_uint Buffer::mappingCount() const {
  const std::scoped_lock lock(mutex_);
  return mappings_.size();
}

void addBufferCalls(cl_icd_dispatch& table) {
  table.clCreateBuffer = entry<createBuffer>;
  table.clCreateBufferWithProperties = entry<createBufferWithProperties>;
  table.clCreateSubBuffer = entry<createSubBuffer>;
  table.clRetainMemObject = entry<retain<Buffer>>;
  table.clReleaseMemObject = entry<release<Buffer>>;
  table.clGetMemObjectInfo = entry<getBufferInfo>;
  table.clSetMemObjectDestructorCallback = entry<setDestructorCallback>;
}

} // namespace cw::opencl
