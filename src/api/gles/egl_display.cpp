// What libglvnd loads, and EGL's display, device and configuration.
#include "api/gles/egl.hpp"
#include "api/gles/entry.hpp"
#include "api/gles/watch/watch.hpp"
#include "check/report.hpp"
#include "runtime/discovery.hpp"
#include "support/settings.hpp"

#include <fmt/format.h>

namespace cw::gles::egl {
namespace {

constexpr const char* kPlatforms = "EGL_MESA_platform_surfaceless EGL_EXT_platform_device";

struct Attribute {
  enum class Match : std::uint8_t { AtLeast, Exact, Mask, Any };
  GLenum name;
  EGLint value;
  Match match = Match::AtLeast;
};
using enum Attribute::Match;

constexpr EGLint kApis = EGL_OPENGL_BIT | EGL_OPENGL_ES2_BIT | EGL_OPENGL_ES3_BIT;
/// The surface's type is not matched: its default asks for a window, which few programs mean.
constexpr auto kAttributes =
    std::to_array<Attribute>({{EGL_CONFIG_ID, 1, Exact},
                              {EGL_BUFFER_SIZE, 32},
                              {EGL_RED_SIZE, 8},
                              {EGL_GREEN_SIZE, 8},
                              {EGL_BLUE_SIZE, 8},
                              {EGL_ALPHA_SIZE, 8},
                              {EGL_DEPTH_SIZE, 24},
                              {EGL_STENCIL_SIZE, 8},
                              {EGL_LUMINANCE_SIZE, 0},
                              {EGL_ALPHA_MASK_SIZE, 0},
                              {EGL_SAMPLES, 0},
                              {EGL_SAMPLE_BUFFERS, 0},
                              {EGL_LEVEL, 0, Exact},
                              {EGL_COLOR_BUFFER_TYPE, EGL_RGB_BUFFER, Exact},
                              {EGL_CONFIG_CAVEAT, EGL_NONE, Exact},
                              {EGL_RENDERABLE_TYPE, kApis, Mask},
                              {EGL_CONFORMANT, 0, Any},
                              {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, Any},
                              {EGL_MAX_PBUFFER_WIDTH, kMaxTextureSize, Any},
                              {EGL_MAX_PBUFFER_HEIGHT, kMaxTextureSize, Any},
                              {EGL_MAX_PBUFFER_PIXELS, kMaxTextureSize * kMaxTextureSize, Any},
                              {EGL_BIND_TO_TEXTURE_RGB, EGL_FALSE, Exact},
                              {EGL_BIND_TO_TEXTURE_RGBA, EGL_FALSE, Exact},
                              {EGL_NATIVE_RENDERABLE, EGL_FALSE, Exact},
                              {EGL_NATIVE_VISUAL_ID, 0, Any},
                              {EGL_NATIVE_VISUAL_TYPE, EGL_NONE, Any},
                              {EGL_MIN_SWAP_INTERVAL, 1, Any},
                              {EGL_MAX_SWAP_INTERVAL, 1, Any},
                              {EGL_TRANSPARENT_TYPE, EGL_NONE, Exact},
                              {EGL_TRANSPARENT_RED_VALUE, 0, Any},
                              {EGL_TRANSPARENT_GREEN_VALUE, 0, Any},
                              {EGL_TRANSPARENT_BLUE_VALUE, 0, Any}});

const Attribute& attributeOf(EGLint name) {
  const Attribute* found = findRow(kAttributes, &Attribute::name, name);
  expect(found, EGL_BAD_ATTRIBUTE);
  return *found;
}

EGLDeviceEXT deviceHandle() {
  return &display().device;
}

EGLBoolean initialise(EGLDisplay handle, EGLint* major, EGLint* minor) {
  expect(handle == &display(), EGL_BAD_DISPLAY);
  display().device = &runtime::findDevice("");
  if (major)
    *major = 1;
  if (minor)
    *minor = 5;
  return EGL_TRUE;
}

EGLBoolean terminate(EGLDisplay handle) {
  expect(handle == &display(), EGL_BAD_DISPLAY);
  display().device = nullptr;
  display().contexts.clear();
  display().surfaces.clear();
  display().fences.clear();
  return EGL_TRUE;
}

const char* queryString(EGLDisplay handle, EGLint name) {
  if (handle == EGL_NO_DISPLAY && name == EGL_EXTENSIONS)
    return "EGL_EXT_client_extensions EGL_EXT_device_base EGL_EXT_device_enumeration "
           "EGL_EXT_device_query "
           "EGL_EXT_platform_base EGL_KHR_client_get_all_proc_addresses";
  initialised(handle);
  expect(name == EGL_VENDOR || name == EGL_VERSION || name == EGL_CLIENT_APIS ||
             name == EGL_EXTENSIONS,
         EGL_BAD_PARAMETER);
  if (name == EGL_EXTENSIONS)
    return "EGL_KHR_create_context EGL_KHR_get_all_proc_addresses EGL_KHR_no_config_context "
           "EGL_KHR_surfaceless_context "
           "EGL_MESA_configless_context";
  return name == EGL_VENDOR    ? "Crosswarp"
         : name == EGL_VERSION ? "1.5 Crosswarp"
                               : "OpenGL OpenGL_ES";
}

EGLBoolean list(void* only, void** to, EGLint room, EGLint* count) {
  expect(count, EGL_BAD_PARAMETER);
  *count = only && (!to || room > 0) ? 1 : 0;
  if (to && *count == 1)
    *to = only;
  return EGL_TRUE;
}

EGLBoolean chooseConfig(EGLDisplay handle, const EGLint* wanted, EGLConfig* to, EGLint room,
                        EGLint* count) {
  initialised(handle);
  bool fits = true;
  for (const auto& [name, value] : attributesOf(wanted)) {
    const Attribute& ours = attributeOf(name);
    fits &= value == EGL_DONT_CARE || ours.match == Any ||
            (ours.match == AtLeast ? ours.value >= value
             : ours.match == Exact ? ours.value == value
                                   : (value & ~ours.value) == 0);
  }
  return list(fits ? configuration() : nullptr, to, room, count);
}

EGLBoolean getConfigs(EGLDisplay handle, EGLConfig* to, EGLint room, EGLint* count) {
  return chooseConfig(handle, nullptr, to, room, count);
}

EGLBoolean getConfigAttribute(EGLDisplay handle, EGLConfig config, EGLint name, EGLint* to) {
  initialised(handle);
  expect(config == configuration(), EGL_BAD_CONFIG);
  *to = attributeOf(name).value;
  return EGL_TRUE;
}

EGLBoolean queryDisplay(EGLDisplay handle, EGLint name, EGLAttrib* to) {
  initialised(handle);
  expect(name == EGL_DEVICE_EXT, EGL_BAD_ATTRIBUTE);
  *to = reinterpret_cast<EGLAttrib>(deviceHandle());
  return EGL_TRUE;
}

const char* queryDeviceString(EGLDeviceEXT device, EGLint name) {
  expect(device == deviceHandle(), EGL_BAD_DEVICE_EXT);
  expect(name == EGL_EXTENSIONS || name == EGL_VENDOR || name == EGL_RENDERER_EXT,
         EGL_BAD_PARAMETER);
  return name == EGL_EXTENSIONS ? "EGL_EXT_device_query_name" : "Crosswarp";
}

EGLBoolean queryDeviceAttribute(EGLDeviceEXT device, EGLint /*name*/, EGLAttrib* /*to*/) {
  throw Failure{
      static_cast<GLenum>(device == deviceHandle() ? EGL_BAD_ATTRIBUTE : EGL_BAD_DEVICE_EXT)};
}

const Entries kEntries{
    CW_EGL(eglInitialize, initialise),
    CW_EGL(eglTerminate, terminate),
    CW_EGL(eglQueryString, queryString),
    CW_EGL(eglChooseConfig, chooseConfig),
    CW_EGL(eglGetConfigs, getConfigs),
    CW_EGL(eglGetConfigAttrib, getConfigAttribute),
    CW_EGL(
        eglQueryDevicesEXT, +[](EGLint room, EGLDeviceEXT* to,
                                EGLint* count) { return list(deviceHandle(), to, room, count); }),
    CW_EGL(eglQueryDisplayAttribEXT, queryDisplay),
    CW_EGL(eglQueryDeviceStringEXT, queryDeviceString),
    CW_EGL(eglQueryDeviceAttribEXT, queryDeviceAttribute),
    {"eglGetError",
     reinterpret_cast<void*>(+[] { return std::exchange(lastError(), EGL_SUCCESS); })},
};

/// libglvnd leaves it to a vendor to send an extension's call to whichever vendor owns the device.
template <class Result, class... Arguments>
struct DeviceDispatch {
  static inline int index = -1; // NOLINT(*-non-const-global-variables): libglvnd gives it

