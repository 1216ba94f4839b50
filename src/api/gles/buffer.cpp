#include "api/gles/entry.hpp"
#include "api/gles/pixels.hpp"
#include "check/report.hpp"

namespace cw::gles {
namespace {

constexpr GLbitfield kReadWrite = GL_MAP_READ_BIT | GL_MAP_WRITE_BIT;
constexpr GLbitfield kLasting = GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
constexpr GLbitfield kInvalidating = GL_MAP_INVALIDATE_RANGE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT;
constexpr auto kNamed = named<&Shared::buffers>;

void bindBuffer(Context& c, GLenum target, GLuint name) {
  if (!findRow(kBufferTargets, &BufferTarget::target, target))
    badEnum(target);
  c.buffers[target] = c.shared->buffers.bind(name, c.version.isEs);
}

void setRange(Context& c, GLenum target, GLuint index, GLuint name, GLintptr offset,
              GLsizeiptr size) {
  const BufferTarget* row = findRow(kBufferTargets, &BufferTarget::target, target);
  if (!row || row->start == 0)
    badEnum(target);
  require(index < kMaxBindings, GL_INVALID_VALUE, "the index is beyond the last binding");
  const bool isBlock = target == GL_UNIFORM_BUFFER || target == GL_SHADER_STORAGE_BUFFER;
  require(name == 0 || (offset >= 0 && offset % (isBlock ? kOffsetAlignment : 4) == 0),
          GL_INVALID_VALUE, "the offset is negative or not aligned");
  c.ranges[{target, index}] = {c.shared->buffers.bind(name, c.version.isEs), offset, size};
}

void bindBufferRange(Context& c, GLenum target, GLuint index, GLuint name, GLintptr offset,
                     GLsizeiptr size) {
  require(name == 0 || size > 0, GL_INVALID_VALUE, "the size is not positive");
  setRange(c, target, index, name, offset, size);
  bindBuffer(c, target, name);
}

void bindBufferBase(Context& c, GLenum target, GLuint index, GLuint name) {
  setRange(c, target, index, name, 0, 0);
  bindBuffer(c, target, name);
}

void bindBuffersRange(Context& c, GLenum target, GLuint first, GLsizei count, const GLuint* names,
                      const GLintptr* offsets, const GLsizeiptr* sizes) {
  require(std::int64_t{first} + count <= kMaxBindings, GL_INVALID_OPERATION,
          "there are too few bindings");
  for (GLsizei index = 0; index < count; ++index)
    setRange(c, target, first + index, names ? names[index] : 0,
             names && offsets ? offsets[index] : 0, names && sizes ? sizes[index] : 0);
}

void bindBuffersBase(Context& c, GLenum target, GLuint first, GLsizei count, const GLuint* names) {
  bindBuffersRange(c, target, first, count, names, nullptr, nullptr);
}

void deleteBuffers(Context& c, GLsizei count, const GLuint* names) {
  c.shared->buffers.erase(count, names, [&](const std::shared_ptr<Buffer>& buffer) {
    buffer->access = 0;
    std::erase_if(c.buffers, [&](const auto& entry) { return entry.second == buffer; });
    std::erase_if(c.ranges, [&](const auto& entry) { return entry.second.buffer == buffer; });
  });
}

void specify(Context& c, Buffer& buffer, GLsizeiptr size, const void* contents, GLbitfield flags) {
  require(!buffer.isImmutable, GL_INVALID_OPERATION, "the buffer's storage is immutable");
  buffer.access = 0;
  buffer.mapping = {};
  buffer.data = {};
  buffer.flags = flags;
  buffer.data = (flags & GL_MAP_PERSISTENT_BIT) == 0
                    ? c.allocate(size)
                    : runtime::Buffer(
                          size, {.device = &c.queue.device(), .sharing = runtime::Sharing::Pinned});
  if (contents)
    c.upload(contents, buffer.data, {buffer.data.size()});
  else if (!check::enabled()) // Drivers give zeros, and the checker tells who counts on that.
    c.fill(buffer.data, Bytes(1));
}

void bufferData(Context& c, Buffer& buffer, GLsizeiptr size, const void* contents, GLenum usage) {
  if (usage < GL_STREAM_DRAW || usage > GL_DYNAMIC_COPY || usage % 4 == 3)
    badEnum(usage);
  require(size >= 0, GL_INVALID_VALUE, "the size is negative");
  specify(c, buffer, size, contents, kReadWrite | GL_DYNAMIC_STORAGE_BIT);
  buffer.usage = usage;
}

void bufferStorage(Context& c, Buffer& buffer, GLsizeiptr size, const void* contents,
                   GLbitfield flags) {
  require(size > 0, GL_INVALID_VALUE, "the size is not positive");
  require((flags & ~(kReadWrite | kLasting | GL_DYNAMIC_STORAGE_BIT | GL_CLIENT_STORAGE_BIT)) ==
                  0 &&
              (flags & kLasting) != GL_MAP_COHERENT_BIT &&
              ((flags & kLasting) == 0 || (flags & kReadWrite) != 0),
          GL_INVALID_VALUE, "these flags do not go together");
  specify(c, buffer, size, contents, flags);
  buffer.isImmutable = true;
  buffer.usage = GL_DYNAMIC_DRAW;
}

void bufferSubData(Context& c, Buffer& buffer, GLintptr offset, GLsizeiptr size, const void* from) {
  const runtime::Buffer range = buffer.range(offset, size);
  require(!buffer.isImmutable || (buffer.flags & GL_DYNAMIC_STORAGE_BIT) != 0, GL_INVALID_OPERATION,
          "the buffer lacks GL_DYNAMIC_STORAGE_BIT");
  if (from)
    c.upload(from, range, {range.size()});
}

void getBufferSubData(Context& c, Buffer& buffer, GLintptr offset, GLsizeiptr size, void* to) {
  if (const runtime::Buffer range = buffer.range(offset, size); size != 0)
    c.queue.copy(range, to, {range.size()});
  c.queue.finish();
}

template <auto kFind>
void copyBuffer(Context& c, GLuint source, GLuint target, GLintptr from, GLintptr to,
                GLsizeiptr size) {
  const runtime::Buffer read = kFind(c, source).range(from, size);
  const runtime::Buffer written = kFind(c, target).range(to, size);
  require(!read.overlaps(written), GL_INVALID_VALUE, "the two ranges overlap");
  if (size != 0)
    c.queue.copy(read, written, {read.size()});
}

void clearRange(Context& c, Buffer& buffer, GLenum internal, GLintptr offset, GLsizeiptr size,
                GLenum format, GLenum type, const void* pixel) {
  const Bytes texel = texelOf(bufferFormat(internal), format, type, pixel);
  require(offset % texel.size() == 0 && size % texel.size() == 0, GL_INVALID_VALUE,
          "the range is not of whole elements");
  c.fill(buffer.range(offset, size), texel);
}

void clearAll(Context& c, Buffer& buffer, GLenum internal, GLenum format, GLenum type,
              const void* pixel) {
  clearRange(c, buffer, internal, 0, static_cast<GLsizeiptr>(buffer.data.size()), format, type,
             pixel);
}

void* mapRange(Context& c, Buffer& buffer, GLintptr offset, GLsizeiptr size, GLbitfield access) {
  require((access & ~0xFFU) == 0, GL_INVALID_VALUE, "the access has an unknown bit");
  const runtime::Buffer range = buffer.range(offset, size);
  const bool reads = (access & GL_MAP_READ_BIT) != 0;
  const bool writes = (access & GL_MAP_WRITE_BIT) != 0;
  require(size > 0 && buffer.access == 0, GL_INVALID_OPERATION,
          "the range is empty, or the buffer is mapped");
  require(reads ? (access & (kInvalidating | GL_MAP_UNSYNCHRONIZED_BIT)) == 0 : writes,
          GL_INVALID_OPERATION, "these bits do not go together");
  require(writes || (access & GL_MAP_FLUSH_EXPLICIT_BIT) == 0, GL_INVALID_OPERATION,
          "only writes can be flushed");
  require((access & (kReadWrite | kLasting) & ~buffer.flags) == 0, GL_INVALID_OPERATION,
          "the buffer's storage does not allow this access");
  using enum runtime::MapAccess;
  const bool isLasting = (access & GL_MAP_PERSISTENT_BIT) != 0;
  runtime::Mapping mapping = c.queue.map(range, !writes                         ? Read
                                                : (access & kInvalidating) != 0 ? Overwrite
                                                                                : ReadWrite);
  if (isLasting) // The device works in this same memory.
    c.queue.unmap(mapping);
  c.queue.finish();
  buffer.mapping = std::move(mapping);
  buffer.access = access;
  return buffer.mapping.pointer;
}

void* mapAll(Context& c, Buffer& buffer, GLenum access) {
  if (access < GL_READ_ONLY || access > GL_READ_WRITE)
    badEnum(access);
  return mapRange(c, buffer, 0, static_cast<GLsizeiptr>(buffer.data.size()),
                  access - GL_READ_ONLY + 1);
}

GLboolean unmap(Context& c, Buffer& buffer) {
  require(buffer.access != 0, GL_INVALID_OPERATION, "the buffer is not mapped");
  c.queue.unmap(std::exchange(buffer.mapping, {}));
  buffer.access = 0;
  return GL_TRUE;
}

/// A lasting mapping is coherent, and any other is written back whole.
void flushRange(Context& /*c*/, Buffer& buffer, GLintptr offset, GLsizeiptr size) {
  require((buffer.access & GL_MAP_FLUSH_EXPLICIT_BIT) != 0, GL_INVALID_OPERATION,
          "the buffer is not mapped with GL_MAP_FLUSH_EXPLICIT_BIT");
  require(offset >= 0 && size >= 0 && std::uint64_t(offset) + size <= buffer.mapping.buffer.size(),
          GL_INVALID_VALUE, "the range leaves the mapping");
}

template <class T>
void getParameter(Context& /*c*/, Buffer& buffer, GLenum name, T* to) {
  const std::map<GLenum, std::uint64_t> all{
      {GL_BUFFER_SIZE, buffer.data.size()},
      {GL_BUFFER_USAGE, buffer.usage},
      {GL_BUFFER_ACCESS,
       buffer.access == 0 ? GL_READ_WRITE : GL_READ_ONLY - 1 + (buffer.access & kReadWrite)},
      {GL_BUFFER_ACCESS_FLAGS, buffer.access},
      {GL_BUFFER_MAPPED, buffer.access != 0},
      {GL_BUFFER_MAP_OFFSET, buffer.mapping.buffer.offset()},
      {GL_BUFFER_MAP_LENGTH, buffer.mapping.buffer.size()},
      {GL_BUFFER_IMMUTABLE_STORAGE, buffer.isImmutable},
      {GL_BUFFER_STORAGE_FLAGS, buffer.flags}};
  if (!all.contains(name))
    badEnum(name);
  *to = static_cast<T>(std::min<std::uint64_t>(all.at(name), std::numeric_limits<T>::max()));
}

void getPointer(Context& /*c*/, Buffer& buffer, GLenum name, void** to) {
  if (name != GL_BUFFER_MAP_POINTER)
    badEnum(name);
  *to = buffer.mapping.pointer;
}

/// Undefined contents may as well be the old ones.
void invalidate(Context& c, GLuint name, GLintptr offset, GLsizeiptr size) {
  std::ignore = c.shared->buffers.at(name, GL_INVALID_VALUE).range(offset, size);
}

#define CW_BOTH(bound, direct, function)                                                           \
  CW_GL(bound, via<boundBuffer, function>), CW_GL(direct, via<kNamed, function>)
const Entries kEntries{
    CW_GL(glGenBuffers, generate<&Shared::buffers>),
    CW_GL(glCreateBuffers, create<&Shared::buffers>),
    CW_GL(glIsBuffer, exists<&Shared::buffers>),
    CW_GL(glDeleteBuffers, deleteBuffers),
    CW_GL(glBindBuffer, bindBuffer),
    CW_GL(glBindBufferBase, bindBufferBase),
    CW_GL(glBindBufferRange, bindBufferRange),
    CW_GL(glBindBuffersBase, bindBuffersBase),
    CW_GL(glBindBuffersRange, bindBuffersRange),
    CW_GL(glCopyBufferSubData, copyBuffer<boundBuffer>),
    CW_GL(glCopyNamedBufferSubData, copyBuffer<kNamed>),
    CW_GL(glInvalidateBufferSubData, invalidate),
    CW_GL(
        glInvalidateBufferData, +[](Context& c, GLuint name) { invalidate(c, name, 0, 0); }),
    CW_BOTH(glBufferData, glNamedBufferData, bufferData),
    CW_BOTH(glBufferStorage, glNamedBufferStorage, bufferStorage),
    CW_BOTH(glBufferSubData, glNamedBufferSubData, bufferSubData),
    CW_BOTH(glGetBufferSubData, glGetNamedBufferSubData, getBufferSubData),
    CW_BOTH(glClearBufferData, glClearNamedBufferData, clearAll),
    CW_BOTH(glClearBufferSubData, glClearNamedBufferSubData, clearRange),
    CW_BOTH(glMapBuffer, glMapNamedBuffer, mapAll),
    CW_BOTH(glMapBufferRange, glMapNamedBufferRange, mapRange),
    CW_BOTH(glUnmapBuffer, glUnmapNamedBuffer, unmap),
    CW_BOTH(glFlushMappedBufferRange, glFlushMappedNamedBufferRange, flushRange),
    CW_BOTH(glGetBufferParameteriv, glGetNamedBufferParameteriv, getParameter<GLint>),
    CW_BOTH(glGetBufferParameteri64v, glGetNamedBufferParameteri64v, getParameter<GLint64>),
    CW_BOTH(glGetBufferPointerv, glGetNamedBufferPointerv, getPointer),
};

} // namespace

Buffer& boundBuffer(Context& c, GLenum target) {
  if (!findRow(kBufferTargets, &BufferTarget::target, target))
    badEnum(target);
  require(c.buffers[target] != nullptr, GL_INVALID_OPERATION, "no buffer is bound to the target");
  return *c.buffers[target];
}

runtime::Buffer Buffer::range(GLintptr offset, GLsizeiptr size, GLenum code) const {
  require(offset >= 0 && size >= 0 && std::uint64_t(offset) + size <= data.size(), code,
          "the range leaves the buffer");
  require(!mapping.buffer.overlaps(data.slice(offset, size)) ||
              (access & GL_MAP_PERSISTENT_BIT) != 0,
          GL_INVALID_OPERATION, "the range is mapped");
  return data.slice(offset, size);
}

runtime::Buffer BufferRange::data() const {
  if (!buffer || std::cmp_greater_equal(offset, buffer->data.size()))
    return {};
  const std::uint64_t rest = buffer->data.size() - offset;
  return buffer->data.slice(offset, size == 0 ? rest : std::min<std::uint64_t>(size, rest));
}

} // namespace cw::gles
