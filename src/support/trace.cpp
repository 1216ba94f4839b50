#include "support/trace.hpp"

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/settings.hpp"
#include "support/trace_relay.hpp"

#include <fcntl.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/raw_ostream.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <map>
#include <mutex>
#include <system_error>

namespace cw::trace {
namespace {

// The first event lets every later one begin with a comma.
constexpr std::string_view kOpening =
    R"({"traceEvents":[{"ph":"M","pid":0,"name":"process_name","args":{"name":"Crosswarp"}})";
constexpr std::string_view kClosing = "\n]}\n";

/// A process that is killed loses at most the spans of this long.
constexpr std::int64_t kFlushNanoseconds = 50'000'000;

/// A file that is valid JSON after each addition, by any number of processes.
class TraceFile {
public:
  explicit TraceFile(const std::string& path)
      : file_(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
    bool usable = file_ && lock(Writing, F_WRLCK, F_SETLKW);
    if (usable && lock(Using, F_WRLCK, F_SETLK))
      usable = ::ftruncate(file_.get(), 0) == 0 && file_.write(asBytes(kOpening)) &&
               file_.write(asBytes(kClosing));
    if (!usable)
      throw Error(ErrorKind::Io, "cannot write the trace '" + path +
                                     "': " + std::generic_category().message(errno));
    lock(Using, F_RDLCK, F_SETLK);
    lock(Writing, F_UNLCK, F_SETLK);
  }

  void append(std::string events) const {
    events += kClosing;
    lock(Writing, F_WRLCK, F_SETLKW);
    if (::lseek(file_.get(), -static_cast<off_t>(kClosing.size()), SEEK_END) >= 0)
      std::ignore = file_.write(asBytes(events));
    lock(Writing, F_UNLCK, F_SETLK);
  }

private:
  /// Advisory locks, each on one byte. Every user holds Using shared for as long as it lives.
  enum Lock : std::uint8_t { Using, Writing };

  bool lock(Lock byte, short type, int command) const { // NOLINT(modernize-use-nodiscard)
    struct flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    return llvm::sys::RetryAfterSignal(-1, [&] { return ::fcntl(file_.get(), command, &range); }) ==
           0;
  }

  FileDescriptor file_;
};

class Recorder {
public:
  explicit Recorder(const std::string& path) : file_(path) {}

  void record(Chain chain, const std::string& track, const char* step, std::int64_t start,
              std::int64_t end, const Notes& notes) {
    const std::scoped_lock guard(mutex_);
    const std::int64_t trackId = idOf(track);
    addEvent("X", step, trackId, [&](llvm::json::OStream& json) {
      json.attribute("cat", chain == Chain::Compile ? "compile" : "submit");
      json.attribute("ts", static_cast<double>(start) / 1e3);
      json.attribute("dur", static_cast<double>(end - start) / 1e3);
      addNotes(json, notes);
    });
    if (end - lastFlush_ > kFlushNanoseconds)
      flushLocked();
  }

  void flush() {
    const std::scoped_lock guard(mutex_);
    flushLocked();
  }

  void beforeFork() { mutex_.lock(); }

  void afterFork(bool inChild) {
    if (inChild) {
      pending_.clear();
      tracks_.clear();
    }
    mutex_.unlock();
  }

private:
  static void addNotes(llvm::json::OStream& json, const Notes& notes) {
    json.attributeObject("args", [&] {
      for (const auto& [key, value] : notes)
        json.attribute(key, llvm::json::isUTF8(value) ? value : llvm::json::fixUTF8(value));
    });
  }

  void addEvent(const char* phase, const char* name, std::int64_t trackId,
                llvm::function_ref<void(llvm::json::OStream&)> addDetails) {
    llvm::raw_string_ostream stream(pending_);
    stream << ",\n";
    llvm::json::OStream json(stream);
    json.object([&] {
      json.attribute("ph", phase);
      json.attribute("name", name);
      json.attribute("pid", ::getpid());
      json.attribute("tid", trackId);
      addDetails(json);
    });
  }

