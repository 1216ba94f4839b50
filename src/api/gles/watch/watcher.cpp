// Every query here is valid in OpenGL ES 3.1 and OpenGL 4.3, so none leaves an error behind.
#include "api/gles/watch/watcher.hpp"

#include "check/call_site.hpp"
#include "check/report.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cw::gles::watch {
namespace {

GLint integerAt(GLenum name, GLuint index) {
  GLint value = 0;
  CW_DRIVER(glGetIntegeri_v)(name, index, &value);
  return value;
}

Memory boundRange(GLenum target, GLuint index) {
  const BufferTarget& row = *findRow(kBufferTargets, &BufferTarget::target, target);
  GLint64 offset = 0;
  GLint64 size = 0;
  CW_DRIVER(glGetInteger64i_v)(row.start, index, &offset);
  CW_DRIVER(glGetInteger64i_v)(row.size, index, &size);
  return Memory::ofBuffer(integerAt(row.binding, index), offset, size);
}

/// One entry of a program's interface.
struct Resource {
  GLuint program;
  GLenum interface;
  GLuint index;

  [[nodiscard]] GLint get(GLenum property) const {
    GLint value = 0;
    CW_DRIVER(glGetProgramResourceiv)(program, interface, index, 1, &property, 1, nullptr, &value);
    return value;
  }

  [[nodiscard]] std::string name() const {
    std::string text(get(GL_NAME_LENGTH) + 1, '\0');
    GLsizei length = 0;
    CW_DRIVER(glGetProgramResourceName)(program, interface, index,
                                        static_cast<GLsizei>(text.size()), &length, text.data());
    return text.substr(0, length);
  }
};

std::vector<Resource> resourcesOf(GLuint program, GLenum interface) {
  GLint count = 0;
  CW_DRIVER(glGetProgramInterfaceiv)(program, interface, GL_ACTIVE_RESOURCES, &count);
  std::vector<Resource> all(count);
  for (GLuint index = 0; index < all.size(); ++index)
    all[index] = {program, interface, index};
  return all;
}

/// Whether it is written, or nothing if it is not used at all.
std::optional<bool> useOf(const std::optional<ShaderUses>& known, const std::string& name) {
  if (!known)
    return false;
  const auto found = known->find(name.substr(0, name.find_first_of("[.")));
  return found == known->end() ? std::nullopt : std::optional(found->second);
}

Memory imageAt(GLuint unit) {
  const bool isLayered = integerAt(GL_IMAGE_BINDING_LAYERED, unit) != 0;
  return Memory::ofLevel(integerAt(GL_IMAGE_BINDING_NAME, unit),
                         integerAt(GL_IMAGE_BINDING_LEVEL, unit),
                         isLayered ? -1 : integerAt(GL_IMAGE_BINDING_LAYER, unit));
}

Memory textureAt(GLenum target, GLuint unit) {
  const GLint active = integer(GL_ACTIVE_TEXTURE);
  CW_DRIVER(glActiveTexture)(GL_TEXTURE0 + unit);
  Memory memory{true, boundTexture(target)};
  if (target != GL_TEXTURE_BUFFER) {
    std::array<GLint, 2> levels{};
    CW_DRIVER(glGetTexParameteriv)(target, GL_TEXTURE_BASE_LEVEL, levels.data());
    CW_DRIVER(glGetTexParameteriv)(target, GL_TEXTURE_MAX_LEVEL, &levels[1]);
    memory.begin = Memory::ofLevel(0, levels[0]).begin;
    memory.end = Memory::ofLevel(0, std::max(levels[0], levels[1])).end;
  }
  CW_DRIVER(glActiveTexture)(active);
  return memory;
}

} // namespace

GLint integer(GLenum name) {
  GLint value = 0;
  CW_DRIVER(glGetIntegerv)(name, &value);
  return value;
}

GLuint boundBuffer(GLenum target) {
  const BufferTarget* row = findRow(kBufferTargets, &BufferTarget::target, target);
  return row ? integer(row->binding) : 0;
}

GLuint boundTexture(GLenum target) {
  const TextureTarget* row = findRow(kTextureTargets, &TextureTarget::target,
                                     isCubeFace(target) ? GL_TEXTURE_CUBE_MAP : target);
  return row ? integer(row->binding) : 0;
}

