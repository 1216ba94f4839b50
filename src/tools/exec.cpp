// `exec`, `trace` and `check`: running another program on Crosswarp.
#include "check/report.hpp"
#include "runtime/discovery.hpp"
#include "support/files.hpp"
#include "support/settings.hpp"
#include "support/trace.hpp"
#include "tools/command_line.hpp"
#include "tools/commands.hpp"
#include "tools/egl_vendors.hpp"
#include "tools/trace_summary.hpp"
#include "tools/usage.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

namespace cw::tools {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(std::string_view action, std::string_view subject, int code) {
  throw Error(ErrorKind::Io,
              fmt::format("cannot {} '{}': {}", action, subject, std::strerror(code)));
}

void setVariable(const char* name, const std::string& value) {
  if (::setenv(name, value.c_str(), 1) != 0)
    fail("set", name, errno);
}

void prependPath(const char* name, const fs::path& folder) {
  const char* rest = std::getenv(name);
  setVariable(name, folder.string() + (rest && *rest ? ':' + std::string(rest) : ""));
}

void chooseEglVendors(const ExecOptions& options, const fs::path& folder) {
  const std::string& device = options.device.empty() ? settings().device : options.device;
  std::string files = folder / "vendor.json";
  std::string libraries;
  for (const auto& [file, library] : systemEglVendors()) {
    libraries += (libraries.empty() ? "" : ":") + library;
    // NVIDIA's Vulkan driver does not start without its EGL one.
    if (library.find("nvidia") != std::string::npos && !options.usesSystemGl &&
        (device.empty() || device.starts_with("vulkan")))
      files += ':' + file;
  }
  if (options.usesSystemGl && libraries.empty())
    throw Error(ErrorKind::Unsupported,
                "--system-gl needs an EGL driver, such as Mesa's, and libglvnd knows of none");
  setVariable("CROSSWARP_PRIVATE_SYSTEM_GL", options.usesSystemGl ? libraries : "");
  setVariable("__EGL_VENDOR_LIBRARY_FILENAMES", files);
  prependPath("LD_LIBRARY_PATH", folder);
}

/// Makes this tree the only OpenCL platform, EGL vendor and CUDA toolkit of the programs that are
/// started from now on.
void prepareEnvironment(const ExecOptions& options) {
  if (options.command.empty())
    wrongUsage("name the program to run after '--'");
  if (!options.device.empty()) {
    runtime::findDevice(options.device); // The program could only say that it found no device.
    setVariable("CROSSWARP_DEVICE", options.device);
  }

  // The tree's .icd file holds an absolute path, which is stale once the tree has moved. ocl-icd
  // takes a library in place of the vendors' folder. Khronos's loader then finds no folder, and
  // takes the library from the second variable.
  const fs::path tree = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  const fs::path driver = tree / "lib" / "libcrosswarp_opencl.so";
  if (::access(driver.c_str(), R_OK) != 0)
    fail("read", driver.string(), errno);
  setVariable("OCL_ICD_VENDORS", driver);
  setVariable("OCL_ICD_FILENAMES", driver);

  chooseEglVendors(options, tree / "lib" / "crosswarp" / "gl");

  // Where make, CMake's three ways of finding CUDA, GCC and the loader look.
  const fs::path toolkit = tree / "lib" / "crosswarp" / "cuda";
  setVariable("CUDACXX", toolkit / "bin" / "nvcc");
  for (const char* name : {"CUDA_HOME", "CUDA_PATH", "CUDA_BIN_PATH", "CUDAToolkit_ROOT"})
    setVariable(name, toolkit);
  for (const auto& [name, folder] : {std::pair{"PATH", "bin"},
                                     {"CPATH", "include"},
                                     {"LIBRARY_PATH", "lib64"},
                                     {"LD_LIBRARY_PATH", "lib64"}})
    prependPath(name, toolkit / folder);

  setVariable("Halide_ROOT", tree / "lib" / "crosswarp" / "cmake" / "Halide");
}

std::vector<char*> argumentVector(const std::vector<std::string>& command) {
  std::vector<char*> words(command.size() + 1);
  for (std::size_t index = 0; index < command.size(); ++index)
    words[index] = const_cast<char*>(command[index].c_str());
  return words;
}

/// Runs the command, and returns its status as a shell would give it. A request to stop is passed
/// on, so that a program that is interrupted still gets its table.
int runToCompletion(const std::vector<std::string>& command) {
  static volatile std::sig_atomic_t child = 0;
  pid_t started = 0;
  std::signal(SIGCHLD, SIG_DFL);
  if (const int code = ::posix_spawnp(&started, command[0].c_str(), nullptr, nullptr,
                                      argumentVector(command).data(), environ))
    fail("run", command[0], code);
  child = started;

  struct sigaction forward{};
  forward.sa_flags = SA_SIGINFO | SA_RESTART;
  forward.sa_sigaction = [](int signal, siginfo_t* sender, void*) {
    // What the terminal sends has already reached the program.
    if (child != 0 && sender->si_code != SI_KERNEL)
      ::kill(child, signal);
  };
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM})
    ::sigaction(signal, &forward, nullptr);

  int status = 0;
  if (::waitpid(child, &status, 0) < 0)
    fail("wait for", command[0], errno);
  child = 0;
  constexpr int kSignalled = 128;
  return WIFEXITED(status) ? WEXITSTATUS(status) : kSignalled + WTERMSIG(status);
}

