// The compiler's helper process. The core library is also this program, so the two are always
// built, installed and moved together. helper_pool.cpp starts it.
#include "ir/compile_thread.hpp"
#include "ir/helper_protocol.hpp"
#include "ir/pass_checks.hpp"
#include "support/digest.hpp"
#include "support/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <ctime>
#include <future>

namespace cw::ir::helper {
namespace {

constexpr int kSocket = STDIN_FILENO;
constexpr std::chrono::milliseconds kWatchInterval{10};
constexpr std::size_t kSignalStackBytes = 64 << 10;
/// A helper that has grown beyond this ends, rather than sit idle on its memory.
constexpr std::uint64_t kRetirementMebibytes = 256;

void say(std::string_view text) {
  std::ignore = ::write(STDERR_FILENO, text.data(), text.size());
}

[[noreturn]] void die(std::string_view cause) {
  say(cause);
  ::_exit(1);
}

std::uint64_t peakMebibytes() {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss >> 10;
}

/// It lies at the start of the compile thread's stack, so it also tells where that ends.
class SignalStack {
public:
  SignalStack() { use({.ss_sp = space_, .ss_size = sizeof space_}); }
  ~SignalStack() { use({.ss_flags = SS_DISABLE}); }
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;

  /// For a signal's handler.
  static bool isOverflow(const void* faultAddress) {
    constexpr std::intptr_t kLargestFrame = 16 << 20;
    const std::intptr_t end = reinterpret_cast<std::intptr_t>(__builtin_frame_address(0)) -
                              static_cast<std::intptr_t>(kCompileStackBytes);
    return std::abs(reinterpret_cast<std::intptr_t>(faultAddress) - end) < kLargestFrame;
  }

private:
  static void use(const stack_t& stack) { ::sigaltstack(&stack, nullptr); }

  char space_[kSignalStackBytes];
};

void onCrash(int signal, siginfo_t* details, void* /*context*/) {
  if (signal == SIGSEGV && SignalStack::isOverflow(details->si_addr))
    die("the source is nested too deeply for the compiler's stack");
  say("the compiler crashed with SIG");
  say(::sigabbrev_np(signal));
  die(" (please report it)");
}

void prepare() {
  ::prctl(PR_SET_NAME, "crosswarp-cc");
  // If the machine runs short of memory before the cap is reached, this process is the one to go.
  const FileDescriptor score(::open("/proc/self/oom_score_adj", O_WRONLY));
  std::ignore = score.write(asBytes("1000"));

  struct sigaction action{};
  action.sa_sigaction = onCrash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT})
    ::sigaction(signal, &action, nullptr);
  std::set_new_handler([] { die("the compiler ran out of memory"); });
}

/// Returns when `work` is ready, unless the host goes or the cap is passed first.
void watch(const std::future<Bytes>& work, Cap cap) {
  const auto stop = [](std::uint32_t limit, const char* what) {
    die(fmt::format("compiling needs more than {} {}; CROSSWARP_COMPILE_CAP can allow more", limit,
                    what));
  };
  const std::clock_t start = std::clock();
  while (work.wait_for(kWatchInterval) != std::future_status::ready) {
    if (hasHungUp(kSocket))
      ::_exit(0);
    if (peakMebibytes() >= cap.mebibytes)
      stop(cap.mebibytes, "MiB of memory");
    if ((std::clock() - start) / CLOCKS_PER_SEC >= cap.seconds)
      stop(cap.seconds, "s of processor time");
  }
}

Bytes runStep(const Request& request, ByteView input) {
  Bytes output;
  runOnCompileThread([&] {
    const SignalStack forCrashes;
    output = stepNumbered(request.step)(input);
  });
  return output;
}

/// Returns false if it is the last.
bool serveRequest() {
  const std::optional<Bytes> header = receiveMessage(kSocket);
  const std::optional<Bytes> input = receiveMessage(kSocket);
  if (!header || !input)
    return false;
  const auto request = unpack<Request>(*header);
  if (request.verifiesEveryPass)
    verifyEveryPass();

  Reply reply;
  Bytes output;
  trace::divertSpans(request.traces ? &reply.spans : nullptr);
  try {
    std::future<Bytes> work = std::async(std::launch::async, runStep, request, ByteView(*input));
    watch(work, request.cap);
    output = work.get();
  } catch (const std::exception& problem) {
    const auto* error = dynamic_cast<const Error*>(&problem);
    reply.error = error ? error->kind() : ErrorKind::Internal;
    output = copyOf(asBytes(problem.what()));
  }
  reply.retires = reply.error == ErrorKind::Internal || peakMebibytes() > kRetirementMebibytes;
  say(std::string(1, '\0'));
  return sendMessage(kSocket, pack(reply)) && sendMessage(kSocket, output) && !reply.retires;
}

[[noreturn]] void serve(std::span<char*> arguments) {
  if (arguments.size() != 3 || std::string_view(arguments[0]) != kFirstArgument)
    die("This is the core library of Crosswarp " CROSSWARP_VERSION ", and not for running.\n");
  if (arguments[2] != buildId())
    die("Crosswarp has been replaced on disk since this program loaded it; start it again");
  // The host must be left with no child: its own calls of wait() would hang on it, or mistake it.
  const pid_t child = ::fork();
  if (child < 0)
    die("cannot start the compiler's process: " + std::generic_category().message(errno));
  if (child == 0)
    for (prepare(); serveRequest();)
      continue;
  ::_exit(0);
}

} // namespace
} // namespace cw::ir::helper

int main(int count, char** words) {
  cw::ir::helper::serve({words + 1, words + count});
}
