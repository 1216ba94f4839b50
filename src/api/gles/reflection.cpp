// A shader's parameters as OpenGL lists them: structs and outer arrays are spelt out, and an
// innermost array of numbers or of images is one entry.
#include "api/gles/program.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cw::gles {
namespace {

using Kind = spirv::Type::Kind;
using Role = spirv::Parameter::Kind;

GLenum numberType(const spirv::Type& type, bool isBool) {
  const spirv::Type& scalar = type.scalar();
  const bool isWide = scalar.size == 8;
  if (type.kind == Kind::Matrix) {
    const unsigned rows = type.element->count;
    if (rows == type.count)
      return (isWide ? GL_DOUBLE_MAT2 : GL_FLOAT_MAT2) + rows - 2;
    return (isWide ? GL_DOUBLE_MAT2x3 : GL_FLOAT_MAT2x3) + (2 * (type.count - 2)) +
           (rows - (rows > type.count ? 3 : 2));
  }
  using Pair = std::array<GLenum, 2>; // A scalar, and a vector of two.
  const Pair pair = isBool || scalar.kind == Kind::Bool ? Pair{GL_BOOL, GL_BOOL_VEC2}
                    : scalar.kind == Kind::Float
                        ? isWide ? Pair{GL_DOUBLE, GL_DOUBLE_VEC2} : Pair{GL_FLOAT, GL_FLOAT_VEC2}
                    : scalar.isSigned
                        ? isWide ? Pair{GL_INT64_ARB, GL_INT64_VEC2_ARB} : Pair{GL_INT, GL_INT_VEC2}
                    : isWide ? Pair{GL_UNSIGNED_INT64_ARB, GL_UNSIGNED_INT64_VEC2_ARB}
                             : Pair{GL_UNSIGNED_INT, GL_UNSIGNED_INT_VEC2};
  return type.kind == Kind::Vector ? pair[1] + type.count - 2 : pair[0];
}

GLenum imageType(const spirv::Type& type) {
  const TextureTarget& target = targetOf(type);
  const unsigned scalar = type.element->kind == Kind::Float ? 0 : type.element->isSigned ? 1 : 2;
  return type.isStorage  ? target.images[scalar]
         : type.isShadow ? target.shadow
                         : target.samplers[scalar];
}

/// A variable that is one entry of an interface.
struct Leaf {
  std::string name;
  const spirv::Type* type;
  std::uint64_t offset = 0;
  bool isBool = false;
};

void flatten(const Leaf& whole, std::vector<Leaf>& leaves) {
  const spirv::Type& type = *whole.type;
  const bool isNested = type.kind == Kind::Array &&
                        (type.element->kind == Kind::Array || type.element->kind == Kind::Struct);
  for (const spirv::Member& member : type.members)
    flatten(
        {whole.name + '.' + member.name, member.type, whole.offset + member.offset, member.isBool},
        leaves);
  for (std::uint32_t index = 0; isNested && index < type.count; ++index)
    flatten({fmt::format("{}[{}]", whole.name, index), type.element,
             whole.offset + (index * type.stride), whole.isBool},
            leaves);
  if (!isNested && type.kind != Kind::Struct)
    leaves.push_back(whole);
}

class Reflector {
public:
  explicit Reflector(Executable& executable)
      : executable_(executable), parameters_(executable.shader.parameters) {}

  void run() {
    for (const spirv::Parameter& parameter : parameters_) {
      Setting& setting = executable_.settings.emplace_back(parameter.binding, parameter.initial);
      setting.bytes.resize(parameter.kind == Role::Uniform ? parameter.type->size : 0);
      if (parameter.kind == Role::PushConstants || parameter.set != 0 ||
          parameter.type->kind == Kind::Sampler)
        refuse("OpenGL has no push constants, descriptor sets or separate samplers");
      if (parameter.binding >= kMaxBindings)
        refuse(fmt::format("the binding {} is beyond the last, {}", parameter.binding,
                           kMaxBindings - 1));
      if (parameter.location)
        nextLocation_ =
            std::max(nextLocation_, *parameter.location + locationCount(*parameter.type));
    }
    for (index_ = 0; index_ < parameters_.size(); ++index_)
      add(parameters_[index_]);
  }

private:
  [[noreturn]] static void refuse(const std::string& problem) {
    throw Error(ErrorKind::InvalidSource, "error: " + problem + '\n');
  }

