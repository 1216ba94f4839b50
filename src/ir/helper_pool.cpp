#include "ir/helper_pool.hpp"

#include "ir/helper_protocol.hpp"
#include "support/digest.hpp"
#include "support/files.hpp"
#include "support/settings.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <csignal>
#include <list>
#include <mutex>

namespace cw::ir::helper {
namespace {

using Words = std::vector<std::string>;
using FileId = std::pair<dev_t, ino_t>;

constexpr std::ptrdiff_t kMaxIdle = 4;

/// Of the working folder, for AT_FDCWD.
FileId idOf(int descriptor) {
  struct stat status{};
  ::fstatat(descriptor, "", &status, AT_EMPTY_PATH);
  return {status.st_dev, status.st_ino};
}

/// What a helper inherits and the host may change, and what decides which files it reads.
using Standpoint = std::tuple<FileId, uid_t, gid_t>;

Standpoint currentStandpoint() {
  return {idOf(AT_FDCWD), ::geteuid(), ::getegid()};
}

[[noreturn]] void failToStart(int code) {
  throw Error(ErrorKind::Io,
              "cannot start the compiler's process: " + std::generic_category().message(code) +
                  "; with CROSSWARP_COMPILE_CAP=off none is needed");
}

/// The dynamic loader runs the core, which therefore needs no permission to execute.
Words command() {
  link_map* loader = nullptr;
  ::dlinfo(::dlopen(LD_SO, RTLD_LAZY | RTLD_NOLOAD), RTLD_DI_LINKMAP, static_cast<void*>(&loader));
  Dl_info core{};
  void* handle = nullptr;
  ::dladdr1(reinterpret_cast<void*>(&command), &core, &handle, RTLD_DL_LINKMAP);
  char folder[PATH_MAX] = ""; // The name may be relative to a working folder of the past.
  ::dlinfo(handle, RTLD_DI_ORIGIN, folder);
  return {loader->l_name, folder / std::filesystem::path(core.dli_fname).filename(), kFirstArgument,
          std::to_string(::getpid()), buildId()};
}

/// The host's, with the settings as it read them, and without the tools that watch it.
Words environment() {
  Words variables;
  for (char** entry = environ; entry && *entry; ++entry)
    if (const std::string_view variable = *entry; !variable.starts_with("CROSSWARP_") &&
                                                  !variable.starts_with("LD_PRELOAD=") &&
                                                  !variable.starts_with("LD_AUDIT="))
      variables.emplace_back(variable);
  Settings theirs = settings();
  theirs.trace.clear();      // Spans come back in the reply.
  theirs.compileCap = "off"; // A step within a step needs no third process.
  for (const SettingInfo& setting : settingTable())
    variables.push_back(fmt::format("{}={}", setting.name, theirs.*setting.field));
  return variables;
}

std::vector<char*> pointersTo(Words& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

/// The process gets `socket` and none of the host's files, and no signal from the host's terminal.
pid_t spawn(Words& command, int socket) {
  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    ::posix_spawn_file_actions_adddup2(&files, socket, standard);
  ::posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t signals;
  ::sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  ::sigfillset(&signals);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETPGROUP);

  Words variables = environment();
  pid_t id = 0;
  const int code = ::posix_spawn(&id, command.front().c_str(), &files, &attributes,
                                 pointersTo(command).data(), pointersTo(variables).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&files);
  if (code != 0)
    failToStart(code);
  return id;
}

} // namespace

class Process {
public:
  /// A host that has closed its standard output may still write to it, so that number is avoided.
  explicit Process(const FileDescriptor& socket)
      : socket_(::fcntl(socket.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) {
    if (socket_ < 0)
      failToStart(errno);
  }

  ~Process() {
    if (ownsSocket())
      ::close(socket_);
  }

  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  [[nodiscard]] int socket() const { return socket_; }

  [[nodiscard]] bool isFit() const {
    return ownsSocket() && !hasHungUp(socket_) && standpoint_ == currentStandpoint();
  }

  bool isIdle = false;

private:
  /// A host that becomes a daemon closes every file, and then opens others with the same numbers.
  [[nodiscard]] bool ownsSocket() const { return idOf(socket_) == socketId_; }

  int socket_;
  FileId socketId_ = idOf(socket_);
  Standpoint standpoint_ = currentStandpoint();
};

namespace {

struct Pool {
  /// Also held from making a socket to listing it, so that fork() copies none that is not listed.
  std::mutex mutex;
  std::list<Process> processes;
};

Pool& pool() {
  static Pool instance;
  // A forked host starts its own helpers, and must not keep its parent's alive.
  [[maybe_unused]] static const int kHandlers =
      ::pthread_atfork([] { instance.mutex.lock(); }, [] { instance.mutex.unlock(); },
                       [] {
                         instance.processes.clear();
                         instance.mutex.unlock();
                       });
  return instance;
}

Process* takeIdle() {
  const std::scoped_lock lock(pool().mutex);
  std::list<Process>& all = pool().processes;
  all.remove_if([](const Process& process) { return process.isIdle && !process.isFit(); });
  const auto found = std::ranges::find_if(all, &Process::isIdle);
  if (found == all.end())
    return nullptr;
  found->isIdle = false;
  return &*found;
}

Process* start() {
  const trace::Span span(trace::Chain::Compile, "start compiler");
  Words words = command();
  Process* process = nullptr;
  pid_t starter = 0;
  {
    const std::scoped_lock lock(pool().mutex);
    int ends[2];
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
      failToStart(errno);
    const FileDescriptor ours(ends[0]);
    const FileDescriptor theirs(ends[1]);
    std::list<Process> started;
    process = &started.emplace_back(ours);
    starter = spawn(words, theirs.get());
    pool().processes.splice(pool().processes.end(), started);
  }
  // It ends once it has forked the helper. Waiting fails harmlessly in a host that ignores SIGCHLD,
  // or that reaps every child itself.
  while (::waitpid(starter, nullptr, 0) < 0 && errno == EINTR)
    continue;
  return process;
}

} // namespace

Lease::Lease() : process_(takeIdle()) {
  if (!process_)
    process_ = start();
}

Lease::~Lease() {
  const std::scoped_lock lock(pool().mutex);
  std::list<Process>& all = pool().processes;
  if (isKept_ && std::ranges::count_if(all, &Process::isIdle) < kMaxIdle)
    process_->isIdle = true;
  else
    all.remove_if([&](const Process& process) { return &process == process_; });
}

int Lease::socket() const {
  return process_->socket();
}

} // namespace cw::ir::helper