  static Result call(EGLDeviceEXT device, Arguments... arguments) {
    loader()->threadInit();
    __EGLvendorInfo* vendor = loader()->getVendorFromDevice(device);
    const auto function = reinterpret_cast<decltype(&call)>(
        vendor ? loader()->fetchDispatchEntry(vendor, index) : nullptr);
    if (!function) {
      loader()->setEGLError(EGL_BAD_DEVICE_EXT);
      return {};
    }
    loader()->setLastVendor(vendor);
    return function(device, arguments...);
  }
};

std::pair<void*, int*> dispatchOf(std::string_view name) {
  using String = DeviceDispatch<const char*, EGLint>;
  using Number = DeviceDispatch<EGLBoolean, EGLint, EGLAttrib*>;
  if (name == "eglQueryDeviceStringEXT")
    return {reinterpret_cast<void*>(String::call), &String::index};
  if (name == "eglQueryDeviceAttribEXT")
    return {reinterpret_cast<void*>(Number::call), &Number::index};
  return {};
}

void offer(__EGLapiImports& imports) {
  imports.getPlatformDisplay = [](EGLenum platform, void* native, const EGLAttrib*) -> EGLDisplay {
    return platform == EGL_PLATFORM_DEVICE_EXT && native != deviceHandle() ? nullptr : &display();
  };
  imports.getSupportsAPI = [](EGLenum api) -> EGLBoolean {
    return api == EGL_OPENGL_API || api == EGL_OPENGL_ES_API;
  };
  imports.getVendorString = [](int name) {
    return name == __EGL_VENDOR_STRING_PLATFORM_EXTENSIONS ? kPlatforms : nullptr;
  };
  imports.getProcAddress = findEntry;
  imports.getDispatchAddress = [](const char* name) { return dispatchOf(name).first; };
  imports.setDispatchIndex = [](const char* name, int index) {
    if (int* kept = dispatchOf(name).second)
      *kept = index;
  };
}

} // namespace

Display& display() {
  static Display& instance = *new Display; // Calls may follow the destructors of statics.
  return instance;
}

const __EGLapiExports*& loader() {
  static const __EGLapiExports* exports = nullptr;
  return exports;
}

EGLint& lastError() {
  thread_local EGLint error = EGL_SUCCESS;
  return error;
}

EGLConfig configuration() {
  return &display().fences;
}

Display& initialised(EGLDisplay handle) {
  expect(handle == &display(), EGL_BAD_DISPLAY);
  expect(display().device, EGL_NOT_INITIALIZED);
  return display();
}

void recordFailure() {
  try {
    throw;
  } catch (const Failure& failure) {
    lastError() = failure.code < EGL_SUCCESS ? EGL_BAD_ALLOC : static_cast<EGLint>(failure.code);
  } catch (const std::exception& error) {
    std::fputs(fmt::format("crosswarp: {}\n", error.what()).c_str(), stderr);
    lastError() = display().device ? EGL_BAD_ALLOC : EGL_NOT_INITIALIZED;
  }
}

} // namespace cw::gles::egl

// NOLINTNEXTLINE(*-reserved-identifier, readability-identifier-naming): libglvnd's name
EGLBoolean __egl_Main(std::uint32_t version, const __EGLapiExports* exports,
                      __EGLvendorInfo* vendor, __EGLapiImports* imports) {
  using namespace cw::gles;
  if (EGL_VENDOR_ABI_GET_MAJOR_VERSION(version) != EGL_VENDOR_ABI_MAJOR_VERSION)
    return EGL_FALSE;
  egl::loader() = exports;
  if (cw::settings().systemGl.empty())
    egl::offer(*imports);
  else if (!watch::loadSystemDriver(version, exports, vendor, imports))
    return EGL_FALSE;
  if (cw::check::enabled())
    watch::interpose(*imports);
  return EGL_TRUE;
}
