// Setting and reading the uniforms that are in no block.
#include "api/gles/entry.hpp"
#include "api/gles/program.hpp"

#include <cstring>

namespace cw::gles {
namespace {

using Kind = spirv::Type::Kind;

/// Null if the call is to be ignored.
const Slot* slotAt(const Program& program, GLint location) {
  if (location == -1)
    return nullptr;
  require(program.executable && program.executable->slots.contains(location), GL_INVALID_OPERATION,
          "the program has no uniform at this location");
  const Slot& slot = program.executable->slots.at(location);
  return slot.type ? &slot : nullptr;
}

template <class T>
bool accepts(const spirv::Type& type, unsigned columns, unsigned rows) {
  const spirv::Type& scalar = type.scalar();
  const bool isMatrix = type.kind == Kind::Matrix;
  if (columns != (isMatrix ? type.count : 1) ||
      rows != (isMatrix ? type.element->count : type.count))
    return false;
  if (type.isOpaque())
    return std::is_same_v<T, GLint>;
  if (scalar.kind == Kind::Bool)
    return !std::is_same_v<T, GLdouble>;
  return scalar.size == sizeof(T) &&
         (std::is_floating_point_v<T>
              ? scalar.kind == Kind::Float
              : scalar.kind == Kind::Integer && scalar.isSigned == std::is_signed_v<T>);
}

template <class T>
void set(Program& program, GLint location, GLsizei count, unsigned columns, unsigned rows,
         bool transposes, const T* values) {
  require(count >= 0, GL_INVALID_VALUE, "the count is negative");
  const Slot* first = slotAt(program, location);
  if (!first)
    return;
  require(accepts<T>(*first->type, columns, rows) && (count <= 1 || first->isArray),
          GL_INVALID_OPERATION, "the uniform has another type");
  for (GLint element = 0; element < std::min(count, first->rest);
       ++element, values += columns * rows) {
    const Slot& slot = program.executable->slots.at(location + element);
    Setting& setting = program.executable->settings[slot.parameter];
    if (slot.type->isOpaque()) {
      require(static_cast<std::uint64_t>(*values) < kMaxBindings, GL_INVALID_VALUE,
              "there is no such unit");
      setting.binding = static_cast<GLuint>(*values);
      continue;
    }
    const spirv::Type& scalar = slot.type->scalar();
    for (unsigned index = 0; index < columns * rows; ++index) {
      const T& value = values[transposes ? (index % rows * columns) + (index / rows) : index];
      const GLuint truth = value != 0;
      const void* from = scalar.kind == Kind::Bool ? static_cast<const void*>(&truth) : &value;
      std::byte* to = &setting.bytes[slot.offset + (index * scalar.size)];
      if (std::memcmp(to, from, scalar.size) != 0)
        setting.uploaded = {};
      std::memcpy(to, from, scalar.size);
    }
  }
}

template <class T, unsigned kRows>
void setVectors(Context& /*c*/, Program& program, GLint location, GLsizei count, const T* values) {
  set(program, location, count, 1, kRows, false, values);
}

template <class T, class... More>
void setScalars(Context& /*c*/, Program& program, GLint location, T first, More... more) {
  set(program, location, 1, 1, 1 + sizeof...(more), false, std::array{first, more...}.data());
}

template <class T, unsigned kColumns, unsigned kRows>
void setMatrices(Context& /*c*/, Program& program, GLint location, GLsizei count,
                 GLboolean transposes, const T* values) {
  set(program, location, count, kColumns, kRows, transposes != GL_FALSE, values);
}

template <auto kFunction>
struct OnCurrent;

template <class... Arguments, void (*kFunction)(Context&, Program&, Arguments...)>
struct OnCurrent<kFunction> {
  static void call(Context& c, Arguments... arguments) {
    Program* program = c.program || !c.pipeline ? c.program.get() : c.pipeline->active.get();
    require(program, GL_INVALID_OPERATION, "no program is in use");
    kFunction(c, *program, arguments...);
  }
};

template <class T>
T convert(const std::byte* from, const spirv::Type& scalar) {
  const auto as = [&]<class Stored>(Stored value) {
    std::memcpy(&value, from, sizeof value);
    if constexpr (std::is_floating_point_v<Stored> && std::is_integral_v<T>)
      return static_cast<T>(__builtin_llround(value));
    else
      return static_cast<T>(value);
  };
  if (scalar.kind == Kind::Float)
    return scalar.size == 8 ? as(double{}) : as(float{});
  if (scalar.size == 8)
    return scalar.isSigned ? as(GLint64{}) : as(GLuint64{});
  return scalar.isSigned ? as(GLint{}) : as(GLuint{});
}

template <class T>
void get(Context& /*c*/, Program& program, GLint location, T* to) {
  const Slot* slot = slotAt(program, location);
  require(slot, GL_INVALID_OPERATION, "the program has no uniform at this location");
  const Setting& setting = program.executable->settings[slot->parameter];
  const spirv::Type& scalar = slot->type->scalar();
  if (slot->type->isOpaque())
    *to = static_cast<T>(setting.binding);
  else if (scalar.size < 4)
    lack("uniforms of 8 and 16 bits cannot be read");
  for (std::uint64_t at = 0; at < slot->type->size; at += scalar.size)
    *to++ = convert<T>(&setting.bytes[slot->offset + at], scalar);
}

#define CW_BOTH(name, ...)                                                                         \
  CW_GL(gl##name, OnCurrent<__VA_ARGS__>::call),                                                   \
      CW_GL(glProgram##name, via<linkedProgram, __VA_ARGS__>)
#define CW_VECTORS(T, code, suffix)                                                                \
  CW_BOTH(Uniform1##code##suffix, setScalars<T>),                                                  \
      CW_BOTH(Uniform2##code##suffix, setScalars<T, T>),                                           \
      CW_BOTH(Uniform3##code##suffix, setScalars<T, T, T>),                                        \
      CW_BOTH(Uniform4##code##suffix, setScalars<T, T, T, T>),                                     \
      CW_BOTH(Uniform1##code##v##suffix, setVectors<T, 1>),                                        \
      CW_BOTH(Uniform2##code##v##suffix, setVectors<T, 2>),                                        \
      CW_BOTH(Uniform3##code##v##suffix, setVectors<T, 3>),                                        \
      CW_BOTH(Uniform4##code##v##suffix, setVectors<T, 4>),                                        \
      CW_GL(glGetUniform##code##v##suffix, via<linkedProgram, get<T>>)
#define CW_MATRICES(shape, columns, rows)                                                          \
  CW_BOTH(UniformMatrix##shape##fv, setMatrices<GLfloat, columns, rows>),                          \
      CW_BOTH(UniformMatrix##shape##dv, setMatrices<GLdouble, columns, rows>)
const Entries kEntries{
    CW_VECTORS(GLfloat, f, ), CW_VECTORS(GLdouble, d, ),     CW_VECTORS(GLint, i, ),
    CW_VECTORS(GLuint, ui, ), CW_VECTORS(GLint64, i64, ARB), CW_VECTORS(GLuint64, ui64, ARB),
    CW_MATRICES(2, 2, 2),     CW_MATRICES(3, 3, 3),          CW_MATRICES(4, 4, 4),
    CW_MATRICES(2x3, 2, 3),   CW_MATRICES(2x4, 2, 4),        CW_MATRICES(3x2, 3, 2),
    CW_MATRICES(3x4, 3, 4),   CW_MATRICES(4x2, 4, 2),        CW_MATRICES(4x3, 4, 3),
};

} // namespace
} // namespace cw::gles