bool Watcher::isCapable() {
  if (!isCapable_) {
    const auto* given = reinterpret_cast<const char*>(CW_DRIVER(glGetString)(GL_VERSION));
    const std::string_view version = given ? given : "";
    isCapable_ = version.starts_with("OpenGL ES")
                     ? version >= "OpenGL ES 3.1" && !version.starts_with("OpenGL ES-")
                     : version >= "4.3";
  }
  return *isCapable_;
}

void Watcher::use(Memory memory, GLbitfield bits, const std::string& as, bool replaces) {
  if (const auto alias = group->aliases.find(memory.name);
      memory.isTexture && alias != group->aliases.end()) {
    const Memory& shown = alias->second;
    memory = shown.isTexture ? Memory{true, shown.name, shown.begin + memory.begin,
                                      std::max(memory.end, shown.begin + memory.end)}
                             : shown;
  }
  uses.push_back({.memory = memory, .bits = bits, .as = as, .replaces = replaces});
}

void Watcher::useInShader(Memory memory, GLbitfield bit, const std::string& as, bool writes) {
  use(memory, bit, as);
  uses.back().isShaders = true;
  uses.back().writes = writes;
}

void Watcher::useBound(GLenum target, GLbitfield bit, const std::string& as) {
  use(Memory::ofBuffer(boundBuffer(target)), bit, as);
}

void Watcher::useAttachments(GLenum framebuffer) {
  const bool reads = framebuffer == GL_READ_FRAMEBUFFER;
  if (integer(reads ? GL_READ_FRAMEBUFFER_BINDING : GL_DRAW_FRAMEBUFFER_BINDING) == 0)
    return;
  for (GLint index = 0; index < (reads ? 1 : integer(GL_MAX_DRAW_BUFFERS)); ++index) {
    const GLint point = integer(reads ? GL_READ_BUFFER : GL_DRAW_BUFFER0 + index);
    const auto get = [&](GLenum name) {
      GLint value = 0;
      CW_DRIVER(glGetFramebufferAttachmentParameteriv)(framebuffer, point, name, &value);
      return value;
    };
    if (point == GL_NONE || get(GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) != GL_TEXTURE)
      continue;
    const GLint layer = get(GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER);
    use(Memory::ofLevel(get(GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME),
                        get(GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL), layer == 0 ? -1 : layer),
        GL_FRAMEBUFFER_BARRIER_BIT, "as a framebuffer's attachment");
  }
}

void Watcher::useBlocks(GLuint program, GLenum interface, const std::optional<ShaderUses>& known) {
  const bool isStorage = interface == GL_SHADER_STORAGE_BLOCK;
  for (const Resource& block : resourcesOf(program, interface))
    if (const std::optional<bool> writes = useOf(known, block.name()))
      useInShader(boundRange(isStorage ? GL_SHADER_STORAGE_BUFFER : GL_UNIFORM_BUFFER,
                             block.get(GL_BUFFER_BINDING)),
                  isStorage ? GL_SHADER_STORAGE_BARRIER_BIT : GL_UNIFORM_BARRIER_BIT,
                  fmt::format("as {} block '{}' of program {}", isStorage ? "storage" : "uniform",
                              block.name(), program),
                  *writes);
}