  Resource& addResource(GLenum interface, const std::string& name) {
    Resource& made =
        executable_.interfaces[interface].emplace_back(Resource{.name = name, .parameter = index_});
    for (GLenum stage = GL_REFERENCED_BY_VERTEX_SHADER; stage <= GL_REFERENCED_BY_COMPUTE_SHADER;
         ++stage)
      made.properties[stage] =
          stage == GL_REFERENCED_BY_COMPUTE_SHADER && parameters_[index_].isUsed;
    return made;
  }

  GLint lastOf(GLenum interface) {
    return static_cast<GLint>(executable_.interfaces[interface].size()) - 1;
  }

  Resource& addVariable(GLenum interface, const Leaf& leaf, bool hasLayout) {
    const bool isArray = leaf.type->kind == Kind::Array;
    const spirv::Type& type = isArray ? *leaf.type->element : *leaf.type;
    const bool isMatrix = type.kind == Kind::Matrix;
    const auto laidOut = [&](std::uint64_t value) {
      return hasLayout ? static_cast<GLint>(value) : -1;
    };
    Resource& made = addResource(interface, leaf.name + (isArray ? "[0]" : ""));
    made.properties.insert(
        {{GL_TYPE, type.isOpaque() ? imageType(type) : numberType(type, leaf.isBool)},
         {GL_ARRAY_SIZE, isArray ? leaf.type->count : 1},
         {GL_OFFSET, laidOut(leaf.offset)},
         {GL_ARRAY_STRIDE, laidOut(isArray ? leaf.type->stride : 0)},
         {GL_MATRIX_STRIDE, laidOut(isMatrix ? std::max(type.stride, type.element->stride) : 0)},
         {GL_IS_ROW_MAJOR, isMatrix && type.stride < type.element->stride},
         {GL_BLOCK_INDEX, -1}});
    if (interface == GL_UNIFORM)
      made.properties.insert({{GL_LOCATION, -1}, {GL_ATOMIC_COUNTER_BUFFER_INDEX, -1}});
    return made;
  }

  void addSlot(std::uint64_t location, const Slot& slot) {
    if (location >= kMaxLocations ||
        !executable_.slots.try_emplace(static_cast<GLint>(location), slot).second)
      refuse(fmt::format("the uniform location {} is too large, or is used twice", location));
  }

  void addUniforms(const spirv::Parameter& parameter) {
    if (!parameter.isUsed && !parameter.location)
      return;
    std::uint64_t stated = parameter.location.value_or(0);
    std::uint64_t& location = parameter.location ? stated : nextLocation_;
    std::vector<Leaf> leaves;
    flatten({parameter.variable + parameter.subscripts, parameter.type}, leaves);
    for (const Leaf& leaf : leaves) {
      const bool isArray = leaf.type->kind == Kind::Array;
      const auto count = static_cast<GLint>(isArray ? leaf.type->count : 1);
      const spirv::Type* type = !parameter.isUsed ? nullptr
                                : isArray         ? leaf.type->element
                                                  : leaf.type;
      const bool isOneOfImages = leaf.type->isOpaque() && leaf.name.ends_with(']');
      if (type && isOneOfImages && !leaf.name.ends_with("[0]"))
        extendImageArray(static_cast<GLint>(location));
      else if (type)
        addVariable(GL_UNIFORM, leaf, false).properties[GL_LOCATION] = static_cast<GLint>(location);
      for (GLint element = 0; element < count; ++element)
        addSlot(location++, {index_, leaf.offset + (element * leaf.type->stride), type,
                             count - element, isArray || isOneOfImages});
    }
  }