  std::int64_t idOf(const std::string& track) {
    const auto [entry, isNew] = tracks_.try_emplace(track, tracks_.size() + 1);
    if (isNew && tracks_.size() == 1)
      addEvent("M", "process_name", 0, [](llvm::json::OStream& json) {
        addNotes(json, {{"name", program_invocation_short_name}});
      });
    if (isNew)
      addEvent("M", "thread_name", entry->second,
               [&](llvm::json::OStream& json) { addNotes(json, {{"name", track}}); });
    return entry->second;
  }

  void flushLocked() {
    file_.append(std::exchange(pending_, {}));
    lastFlush_ = now();
  }

  TraceFile file_;
  std::mutex mutex_;
  std::string pending_;
  std::map<std::string, std::int64_t> tracks_;
  std::int64_t lastFlush_ = 0;
};

/// Set once tracing has begun, for the handlers of fork and exit, which must not begin it.
std::atomic<Recorder*> activeRecorder;

Recorder* startRecording() {
  if (settings().trace.empty())
    return nullptr;
  try {
    activeRecorder = new Recorder(settings().trace);
  } catch (const Error& error) {
    std::fprintf(stderr, "crosswarp: %s\n", error.what());
    return nullptr;
  }
  ::pthread_atfork([] { activeRecorder.load()->beforeFork(); },
                   [] { activeRecorder.load()->afterFork(false); },
                   [] { activeRecorder.load()->afterFork(true); });
  return activeRecorder;
}

Recorder* recorder() {
  static Recorder* const instance = startRecording();
  return instance;
}

std::atomic<std::vector<FinishedSpan>*> divertedSpans;

void recordOnThisThread(Chain chain, const char* step, std::int64_t start, std::int64_t end,
                        const Notes& notes) {
  const std::string name = chain == Chain::Compile ? "compile" : "submit";
  recorder()->record(chain, name + " chain, thread " + std::to_string(::gettid()), step, start, end,
                     notes);
}

[[gnu::destructor]] void flushAtExit() {
  if (Recorder* active = activeRecorder)
    active->flush();
}

} // namespace

bool enabled() {
  return recorder() != nullptr || divertedSpans != nullptr;
}

std::int64_t now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Span::Span(Chain chain, const char* step, std::string_view subject) : chain_(chain), step_(step) {
  if (!enabled())
    return;
  if (!subject.empty())
    notes_.emplace_back("subject", subject);
  startNanoseconds_ = now();
}

Span::~Span() {
  if (startNanoseconds_ == 0)
    return;
  if (std::vector<FinishedSpan>* spans = divertedSpans)
    spans->push_back({chain_, step_, startNanoseconds_, now(), {notes_.begin(), notes_.end()}});
  else
    recordOnThisThread(chain_, step_, startNanoseconds_, now(), notes_);
}

void Span::note(const char* key, std::string_view value) {
  if (startNanoseconds_ != 0)
    notes_.emplace_back(key, value);
}

void recordDeviceSpan(std::string_view track, const char* step, std::int64_t start,
                      std::int64_t end, const Notes& notes) {
  if (enabled())
    recorder()->record(Chain::Submit, std::string(track), step, start, end, notes);
}

void divertSpans(std::vector<FinishedSpan>* spans) {
  divertedSpans = spans;
}

void replay(const std::vector<FinishedSpan>& spans) {
  for (const FinishedSpan& span : spans) {
    Notes notes;
    for (const auto& [key, value] : span.notes)
      notes.emplace_back(key.c_str(), value);
    recordOnThisThread(span.chain, span.step.c_str(), span.start, span.end, notes);
  }
}

void collectFromChildren(const std::string& file) {
  static std::vector<std::unique_ptr<TraceFile>> held;
  held.push_back(std::make_unique<TraceFile>(file));
}

} // namespace cw::trace
