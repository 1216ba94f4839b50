// An OpenGL ES 3.1 program with no window: running totals, in two dispatches.
//
//   cc -g prefix_sums.c -lEGL -lGLESv2 -o prefix_sums && crosswarp check -- ./prefix_sums
#include <EGL/egl.h>
#include <GLES3/gl31.h>
#include <stdio.h>

enum { kGroup = 64, kCount = kGroup * kGroup };

static const char* const kShader =
    "#version 310 es\n"
    "layout(local_size_x = 64) in;\n"
    "layout(std430, binding = 0) buffer Values { uint values[]; };\n"
    "layout(std430, binding = 1) buffer Totals { uint totals[]; };\n"
    "uniform bool addsEarlierGroups;\n"
    "shared uint partial[64];\n"
    "void main() {\n"
    "  uint own = gl_LocalInvocationID.x, sum = values[gl_GlobalInvocationID.x];\n"
    "  for (uint step = 1u; !addsEarlierGroups && step < 64u; step *= 2u) {\n"
    "    partial[own] = sum;\n"
    "    barrier();\n"
    "    if (own >= step) sum += partial[own - step];\n"
    "    barrier();\n"
    "  }\n"
    "  for (uint group = 0u; addsEarlierGroups && group < gl_WorkGroupID.x; ++group)\n"
    "    sum += totals[group];\n"
    "  if (!addsEarlierGroups && own == 63u) totals[gl_WorkGroupID.x] = sum;\n"
    "  values[gl_GlobalInvocationID.x] = sum;\n"
    "}\n";

int main(void) {
  const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 1, EGL_NONE};
  EGLDisplay display = eglGetDisplay(EGL_DEFAULT_DISPLAY);
  if (!eglInitialize(display, NULL, NULL) ||
      !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE,
                      eglCreateContext(display, NULL, EGL_NO_CONTEXT, version))) {
    fprintf(stderr, "no OpenGL ES 3.1 context: EGL error %#x\n", eglGetError());
    return 1;
  }
  const GLuint program = glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &kShader);
  glUseProgram(program);

  GLuint values[kCount];
  for (GLuint i = 0; i < kCount; ++i)
    values[i] = i + 1;
  GLuint buffers[2];
  glGenBuffers(2, buffers);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, buffers[1]);
  glBufferData(GL_SHADER_STORAGE_BUFFER, kGroup * sizeof(GLuint), NULL, GL_DYNAMIC_COPY);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffers[0]);
  glBufferData(GL_SHADER_STORAGE_BUFFER, sizeof values, values, GL_DYNAMIC_READ);

  glDispatchCompute(kGroup, 1, 1);
  glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT); // The next use is a shader's.
  glUniform1i(glGetUniformLocation(program, "addsEarlierGroups"), GL_TRUE);
  glDispatchCompute(kGroup, 1, 1);
  glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT); // The next use is a mapping.

  const GLuint* sums =
      glMapBufferRange(GL_SHADER_STORAGE_BUFFER, 0, sizeof values, GL_MAP_READ_BIT);
  if (!sums || glGetError() != GL_NO_ERROR)
    return 1;
  printf("%s: 1 + ... + %d = %u\n", (const char*)glGetString(GL_RENDERER), kCount,
         sums[kCount - 1]);
  return 0;
}
