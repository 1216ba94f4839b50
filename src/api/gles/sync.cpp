// Fences and timer queries.
#include "api/gles/entry.hpp"
#include "support/trace.hpp"

#include <thread>

namespace cw::gles {
namespace {

GLsync fenceSync(Context& c, GLenum condition, GLbitfield flags) {
  if (condition != GL_SYNC_GPU_COMMANDS_COMPLETE)
    badEnum(condition);
  require(flags == 0, GL_INVALID_VALUE, "there are no flags");
  auto fence = std::make_unique<Fence>(Object{}, c.queue.marker());
  auto* handle = reinterpret_cast<GLsync>(fence.get());
  c.shared->fences[handle] = std::move(fence);
  return handle;
}

const runtime::EventPtr& eventOf(Context& c, GLsync handle) {
  require(c.shared->fences.contains(handle), GL_INVALID_VALUE, "there is no such sync object");
  return c.shared->fences[handle]->event;
}

GLenum clientWait(Context& c, GLsync handle, GLbitfield flags, GLuint64 nanoseconds) {
  if (!c.shared->fences.contains(handle) || (flags & ~GL_SYNC_FLUSH_COMMANDS_BIT) != 0) {
    c.error = c.error == GL_NO_ERROR ? GL_INVALID_VALUE : c.error;
    return GL_WAIT_FAILED;
  }
  runtime::Event& event = *eventOf(c, handle);
  if (waitFor(event, 0))
    return GL_ALREADY_SIGNALED;
  return waitFor(event, nanoseconds) ? GL_CONDITION_SATISFIED : GL_TIMEOUT_EXPIRED;
}

void serverWait(Context& c, GLsync handle, GLbitfield flags, GLuint64 timeout) {
  require(flags == 0 && timeout == GL_TIMEOUT_IGNORED, GL_INVALID_VALUE,
          "there are no flags and no timeout");
  c.queue.marker({&eventOf(c, handle), 1});
}

void deleteSync(Context& c, GLsync handle) {
  require(!handle || c.shared->fences.erase(handle) != 0, GL_INVALID_VALUE,
          "there is no such sync object");
}

void getSync(Context& c, GLsync handle, GLenum name, GLsizei room, GLsizei* length, GLint* to) {
  const std::map<GLenum, GLint> all{
      {GL_OBJECT_TYPE, GL_SYNC_FENCE},
      {GL_SYNC_STATUS, waitFor(*eventOf(c, handle), 0) ? GL_SIGNALED : GL_UNSIGNALED},
      {GL_SYNC_CONDITION, GL_SYNC_GPU_COMMANDS_COMPLETE},
      {GL_SYNC_FLAGS, 0}};
  if (!all.contains(name))
    badEnum(name);
  require(room >= 0, GL_INVALID_VALUE, "the size is negative");
  if (room > 0)
    *to = all.at(name);
  if (length)
    *length = std::min(room, 1);
}

runtime::EventPtr timestamp(Context& c) {
  c.queue.setProfiling(true);
  runtime::EventPtr event = c.queue.marker();
  c.queue.setProfiling(false);
  return event;
}

/// All but the timer count what is drawn, which is nothing.
std::shared_ptr<Query>& activeQuery(Context& c, GLenum target) {
  if (target != GL_TIME_ELAPSED && target != GL_SAMPLES_PASSED && target != GL_ANY_SAMPLES_PASSED &&
      target != GL_ANY_SAMPLES_PASSED_CONSERVATIVE && target != GL_PRIMITIVES_GENERATED &&
      target != GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN)
    badEnum(target);
  return c.activeQueries[target];
}

std::shared_ptr<Query> start(Context& c, GLuint name, GLenum target) {
  std::shared_ptr<Query> query = c.queries.bind(name);
  require(query && query != c.activeQueries[target] &&
              (query->target == 0 || query->target == target),
          GL_INVALID_OPERATION, "the query is active, or has another target");
  query->target = target;
  return query;
}

void beginQuery(Context& c, GLenum target, GLuint name) {
  std::shared_ptr<Query>& active = activeQuery(c, target);
  require(!active, GL_INVALID_OPERATION, "a query is already active");
  active = start(c, name, target);
  active->begin = timestamp(c);
  active->end.reset();
}

void endQuery(Context& c, GLenum target) {
  const std::shared_ptr<Query> query = std::exchange(activeQuery(c, target), nullptr);
  require(query != nullptr, GL_INVALID_OPERATION, "no query is active");
  query->end = target == GL_TIME_ELAPSED ? timestamp(c) : query->begin;
}

void queryCounter(Context& c, GLuint name, GLenum target) {
  if (target != GL_TIMESTAMP)
    badEnum(target);
  start(c, name, target)->end = timestamp(c);
}

template <class T>
void getResult(Context& c, Query& query, GLenum name, T* to) {
  if (name != GL_QUERY_RESULT && name != GL_QUERY_RESULT_AVAILABLE &&
      name != GL_QUERY_RESULT_NO_WAIT)
    badEnum(name);
  require(query.end != nullptr, GL_INVALID_OPERATION, "the query has not ended");
  const bool isReady = waitFor(*query.end, name == GL_QUERY_RESULT ? UINT64_MAX : 0);
  T result = isReady;
  if (name != GL_QUERY_RESULT_AVAILABLE) {
    if (!isReady)
      return;
    const std::int64_t time =
        query.end->profile().ended - (query.begin ? query.begin->profile().ended : 0);
    result = static_cast<T>(
        std::min<std::uint64_t>(std::max<std::int64_t>(time, 0), std::numeric_limits<T>::max()));
  }
  if (const std::shared_ptr<Buffer>& buffer = c.buffers[GL_QUERY_BUFFER])
    c.upload(&result,
             buffer->range(reinterpret_cast<GLintptr>(to), sizeof result, GL_INVALID_OPERATION),
             {sizeof result});
  else
    *to = result;
}

void getQuery(Context& c, GLenum target, GLenum name, GLint* to) {
  if (name != GL_CURRENT_QUERY && name != GL_QUERY_COUNTER_BITS)
    badEnum(name);
  const GLuint active = target == GL_TIMESTAMP ? 0 : nameOf(activeQuery(c, target));
  *to = name == GL_QUERY_COUNTER_BITS ? 64 : static_cast<GLint>(active);
}

void deleteQueries(Context& c, GLsizei count, const GLuint* names) {
  c.queries.erase(count, names,
                  [&](const auto& gone) { unbindIf(c.activeQueries[gone->target], gone); });
}

constexpr auto kQuery = named<&Context::queries>;
const Entries kEntries{
    CW_GL(
        glFlush, +[](Context& c) { c.queue.flush(); }),
    CW_GL(
        glFinish, +[](Context& c) { c.queue.finish(); }),
    CW_GL(glFenceSync, fenceSync),
    CW_GL(
        glIsSync,
        +[](Context& c, GLsync handle) -> GLboolean { return c.shared->fences.contains(handle); }),
    CW_GL(glDeleteSync, deleteSync),
    CW_GL(glClientWaitSync, clientWait),
    CW_GL(glWaitSync, serverWait),
    CW_GL(glGetSynciv, getSync),
    CW_GL(glGenQueries, generate<&Context::queries>),
    CW_GL(
        glCreateQueries,
        +[](Context& c, GLenum, GLsizei count, GLuint* names) { c.queries.create(count, names); }),
    CW_GL(glIsQuery, exists<&Context::queries>),
    CW_GL(glDeleteQueries, deleteQueries),
    CW_GL(glBeginQuery, beginQuery),
    CW_GL(glEndQuery, endQuery),
    CW_GL(glQueryCounter, queryCounter),
    CW_GL(glGetQueryiv, getQuery),
    CW_GL(glGetQueryObjectiv, via<kQuery, getResult<GLint>>),
    CW_GL(glGetQueryObjectuiv, via<kQuery, getResult<GLuint>>),
    CW_GL(glGetQueryObjecti64v, via<kQuery, getResult<GLint64>>),
    CW_GL(glGetQueryObjectui64v, via<kQuery, getResult<GLuint64>>),
};

} // namespace

bool waitFor(runtime::Event& event, std::uint64_t nanoseconds) {
  constexpr std::uint64_t kForEver = std::uint64_t{1} << 42; // Over an hour.
  const std::int64_t start = trace::now();
  while (nanoseconds < kForEver && event.status() < runtime::EventStatus::Complete) {
    if (std::cmp_greater_equal(trace::now() - start, nanoseconds))
      return false;
    std::this_thread::sleep_for(std::chrono::microseconds(20));
  }
  event.wait();
  return true;
}

} // namespace cw::gles
