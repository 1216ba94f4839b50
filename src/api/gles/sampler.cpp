// Sampler objects, and the parameters that they share with textures.
#include "api/gles/entry.hpp"

#include <algorithm>

namespace cw::gles {
namespace {

struct Parameter {
  Values initial;
  std::vector<GLenum> choices; ///< Empty for a number.
  bool isOfTexture = false;
};

const Parameter& parameterOf(GLenum name) {
  const auto make = [] {
    const std::vector<GLenum> wraps{GL_REPEAT, GL_CLAMP_TO_EDGE, GL_CLAMP_TO_BORDER,
                                    GL_MIRRORED_REPEAT, GL_MIRROR_CLAMP_TO_EDGE};
    const std::vector<GLenum> sources{GL_RED, GL_GREEN, GL_BLUE, GL_ALPHA, GL_ZERO, GL_ONE};
    return new std::map<GLenum, Parameter>{
        {GL_TEXTURE_MIN_FILTER,
         {{GL_NEAREST_MIPMAP_LINEAR},
          {GL_NEAREST, GL_LINEAR, GL_NEAREST_MIPMAP_NEAREST, GL_LINEAR_MIPMAP_NEAREST,
           GL_NEAREST_MIPMAP_LINEAR, GL_LINEAR_MIPMAP_LINEAR}}},
        {GL_TEXTURE_MAG_FILTER, {{GL_LINEAR}, {GL_NEAREST, GL_LINEAR}}},
        {GL_TEXTURE_WRAP_S, {{GL_REPEAT}, wraps}},
        {GL_TEXTURE_WRAP_T, {{GL_REPEAT}, wraps}},
        {GL_TEXTURE_WRAP_R, {{GL_REPEAT}, wraps}},
        {GL_TEXTURE_MIN_LOD, {{-1000}}},
        {GL_TEXTURE_MAX_LOD, {{1000}}},
        {GL_TEXTURE_LOD_BIAS, {{0}}},
        {GL_TEXTURE_MAX_ANISOTROPY, {{1}}},
        {GL_TEXTURE_BORDER_COLOR, {{0, 0, 0, 0}}},
        {GL_TEXTURE_COMPARE_MODE, {{GL_NONE}, {GL_NONE, GL_COMPARE_REF_TO_TEXTURE}}},
        {GL_TEXTURE_COMPARE_FUNC,
         {{GL_LEQUAL},
          {GL_NEVER, GL_LESS, GL_EQUAL, GL_LEQUAL, GL_GREATER, GL_NOTEQUAL, GL_GEQUAL, GL_ALWAYS}}},
        {GL_TEXTURE_BASE_LEVEL, {{0}, {}, true}},
        {GL_TEXTURE_MAX_LEVEL, {{1000}, {}, true}},
        {GL_DEPTH_STENCIL_TEXTURE_MODE, {{GL_DEPTH_COMPONENT}, {GL_DEPTH_COMPONENT}, true}},
        {GL_TEXTURE_SWIZZLE_R, {{GL_RED}, sources, true}},
        {GL_TEXTURE_SWIZZLE_G, {{GL_GREEN}, sources, true}},
        {GL_TEXTURE_SWIZZLE_B, {{GL_BLUE}, sources, true}},
        {GL_TEXTURE_SWIZZLE_A, {{GL_ALPHA}, sources, true}}};
  };
  static const std::map<GLenum, Parameter>& all = *make();
  const auto found = all.find(name);
  if (found == all.end())
    badEnum(name);
  return found->second;
}

/// `kIsRaw` is for the calls that keep a border's integers as they are.
template <class Target, class T, bool kIsRaw = false>
void setMany(Context& c, Target& target, GLenum name, const T* given) {
  if (name == GL_TEXTURE_SWIZZLE_RGBA) {
    for (unsigned index = 0; index < 4; ++index)
      setMany(c, target, GL_TEXTURE_SWIZZLE_R + index, given + index);
    return;
  }
  const Parameter& parameter = parameterOf(name);
  Values values(given, given + parameter.initial.size());
  if (parameter.isOfTexture && std::is_same_v<Target, Sampler>)
    badEnum(name);
  if (!parameter.choices.empty() && std::ranges::count(parameter.choices, values[0]) == 0)
    badEnum(static_cast<GLenum>(values[0]));
  require(!parameter.isOfTexture || values[0] >= 0, GL_INVALID_VALUE, "the level is negative");
  if (name == GL_TEXTURE_LOD_BIAS && values[0] != 0)
    lack("a bias on the level of detail is not supported");
  if (name == GL_TEXTURE_BORDER_COLOR && std::is_integral_v<T> && !kIsRaw)
    for (double& value : values)
      value /= INT32_MAX;
  target.parameters[name] = std::move(values);
}

template <class Target, class T>
void setOne(Context& c, Target& target, GLenum name, T value) {
  if (name == GL_TEXTURE_BORDER_COLOR || name == GL_TEXTURE_SWIZZLE_RGBA)
    badEnum(name);
  setMany(c, target, name, &value);
}

Values valueOf(const Sampler& sampler, GLenum name) {
  return sampler.get(name);
}

Values valueOf(const Texture& texture, GLenum name) {
  switch (name) {
  case GL_TEXTURE_IMMUTABLE_FORMAT:
    return valuesOf(texture.immutableLevels != 0);
  case GL_TEXTURE_IMMUTABLE_LEVELS:
    return valuesOf(texture.immutableLevels);
  case GL_TEXTURE_TARGET:
    return valuesOf(texture.target);
  case GL_IMAGE_FORMAT_COMPATIBILITY_TYPE:
    return {GL_IMAGE_FORMAT_COMPATIBILITY_BY_SIZE};
  case GL_TEXTURE_SWIZZLE_RGBA:
    return valuesOf(texture.enumOf(GL_TEXTURE_SWIZZLE_R), texture.enumOf(GL_TEXTURE_SWIZZLE_G),
                    texture.enumOf(GL_TEXTURE_SWIZZLE_B), texture.enumOf(GL_TEXTURE_SWIZZLE_A));
  default:
    return texture.get(name);
  }
}

template <class Target, class T, bool kIsRaw = false>
void get(Context& /*c*/, Target& target, GLenum name, T* to) {
  copyValues(valueOf(target, name), to, name == GL_TEXTURE_BORDER_COLOR && !kIsRaw);
}

void bindSampler(Context& c, GLuint unit, GLuint name) {
  require(unit < kMaxBindings, GL_INVALID_VALUE, "there is no such unit");
  c.samplers[unit] = c.shared->samplers.bind(name);
}

void bindSamplers(Context& c, GLuint first, GLsizei count, const GLuint* names) {
  for (GLsizei index = 0; index < count; ++index)
    bindSampler(c, first + index, names ? names[index] : 0);
}

void deleteSamplers(Context& c, GLsizei count, const GLuint* names) {
  c.shared->samplers.erase(count, names, [&](const std::shared_ptr<Sampler>& sampler) {
    std::ranges::replace(c.samplers, sampler, nullptr);
  });
}

#define CW_PARAMETERS(Name, Target, find)                                                          \
  CW_GL(gl##Name##Parameteri, via<find, setOne<Target, GLint>>),                                   \
      CW_GL(gl##Name##Parameterf, via<find, setOne<Target, GLfloat>>),                             \
      CW_GL(gl##Name##Parameteriv, via<find, setMany<Target, GLint>>),                             \
      CW_GL(gl##Name##Parameterfv, via<find, setMany<Target, GLfloat>>),                           \
      CW_GL(gl##Name##ParameterIiv, via<find, setMany<Target, GLint, true>>),                      \
      CW_GL(gl##Name##ParameterIuiv, via<find, setMany<Target, GLuint, true>>),                    \
      CW_GL(glGet##Name##Parameteriv, via<find, get<Target, GLint>>),                              \
      CW_GL(glGet##Name##Parameterfv, via<find, get<Target, GLfloat>>),                            \
      CW_GL(glGet##Name##ParameterIiv, via<find, get<Target, GLint, true>>),                       \
      CW_GL(glGet##Name##ParameterIuiv, via<find, get<Target, GLuint, true>>)
const Entries kEntries{
    CW_GL(glGenSamplers, create<&Shared::samplers>),
    CW_GL(glCreateSamplers, create<&Shared::samplers>),
    CW_GL(glIsSampler, exists<&Shared::samplers>),
    CW_GL(glDeleteSamplers, deleteSamplers),
    CW_GL(glBindSampler, bindSampler),
    CW_GL(glBindSamplers, bindSamplers),
    CW_PARAMETERS(Tex, Texture, boundTexture),
    CW_PARAMETERS(Texture, Texture, namedTexture),
    CW_PARAMETERS(Sampler, Sampler, named<&Shared::samplers>),
};

} // namespace

const Values& Sampler::get(GLenum parameter) const {
  const auto found = parameters.find(parameter);
  return found == parameters.end() ? parameterOf(parameter).initial : found->second;
}

} // namespace cw::gles
