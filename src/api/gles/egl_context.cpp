// EGL's contexts, pbuffers and fences.
#include "api/gles/egl.hpp"
#include "api/gles/entry.hpp"
#include "api/gles/pixels.hpp"

namespace cw::gles::egl {
namespace {

template <class Table>
const auto& lookUp(const Table& table, typename Table::key_type handle, EGLint code) {
  expect(table.contains(handle), code);
  return table.at(handle);
}

template <auto kTable, EGLint kError>
EGLBoolean destroy(EGLDisplay handle, void* object) {
  expect((initialised(handle).*kTable).erase(object) != 0, kError);
  return EGL_TRUE;
}

EGLContext createContext(EGLDisplay handle, EGLConfig config, EGLContext shareWith,
                         const EGLint* list) {
  Display& all = initialised(handle);
  expect(!config || config == configuration(), EGL_BAD_CONFIG);
  std::map<EGLint, EGLint> wanted = attributesOf(list);
  const bool isEs = loader()->getCurrentApi() != EGL_OPENGL_API;
  const std::pair asked{wanted[EGL_CONTEXT_MAJOR_VERSION], wanted[EGL_CONTEXT_MINOR_VERSION]};
  expect(asked <= (isEs ? std::pair{3, 2} : std::pair{4, 6}), EGL_BAD_MATCH);
  const auto [major, minor] = std::max(asked, isEs ? std::pair{3, 1} : std::pair{4, 3});
  const auto context = std::make_shared<Context>(
      *all.device,
      shareWith ? lookUp(all.contexts, shareWith, EGL_BAD_CONTEXT)->shared
                : std::make_shared<Shared>(),
      Version{isEs, major, minor},
      wanted[EGL_CONTEXT_OPENGL_DEBUG] != 0 ||
          (wanted[EGL_CONTEXT_FLAGS_KHR] & EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR) != 0);
  all.contexts[context.get()] = context;
  return context.get();
}

EGLBoolean queryContext(EGLDisplay handle, EGLContext context, EGLint name, EGLint* to) {
  const Version version = lookUp(initialised(handle).contexts, context, EGL_BAD_CONTEXT)->version;
  *to = lookUp(std::map<EGLint, EGLint>{{EGL_CONFIG_ID, 1},
                                        {EGL_CONTEXT_CLIENT_TYPE,
                                         version.isEs ? EGL_OPENGL_ES_API : EGL_OPENGL_API},
                                        {EGL_CONTEXT_CLIENT_VERSION, version.major},
                                        {EGL_RENDER_BUFFER, EGL_BACK_BUFFER}},
               name, EGL_BAD_ATTRIBUTE);
  return EGL_TRUE;
}

/// A pbuffer gets its memory when a context first uses it.
void show(Context& context, Framebuffer& framebuffer, const std::shared_ptr<Texture>& surface) {
  framebuffer.attachments.clear();
  if (!surface)
    return;
  Level& level = surface->levels[0];
  if (!level.format)
    level = makeLevel(context, *findFormat(GL_RGBA8), Box::of(level).size);
  framebuffer.attachments[GL_COLOR_ATTACHMENT0].texture = surface;
  for (const GLenum name : {GL_VIEWPORT, GL_SCISSOR_BOX})
    if (context.state[name] == Values(4))
      context.state[name] = valuesOf(0, 0, level.size[0], level.size[1]);
}

EGLBoolean makeCurrent(EGLDisplay handle, EGLSurface draw, EGLSurface read, EGLContext wanted) {
  // It keeps a context that is destroyed while it is current.
  thread_local std::shared_ptr<Context>& held = *new std::shared_ptr<Context>;
  expect((draw == nullptr) == (read == nullptr) && (wanted || !draw), EGL_BAD_MATCH);
  const std::shared_ptr<Context> context =
      wanted ? lookUp(initialised(handle).contexts, wanted, EGL_BAD_CONTEXT) : nullptr;
  expect(context == held || !display().bound.contains(context.get()), EGL_BAD_ACCESS);
  if (context) {
    const auto surface = [&](EGLSurface which) {
      return which ? lookUp(display().surfaces, which, EGL_BAD_SURFACE) : nullptr;
    };
    show(*context, context->drawSurface, surface(draw));
    show(*context, context->readSurface, surface(read));
  }
  // Programs take a change of context to order what came before it.
  if (held && held != context)
    held->queue.marker()->wait();
  display().bound.erase(held.get());
  if (context)
    display().bound.insert(context.get());
  held = context;
  currentContext() = context.get();
  return EGL_TRUE;
}

EGLSurface createPbuffer(EGLDisplay handle, EGLConfig config, const EGLint* list) {
  Display& all = initialised(handle);
  expect(config == configuration(), EGL_BAD_CONFIG);
  std::map<EGLint, EGLint> wanted = attributesOf(list);
  expect(wanted[EGL_WIDTH] >= 0 && wanted[EGL_HEIGHT] >= 0, EGL_BAD_PARAMETER);
  expect(std::max(wanted[EGL_WIDTH], wanted[EGL_HEIGHT]) <= kMaxTextureSize, EGL_BAD_ALLOC);
  const auto surface = std::make_shared<Texture>();
  surface->levels[0].size = {std::uint64_t(wanted[EGL_WIDTH]), std::uint64_t(wanted[EGL_HEIGHT]),
                             1};
  all.surfaces[surface.get()] = surface;
  return surface.get();
}

EGLBoolean querySurface(EGLDisplay handle, EGLSurface surface, EGLint name, EGLint* to) {
  const Box box =
      Box::of(lookUp(initialised(handle).surfaces, surface, EGL_BAD_SURFACE)->levels[0]);
  *to = lookUp(std::map<EGLint, EGLint>{{EGL_CONFIG_ID, 1},
                                        {EGL_WIDTH, box.size[0]},
                                        {EGL_HEIGHT, box.size[1]},
                                        {EGL_RENDER_BUFFER, EGL_BACK_BUFFER},
                                        {EGL_SWAP_BEHAVIOR, EGL_BUFFER_PRESERVED},
                                        {EGL_TEXTURE_FORMAT, EGL_NO_TEXTURE},
                                        {EGL_TEXTURE_TARGET, EGL_NO_TEXTURE}},
               name, EGL_BAD_ATTRIBUTE);
  return EGL_TRUE;
}

/// It has no effect on a pbuffer.
EGLBoolean swapBuffers(EGLDisplay handle, EGLSurface surface) {
  lookUp(initialised(handle).surfaces, surface, EGL_BAD_SURFACE);
  return EGL_TRUE;
}

EGLBoolean waitClient() {
  if (currentContext())
    currentContext()->queue.marker()->wait();
  return EGL_TRUE;
}

EGLSync createSync(EGLDisplay handle, EGLenum type, const EGLAttrib* /*list*/) {
  Display& all = initialised(handle);
  expect(type == EGL_SYNC_FENCE, EGL_BAD_PARAMETER);
  expect(currentContext(), EGL_BAD_MATCH);
  const runtime::EventPtr event = currentContext()->queue.marker();
  all.fences[event.get()] = event;
  return event.get();
}

EGLint clientWait(EGLDisplay handle, EGLSync sync, EGLint /*flags*/, EGLTime nanoseconds) {
  return waitFor(*lookUp(initialised(handle).fences, sync, EGL_BAD_PARAMETER), nanoseconds)
             ? EGL_CONDITION_SATISFIED
             : EGL_TIMEOUT_EXPIRED;
}

EGLBoolean serverWait(EGLDisplay handle, EGLSync sync, EGLint /*flags*/) {
  expect(currentContext(), EGL_BAD_MATCH);
  currentContext()->queue.marker({&lookUp(initialised(handle).fences, sync, EGL_BAD_PARAMETER), 1});
  return EGL_TRUE;
}

EGLBoolean getSync(EGLDisplay handle, EGLSync sync, EGLint name, EGLAttrib* to) {
  const bool hasEnded = clientWait(handle, sync, 0, 0) == EGL_CONDITION_SATISFIED;
  *to = lookUp(std::map<EGLint, EGLint>{{EGL_SYNC_TYPE, EGL_SYNC_FENCE},
                                        {EGL_SYNC_STATUS, hasEnded ? EGL_SIGNALED : EGL_UNSIGNALED},
                                        {EGL_SYNC_CONDITION, EGL_SYNC_PRIOR_COMMANDS_COMPLETE}},
               name, EGL_BAD_ATTRIBUTE);
  return EGL_TRUE;
}

template <class Function>
struct NoWindows;

template <class Result, class... Arguments>
struct NoWindows<Result(Arguments...)> {
  static Result call(Arguments... /*arguments*/) {
    std::fputs("crosswarp: there are no windows or pixmaps; use a pbuffer or no surface, or "
               "`crosswarp check --system-gl`\n",
               stderr);
    throw Failure{EGL_BAD_MATCH};
  }
};

#define CW_NO_WINDOWS(name) CW_EGL(name, NoWindows<decltype(::name)>::call)
const Entries kEntries{
    CW_EGL(eglCreateContext, createContext),
    CW_EGL(eglDestroyContext, destroy<&Display::contexts, EGL_BAD_CONTEXT>),
    CW_EGL(eglQueryContext, queryContext),
    CW_EGL(eglMakeCurrent, makeCurrent),
    CW_EGL(
        eglReleaseThread, +[] { return makeCurrent(nullptr, nullptr, nullptr, nullptr); }),
    CW_EGL(eglCreatePbufferSurface, createPbuffer),
    CW_EGL(eglDestroySurface, destroy<&Display::surfaces, EGL_BAD_SURFACE>),
    CW_EGL(eglQuerySurface, querySurface),
    CW_EGL(eglSwapBuffers, swapBuffers),
    CW_EGL(
        eglSwapInterval,
        +[](EGLDisplay handle, EGLint) -> EGLBoolean {
          return initialised(handle).device != nullptr;
        }),
    CW_EGL(eglWaitClient, waitClient),
    CW_EGL(eglWaitGL, waitClient),
    CW_EGL(
        eglWaitNative, +[](EGLint) -> EGLBoolean { return EGL_TRUE; }),
    CW_EGL(eglCreateSync, createSync),
    CW_EGL(eglDestroySync, destroy<&Display::fences, EGL_BAD_PARAMETER>),
    CW_EGL(eglClientWaitSync, clientWait),
    CW_EGL(eglWaitSync, serverWait),
    CW_EGL(eglGetSyncAttrib, getSync),
    CW_NO_WINDOWS(eglCreateWindowSurface),
    CW_NO_WINDOWS(eglCreatePixmapSurface),
    CW_NO_WINDOWS(eglCreatePlatformWindowSurface),
    CW_NO_WINDOWS(eglCreatePlatformPixmapSurface),
    CW_NO_WINDOWS(eglCreatePbufferFromClientBuffer),
    CW_NO_WINDOWS(eglCopyBuffers),
    CW_NO_WINDOWS(eglBindTexImage),
    CW_NO_WINDOWS(eglReleaseTexImage),
    CW_NO_WINDOWS(eglSurfaceAttrib),
};

} // namespace
} // namespace cw::gles::egl
