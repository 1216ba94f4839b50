// Which shader accesses of one context each barrier has covered. This knows no driver.
#pragma once

#include "api/gles/gl.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace cw::gles::watch {

/// A range of a buffer's bytes, or of a texture's layers with its level in the high half.
struct Memory {
  bool isTexture = false;
  GLuint name = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = UINT64_MAX;

  static Memory ofBuffer(GLuint name, std::int64_t offset = 0, std::int64_t size = 0);
  /// A negative `layer` is all of them.
  static Memory ofLevel(GLuint name, GLint level, GLint layer = -1);
};

struct Call {
  const char* function;
  const void* returnAddress;
};

struct Use {
  Memory memory;
  GLbitfield bits; ///< Any one of them covers it.
  std::string as;  ///< "as storage block 'Data'"
  bool isShaders = false;
  bool writes = false;
  bool replaces = false; ///< It is not a shader's, and writes every byte.
};

/// All the calls from one place with the same bits.
struct Barrier;

class Hazards {
public:
  /// Returns the text of each new report. The uses of one command do not conflict with each other.
  std::vector<std::string> command(const Call& call, const std::vector<Use>& uses);
  void barrier(const Call& call, GLbitfield bits, GLbitfield allowed);
  void forget(bool isTexture, GLuint name);

private:
  struct Access {
    Call call;
    Use use;
    std::vector<Barrier*> barriers; ///< Since then.
  };

  std::vector<Access> accesses_;
};

/// Notes the barriers that were not needed in full. Only the end of the program can tell.
void reportNeedlessBarriers();

} // namespace cw::gles::watch
