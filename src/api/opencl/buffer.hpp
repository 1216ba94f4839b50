#pragma once

#include "api/opencl/context.hpp"
#include "api/opencl/image.hpp"
#include "runtime/queue.hpp"

namespace cw::opencl {

/// Throws CL_INVALID_VALUE unless they suit a new memory object.
void validateFlags(cl_mem_flags flags);

/// An object over another's memory has that one's access, or less if `flags` say so.
cl_mem_flags inheritFlags(cl_mem_flags parent, cl_mem_flags flags);

/// Throws CL_INVALID_HOST_PTR.
runtime::BufferOptions optionsFor(const Context& context, cl_mem_flags flags, void* host);

/// Any memory object: an image is a buffer with an Image.
class Buffer final : public ObjectOf<Buffer, cl_mem, CL_INVALID_MEM_OBJECT> {
public:
  /// `hostMemory` is null without CL_MEM_USE_HOST_PTR.
  Buffer(Context& context, cl_mem_flags flags, runtime::Buffer core, void* hostMemory,
         Properties<cl_mem_properties> properties, std::optional<Image> image = {});

  /// A sub-buffer.
  Buffer(Buffer& parent, cl_mem_flags flags, const cl_buffer_region& region);

  /// An image of its parent's memory.
  Buffer(Buffer& parent, cl_mem_flags flags, Image image, Properties<cl_mem_properties> properties);

  [[nodiscard]] const Image* image() const { return image_ ? &*image_ : nullptr; }
  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] const Ref<Buffer>& parent() const { return parent_; }
  [[nodiscard]] cl_mem_flags flags() const { return flags_; }
  [[nodiscard]] void* hostMemory() const { return hostMemory_; }
  [[nodiscard]] const Properties<cl_mem_properties>& properties() const { return properties_; }
  [[nodiscard]] const runtime::Buffer& core() const { return core_; }

  // Each throws CL_INVALID_OPERATION if the buffer's flags forbid it.
  void requireHostReadable() const;
  void requireHostWritable() const;

  /// `callback` runs once this object and every command that uses it are gone.
  void onDestruction(std::function<void()> callback);

  void addMapping(runtime::Mapping mapping);
  /// Forgets the latest mapping at `pointer`. Throws CL_INVALID_VALUE if there is none.
  [[nodiscard]] runtime::Mapping takeMapping(const void* pointer);
  [[nodiscard]] cl_uint mappingCount() const;

private:
  Ref<Context> context_;
  Ref<Buffer> parent_;
  DestructorCallbacks destructorCallbacks_;
  cl_mem_flags flags_;
  std::byte* hostMemory_;
  Properties<cl_mem_properties> properties_;
  runtime::Buffer core_;
  std::optional<Image> image_;

  mutable std::mutex mutex_;
  std::vector<runtime::Mapping> mappings_;
};

} // namespace cw::opencl
