// The state that clears use, and that which only draws would. A draw fails and says why, so a
// program may set the second kind and get that far.
#include "api/gles/entry.hpp"

namespace cw::gles {
namespace {

template <GLenum kName, class... Arguments>
void set(Context& c, Arguments... values) {
  c.state[kName] = valuesOf(values...);
}

template <GLenum kName>
void setBox(Context& c, GLint x, GLint y, GLsizei width, GLsizei height) {
  require(width >= 0 && height >= 0, GL_INVALID_VALUE, "a size is negative");
  set<kName>(c, x, y, width, height);
}

void colourMaskAt(Context& c, GLuint index, GLboolean red, GLboolean green, GLboolean blue,
                  GLboolean alpha) {
  if (index != 0 && valuesOf(red, green, blue, alpha) != c.state[GL_COLOR_WRITEMASK])
    lack("all draw buffers must have the same mask");
  set<GL_COLOR_WRITEMASK>(c, red, green, blue, alpha);
}

void clampColour(Context& c, GLenum target, GLenum when) {
  if (target != GL_CLAMP_READ_COLOR)
    badEnum(target);
  if (when == GL_TRUE)
    lack("floating-point colours cannot be clamped as they are read");
  if (when != GL_FALSE && when != GL_FIXED_ONLY)
    badEnum(when);
  set<GL_CLAMP_READ_COLOR>(c, when);
}

template <class Function>
struct ForDraws;

template <class... Arguments>
struct ForDraws<void(Arguments...)> {
  static void call(Context& /*c*/, Arguments... /*arguments*/) {}
};

#define CW_FOR_DRAWS(name) CW_GL(name, ForDraws<decltype(::name)>::call)
const Entries kEntries{
    CW_GL(glViewport, setBox<GL_VIEWPORT>),
    CW_GL(glScissor, setBox<GL_SCISSOR_BOX>),
    CW_GL(glClearColor, set<GL_COLOR_CLEAR_VALUE, GLfloat, GLfloat, GLfloat, GLfloat>),
    CW_GL(glClearDepth, set<GL_DEPTH_CLEAR_VALUE, GLdouble>),
    CW_GL(glClearDepthf, set<GL_DEPTH_CLEAR_VALUE, GLfloat>),
    CW_GL(glClearStencil, set<GL_STENCIL_CLEAR_VALUE, GLint>),
    CW_GL(glColorMask, set<GL_COLOR_WRITEMASK, GLboolean, GLboolean, GLboolean, GLboolean>),
    CW_GL(glColorMaski, colourMaskAt),
    CW_GL(glClampColor, clampColour),
    CW_GL(glDepthMask, set<GL_DEPTH_WRITEMASK, GLboolean>),
    CW_GL(glDepthFunc, set<GL_DEPTH_FUNC, GLenum>),
    CW_GL(glCullFace, set<GL_CULL_FACE_MODE, GLenum>),
    CW_GL(glFrontFace, set<GL_FRONT_FACE, GLenum>),
    CW_GL(glLineWidth, set<GL_LINE_WIDTH, GLfloat>),
    CW_GL(glPointSize, set<GL_POINT_SIZE, GLfloat>),
    CW_GL(glPrimitiveRestartIndex, set<GL_PRIMITIVE_RESTART_INDEX, GLuint>),
    CW_GL(glGenVertexArrays, generate<&Context::vertexArrays>),
    CW_GL(glCreateVertexArrays, create<&Context::vertexArrays>),
    CW_GL(glIsVertexArray, exists<&Context::vertexArrays>),
    CW_GL(
        glBindVertexArray,
        +[](Context& c, GLuint name) {
          set<GL_VERTEX_ARRAY_BINDING>(c, nameOf(c.vertexArrays.bind(name)));
        }),
    CW_GL(
        glDeleteVertexArrays,
        +[](Context& c, GLsizei count, const GLuint* names) {
          c.vertexArrays.erase(count, names, [](const auto&) {});
        }),
    CW_FOR_DRAWS(glEnableVertexAttribArray),
    CW_FOR_DRAWS(glDisableVertexAttribArray),
    CW_FOR_DRAWS(glVertexAttribPointer),
    CW_FOR_DRAWS(glVertexAttribIPointer),
    CW_FOR_DRAWS(glVertexAttribDivisor),
    CW_FOR_DRAWS(glVertexAttribFormat),
    CW_FOR_DRAWS(glVertexAttribBinding),
    CW_FOR_DRAWS(glBindVertexBuffer),
    CW_FOR_DRAWS(glBindAttribLocation),
    CW_FOR_DRAWS(glBlendFunc),
    CW_FOR_DRAWS(glBlendFuncSeparate),
    CW_FOR_DRAWS(glBlendEquation),
    CW_FOR_DRAWS(glBlendEquationSeparate),
    CW_FOR_DRAWS(glPatchParameteri),
    CW_FOR_DRAWS(glPatchParameterfv),
    CW_FOR_DRAWS(glPolygonMode),
    CW_FOR_DRAWS(glPolygonOffset),
    CW_FOR_DRAWS(glProvokingVertex),
    CW_FOR_DRAWS(glBlendColor),
    CW_FOR_DRAWS(glDepthRange),
    CW_FOR_DRAWS(glDepthRangef),
    CW_FOR_DRAWS(glSampleCoverage),
    CW_FOR_DRAWS(glStencilFunc),
    CW_FOR_DRAWS(glStencilFuncSeparate),
    CW_FOR_DRAWS(glStencilOp),
    CW_FOR_DRAWS(glStencilOpSeparate),
    CW_FOR_DRAWS(glVertexAttribIFormat),
    CW_FOR_DRAWS(glVertexBindingDivisor),
    // Hints.
    CW_FOR_DRAWS(glHint),
    CW_FOR_DRAWS(glInvalidateFramebuffer),
    CW_FOR_DRAWS(glInvalidateTexImage),
};

} // namespace
} // namespace cw::gles