void Watcher::useUniforms(GLuint program, const std::optional<ShaderUses>& known) {
  for (const Resource& uniform : resourcesOf(program, GL_UNIFORM)) {
    const std::optional<bool> writes = useOf(known, uniform.name());
    if (!writes)
      continue;
    const GLenum type = uniform.get(GL_TYPE);
    const GLint count = uniform.get(GL_ARRAY_SIZE);
    const std::string which = fmt::format(" '{}' of program {}", uniform.name(), program);
    if (type == GL_UNSIGNED_INT_ATOMIC_COUNTER) {
      const Resource buffer{program, GL_ATOMIC_COUNTER_BUFFER,
                            static_cast<GLuint>(uniform.get(GL_ATOMIC_COUNTER_BUFFER_INDEX))};
      Memory memory = boundRange(GL_ATOMIC_COUNTER_BUFFER, buffer.get(GL_BUFFER_BINDING));
      memory.begin += uniform.get(GL_OFFSET);
      memory.end = memory.begin + (sizeof(GLuint) * count);
      useInShader(memory, GL_ATOMIC_COUNTER_BARRIER_BIT, "as atomic counter" + which, *writes);
    }
    for (const TextureTarget& row : kTextureTargets) {
      const bool isImage = std::ranges::count(row.images, type) != 0;
      const bool isSampler = std::ranges::count(row.samplers, type) != 0 || type == row.shadow;
      for (GLint element = 0; (isImage || isSampler) && element < count; ++element) {
        GLint unit = 0;
        CW_DRIVER(glGetUniformiv)(program, uniform.get(GL_LOCATION) + element, &unit);
        if (isImage)
          useInShader(imageAt(unit), GL_SHADER_IMAGE_ACCESS_BARRIER_BIT, "as image" + which,
                      *writes);
        else
          useInShader(textureAt(row.target, unit), GL_TEXTURE_FETCH_BARRIER_BIT,
                      "as sampler" + which, false);
      }
    }
  }
}

void Watcher::useProgram(GLuint program) {
  const std::optional<ShaderUses>& known = group->programs[program];
  if (!known)
    check::report({.kind = check::Kind::MissingMemoryBarrier,
                   .message = fmt::format(
                       "the writes of program {} are not followed, because its source is not known "
                       "or glslang does not accept it",
                       program),
                   .steps = {check::callSite(call.returnAddress, call.function)},
                   .isNote = true});
  useBlocks(program, GL_SHADER_STORAGE_BLOCK, known);
  useBlocks(program, GL_UNIFORM_BLOCK, known);
  useUniforms(program, known);
}

void Watcher::usePrograms(bool computes) {
  const GLint program = integer(GL_CURRENT_PROGRAM);
  if (program != 0)
    useProgram(program);
  const GLint pipeline = program == 0 ? integer(GL_PROGRAM_PIPELINE_BINDING) : 0;
  GLint last = 0;
  for (const GLenum stage : {GL_VERTEX_SHADER, GL_FRAGMENT_SHADER, GL_COMPUTE_SHADER}) {
    GLint ofStage = 0;
    if (pipeline != 0 && computes == (stage == GL_COMPUTE_SHADER))
      CW_DRIVER(glGetProgramPipelineiv)(pipeline, stage, &ofStage);
    if (ofStage != 0 && std::exchange(last, ofStage) != ofStage)
      useProgram(ofStage);
  }
}

void Watcher::useVertices() {
  for (GLint index = 0, count = integer(GL_MAX_VERTEX_ATTRIBS); index < count; ++index) {
    GLint isOn = 0;
    GLint buffer = 0;
    CW_DRIVER(glGetVertexAttribiv)(index, GL_VERTEX_ATTRIB_ARRAY_ENABLED, &isOn);
    CW_DRIVER(glGetVertexAttribiv)(index, GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING, &buffer);
    const auto isSame = [&](const Use& other) {
      return other.bits == GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT &&
             std::cmp_equal(other.memory.name, buffer);
    };
    if (isOn != 0 && std::ranges::none_of(uses, isSame))
      useInShader(Memory::ofBuffer(buffer), GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT,
                  fmt::format("as vertex attribute {}", index), false);
  }
  const bool captures = integer(GL_TRANSFORM_FEEDBACK_ACTIVE) != 0;
  for (GLint index = 0; captures && index < integer(GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS);
       ++index)
    use(boundRange(GL_TRANSFORM_FEEDBACK_BUFFER, index), GL_TRANSFORM_FEEDBACK_BARRIER_BIT,
        "for transform feedback");
}

void Watcher::finish() {
  constexpr std::size_t kShortestLimit = 1023;
  for (const std::string& text : hazards.command(call, std::exchange(uses, {})))
    if (const auto insert = CW_DRIVER(glDebugMessageInsert))
      insert(GL_DEBUG_SOURCE_THIRD_PARTY, GL_DEBUG_TYPE_UNDEFINED_BEHAVIOR, 0,
             GL_DEBUG_SEVERITY_HIGH, -1,
             text.substr(text.size() - std::min(text.size(), kShortestLimit)).c_str());
}

} // namespace cw::gles::watch