  void extendImageArray(GLint location) {
    for (Resource& uniform : executable_.interfaces[GL_UNIFORM]) {
      const GLint first = uniform.properties[GL_LOCATION];
      if (first < 0 || first + uniform.properties[GL_ARRAY_SIZE] != location)
        continue;
      ++uniform.properties[GL_ARRAY_SIZE];
      for (GLint earlier = first; earlier < location; ++earlier)
        ++executable_.slots[earlier].rest;
    }
  }

  std::vector<GLint> addMembers(const spirv::Parameter& block, GLenum interface, GLint blockIndex) {
    std::vector<GLint> variables;
    for (const spirv::Member& member : block.type->members) {
      Leaf top{(block.variable.empty() ? "" : block.type->name + '.') + member.name, member.type,
               member.offset, member.isBool};
      const spirv::Type& type = *member.type;
      // A storage block lists only the first element of an outer array.
      const bool isOuter =
          interface == GL_BUFFER_VARIABLE && type.kind == Kind::Array &&
          (type.element->kind == Kind::Array || type.element->kind == Kind::Struct);
      std::vector<Leaf> leaves;
      flatten(isOuter ? Leaf{top.name + "[0]", type.element, top.offset, top.isBool} : top, leaves);
      for (const Leaf& leaf : leaves) {
        std::map<GLenum, GLint>& properties = addVariable(interface, leaf, true).properties;
        if (block.kind == Role::Counters)
          properties[GL_TYPE] = GL_UNSIGNED_INT_ATOMIC_COUNTER;
        properties[block.kind == Role::Counters ? GL_ATOMIC_COUNTER_BUFFER_INDEX : GL_BLOCK_INDEX] =
            blockIndex;
        if (interface == GL_BUFFER_VARIABLE)
          properties.insert({{GL_TOP_LEVEL_ARRAY_SIZE, isOuter ? type.count : 1},
                             {GL_TOP_LEVEL_ARRAY_STRIDE, isOuter ? type.stride : 0}});
        variables.push_back(lastOf(interface));
      }
    }
    return variables;
  }

  void addBlock(const spirv::Parameter& parameter, GLenum interface, GLenum members) {
    const spirv::Type& type = *parameter.type;
    Resource& block = addResource(interface, type.name + parameter.subscripts);
    std::vector<GLint>& variables = membersOf_[parameter.type];
    if (variables.empty())
      variables = addMembers(parameter, members, lastOf(interface));
    block.variables = variables;
    const spirv::Member* last = type.members.empty() ? nullptr : &type.members.back();
    const std::uint64_t size =
        type.size + (last && last->type->count == 0 ? last->type->stride : 0);
    const std::uint64_t unit = parameter.kind == Role::Counters ? 4 : 16;
    block.properties[GL_BUFFER_DATA_SIZE] = static_cast<GLint>((size + unit - 1) / unit * unit);
    block.properties[GL_NUM_ACTIVE_VARIABLES] = static_cast<GLint>(variables.size());
  }

  void add(const spirv::Parameter& parameter) {
    if (parameter.kind == Role::StorageBlock)
      addBlock(parameter, GL_SHADER_STORAGE_BLOCK, GL_BUFFER_VARIABLE);
    else if (parameter.kind == Role::UniformBlock)
      addBlock(parameter, GL_UNIFORM_BLOCK, GL_UNIFORM);
    else if (parameter.kind == Role::Counters)
      addBlock(parameter, GL_ATOMIC_COUNTER_BUFFER, GL_UNIFORM);
    else if (parameter.kind != Role::Sampler)
      addUniforms(parameter);
  }

  Executable& executable_;
  const std::vector<spirv::Parameter>& parameters_;
  std::size_t index_ = 0;
  std::uint64_t nextLocation_ = 0;
  std::map<const spirv::Type*, std::vector<GLint>> membersOf_; ///< An array of blocks shares them.
};

} // namespace

const TextureTarget& targetOf(const spirv::Type& image) {
  const auto shape = static_cast<unsigned>(image.shape);
  constexpr unsigned kFirstLayered = 6;
  return kTextureTargets[image.isLayered ? kFirstLayered + std::min(shape, 2U) : shape];
}

void reflect(Executable& executable) {
  Reflector(executable).run();
}

} // namespace cw::gles