class TemporaryFile {
public:
  TemporaryFile() : path_(fs::temp_directory_path() / "crosswarp-XXXXXX") {
    if (!FileDescriptor(::mkstemp(path_.data())))
      fail("create", path_, errno);
  }
  ~TemporaryFile() { ::unlink(path_.c_str()); }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }

private:
  std::string path_;
};

} // namespace

void execProgram(const ExecOptions& options) {
  prepareEnvironment(options);
  ::execvp(options.command[0].c_str(), argumentVector(options.command).data());
  fail("run", options.command[0], errno);
}

int traceProgram(const ExecOptions& options, const std::string& output) {
  prepareEnvironment(options);
  std::optional<TemporaryFile> temporary;
  // Absolute, as the program may change its folder.
  const std::string file = fs::absolute(output.empty() ? temporary.emplace().path() : output);
  trace::collectFromChildren(file);
  setVariable("CROSSWARP_TRACE", file);

  const std::int64_t start = trace::now();
  const int status = runToCompletion(options.command);
  const std::int64_t elapsed = trace::now() - start;

  try {
    fmt::print(stderr, "\n{}", summariseTrace(asText(readFile(file)), elapsed));
  } catch (const Error& error) {
    fmt::print(stderr, "crosswarp: {}\n", error.what());
    return status == kSuccess ? kFailure : status;
  }
  if (!output.empty())
    fmt::print(stderr, "Open '{}' in Perfetto for the timeline.\n", output);
  return status;
}

int checkProgram(const ExecOptions& options, const CheckOptions& check) {
  prepareEnvironment(options);
  std::string rules = settings().suppress + '\n';
  for (const std::string& rule : check.rules)
    rules += rule + '\n';
  for (const std::string& file : check.ruleFiles)
    rules += std::string(asText(readFile(file))) + '\n';
  check::validateSuppressions(rules);
  const TemporaryFile log;
  setVariable("CROSSWARP_CHECK", "1");
  setVariable("CROSSWARP_SUPPRESS", rules);
  setVariable("CROSSWARP_PRIVATE_CHECK_LOG", fs::absolute(log.path()));

  const int status = runToCompletion(options.command);
  const check::Summary summary = check::summarise(asText(readFile(log.path())));
  if (!check.sarif.empty())
    writeFileAtomically(check.sarif, asBytes(summary.sarif));
  if (summary.launches == 0 && summary.faults == 0) {
    fmt::print(stderr, "crosswarp: no launch was checked. {}\n",
               status != kSuccess ? "The program failed before its first one."
                                  : "Either the program made none, or it did not run on Crosswarp: "
                                    "a CUDA program must be built with crosswarp-nvcc, and others "
                                    "must load OpenCL or EGL through the system's loader.");
    return check.isOwnRun && status != kSuccess ? status : kFailure;
  }
  fmt::print(stderr, "{}", summary.text);
  return summary.faults == 0 ? status : kFoundFaults;
}

} // namespace cw::tools
