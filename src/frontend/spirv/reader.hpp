// SPIR-V to kernel IR, and what an API must know to bind a shader's resources.
#pragma once

#include "ir/program.hpp"

#include <deque>
#include <map>
#include <memory>
#include <span>

namespace cw::frontend::spirv {

using Words = std::vector<std::uint32_t>;

struct Type;

/// At the end of a member's name in a module, it says that the member's uints stand for bools.
inline constexpr char kBoolMark = '?';

struct Member {
  std::string name;
  const Type* type = nullptr;
  std::uint64_t offset = 0;
  bool isCoherent = false; ///< Or volatile.
  bool isBool = false;
};

/// A type and its layout in memory: the one that the module states, or else a tight one.
struct Type {
  enum class Kind : std::uint8_t {
    Void,
    Bool,
    Integer,
    Float,
    Vector,
    Matrix,
    Array,
    Struct,
    Pointer,
    Image,
    Sampler,
    SampledImage,
  };
  /// In the order of SPIR-V's Dim.
  enum class Shape : std::uint8_t { Line, Plane, Volume, Cube, Rectangle, Buffer };

  Kind kind = Kind::Void;
  std::uint64_t size = 0; ///< An array without a length counts as empty.
  std::uint32_t alignment = 1;
  /// A component, a column, an array's element, a pointer's target or an image's scalar.
  const Type* element = nullptr;
  std::uint32_t count = 1;  ///< Of elements. 0 if it is known only at run time.
  std::uint64_t stride = 0; ///< From one element to the next.
  bool isSigned = false;
  std::string name; ///< Of a struct.
  std::vector<Member> members;
  std::uint32_t storage = 0; ///< A pointer's storage class.
  bool isBlock = false;
  bool isStorage = false; ///< An image that is not sampled, or an old-style storage block.
  Shape shape = Shape::Plane;
  bool isLayered = false;
  bool isShadow = false;

  [[nodiscard]] bool isOpaque() const { return kind >= Kind::Image; }
  [[nodiscard]] bool hasElements() const { return kind >= Kind::Vector && kind <= Kind::Array; }
  [[nodiscard]] const Type& scalar() const { return hasElements() ? element->scalar() : *this; }
};

/// As GLSL spells it: "uvec2", "image2DArray", "float[4]".
std::string nameOf(const Type& type);

/// How many uniform locations it takes in OpenGL.
std::uint64_t locationCount(const Type& type);

/// What one argument of a shader's kernel stands for. An array of blocks or of images, or a struct
/// that holds images, has an argument for each part.
struct Parameter {
  enum class Kind : std::uint8_t {
    StorageBlock,
    UniformBlock,
    Counters, ///< The buffer of the atomic counters with one binding, which are its type's members.
    Image,
    Sampler, ///< If its type is a SampledImage, it follows that image.
    PushConstants,
    Uniform,
    Argument, ///< Of an OpenCL kernel.
  };

  Kind kind = Kind::Uniform;
  std::string variable;   ///< Empty for a block with no instance name.
  std::string subscripts; ///< From the variable to this part: "[1].colour".
  const Type* type = nullptr;
  std::uint32_t set = 0;
  std::uint32_t binding = 0;
  std::optional<std::uint32_t> location;
  Bytes initial; ///< Of a Uniform with an initialiser.
  bool isUsed = false;
};

struct Shader {
  std::shared_ptr<const ir::Program> program;
  std::vector<Parameter> parameters; ///< Of the first kernel, in the order of its arguments.
  std::vector<ir::ConstantInfo> constants;
  std::shared_ptr<const std::deque<Type>> types;
};

struct Options {
  std::string name;       ///< Of the file, for messages.
  std::string entryPoint; ///< Empty for all that are compute shaders or kernels.
  std::map<std::string, std::string> constants;        ///< Their values as text, by name or by id.
  std::map<std::uint32_t, std::uint64_t> constantBits; ///< Their bits, by id.
  bool isForDebugger = false;
  ir::ProgramKind kind = ir::ProgramKind::Executable;
};

/// Checks a module from outside, in either byte order. Throws ErrorKind::InvalidSource.
Words validate(ByteView bytes, const std::string& name);

/// Reads a valid module. Unless the checker is on, a stray write to a block's array is dropped and
/// a stray read gives zero. Throws ErrorKind::InvalidSource for what is not supported, and
/// ErrorKind::InvalidArgument for a wrong constant.
Shader read(const Words& words, const Options& options);

/// The blocks, images and counters that a module of any stage uses, by name, and whether it may
/// write each.
std::map<std::string, bool> resourceUses(const Words& words);

} // namespace cw::frontend::spirv
