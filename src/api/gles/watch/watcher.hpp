// What one command of one context uses, found by asking the driver.
#pragma once

#include "api/gles/watch/hazards.hpp"

#include <map>
#include <memory>
#include <optional>

namespace cw::gles::watch {

/// The driver's own function.
void* findInDriver(const char* name);

template <Literal kName, class Function>
Function* inDriver() {
  static const auto kFound = reinterpret_cast<Function*>(findInDriver(kName.text.data()));
  return kFound;
}

#define CW_DRIVER(name) inDriver<#name, decltype(::name)>()

GLint integer(GLenum name);
GLuint boundBuffer(GLenum target);
GLuint boundTexture(GLenum target);

/// The names of what a program's shaders use, and whether they may write it.
using ShaderUses = std::map<std::string, bool>;

/// What the contexts of a share group have in common.
struct Group {
  std::map<GLuint, std::optional<ShaderUses>> programs;
  std::map<std::string, std::optional<ShaderUses>> binaries; ///< By digest.
  std::map<GLuint, Memory> aliases; ///< Textures that are views, or that show a buffer.
  std::map<GLuint, Memory> mapped;  ///< For reading, lastingly and without coherence.
};

class Watcher {
public:
  explicit Watcher(std::shared_ptr<Group> group) : group(std::move(group)) {}

  std::shared_ptr<Group> group;
  Hazards hazards;
  GLuint queryBuffer = 0;
  Call call{};
  std::vector<Use> uses; ///< Of the current command.

  /// Whether the context has the queries that are needed, as every one with compute shaders does.
  bool isCapable();

  void use(Memory memory, GLbitfield bits, const std::string& as, bool replaces = false);
  void useBound(GLenum target, GLbitfield bit, const std::string& as);
  void useAttachments(GLenum framebuffer);
  void usePrograms(bool computes);
  void useVertices();
  /// Reports what `uses` lacks, and begins the next command.
  void finish();

private:
  void useProgram(GLuint program);
  void useBlocks(GLuint program, GLenum interface, const std::optional<ShaderUses>& known);
  void useUniforms(GLuint program, const std::optional<ShaderUses>& known);
  void useInShader(Memory memory, GLbitfield bit, const std::string& as, bool writes);

  std::optional<bool> isCapable_;
};

} // namespace cw::gles::watch
