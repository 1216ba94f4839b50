// crosswarp-nvcc. CUDA is compiled in this process; other sources and the link go to the system's
// compiler.
#include "support/error.hpp"
#include "support/files.hpp"
#include "tools/nvcc/options.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <sstream>

namespace cw::nvcc {
namespace {

namespace fs = std::filesystem;
using frontend::cuda::toolkit;

// Build systems look for the first and the last line.
constexpr const char* kVersion = "nvcc: NVIDIA (R) Cuda compiler driver's options are accepted by\n"
                                 "crosswarp-nvcc " CROSSWARP_VERSION ", which is not NVIDIA's\n"
                                 "Cuda compilation tools, release 13.0, V13.0.0\n";

constexpr const char* kHelp = R"(Usage: crosswarp-nvcc [OPTIONS] FILE...

Compiles CUDA programs that run on a CPU, a Vulkan GPU or an NVIDIA GPU, whichever is best where
they start. CROSSWARP_DEVICE=cpu, vulkan or cuda chooses one. The options are nvcc's:

  -o FILE, -c, -dc, -rdc=true, -dlink, -lib, -shared, -run, -E, -M, -MD, -x cu
  -I, -D, -U, -include, -isystem, -std=c++NN, -O, -g, -G, -w, -L, -l, -cudart
  -ccbin COMPILER, -Xcompiler OPTIONS, -Xlinker OPTIONS, --options-file FILE
  --use_fast_math, -fmad=false, -v, --dryrun, --version

-arch, -gencode and the other options that tune NVIDIA's tools are accepted and have no effect.
These are all that it knows; any other with one dash goes to the host compiler:
)";

std::string help() {
  constexpr std::size_t kColumns = 96;
  std::string text = kHelp;
  for (const std::string& flag : knownFlags()) {
    const bool starts =
        text.back() == '\n' || text.size() - text.rfind('\n') + flag.size() > kColumns;
    text += (starts ? "\n  " : " ") + flag;
  }
  return text + '\n';
}

/// Another program failed, and has said why.
struct Stopped {
  int status;
};

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class Driver {
public:
  explicit Driver(Options options) : options_(std::move(options)) {}
  ~Driver() {
    std::error_code ignored;
    if (!scratch_.empty())
      fs::remove_all(scratch_, ignored);
  }
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;

  void run() {
    describeToolkit();
    const Phase phase = options_.phase;
    if (options_.inputs.empty())
      throw Error(ErrorKind::InvalidArgument, "there are no input files; see --help");
    if (phase == Phase::Compile && options_.inputs.size() > 1 && !options_.output.empty())
      throw Error(ErrorKind::InvalidArgument, "-o with -c needs a single input file");
    if (phase == Phase::DeviceLink) // Device code is linked when the program starts.
      return call({compiler("c"), "-c", "-x", "c", "/dev/null", "-o", outputOr("a_dlink.o")});

    if (phase == Phase::HostSource) { // Some Makefiles make this file, and then leave it unused.
      fmt::print(stderr, "crosswarp-nvcc: warning: what -cuda writes cannot be compiled\n");
      return writeFileAtomically(
          outputOr(fs::path(options_.inputs.front()).filename().string() + ".cpp.ii"),
          asBytes("static_assert(false, \"crosswarp-nvcc has no -cuda: use -c\");\n"));
    }

    Words objects;
    for (const std::string& input : options_.inputs)
      objects.push_back(languageOf(input).empty() ? input : compile(input, objects.size()));
    if (phase == Phase::Archive)
      call(Words{"ar", "rcs", outputOr("a.a")} + objects);
    else if (phase == Phase::Link)
      link(objects);
  }

private:
  /// As nvcc does, for CMake to read.
  void describeToolkit() const {
    if (options_.verbose)
      fmt::print(stderr,
                 "#$ TOP={0}\n#$ NVVMIR_LIBRARY_DIR={0}/nvvm/libdevice\n#$ PATH={0}/bin:{1}\n"
                 "#$ INCLUDES=\"-I{0}/include\"\n#$ LIBRARIES=\"-L{0}/lib64\"\n"
                 "#$ crosswarp-nvcc -arch compute_80 \n",
                 toolkit().string(), std::getenv("PATH") ? std::getenv("PATH") : "");
  }

  [[nodiscard]] std::string outputOr(const std::string& fallback) const {
    return options_.output.empty() ? fallback : options_.output;
  }

  /// Empty for what is only linked.
  [[nodiscard]] std::string languageOf(const fs::path& input) const {
    const std::string extension = input.extension();
    if (extension == ".o" || extension == ".a" || extension == ".so")
      return "";
    if (!options_.language.empty())
      return options_.language;
    if (extension == ".cpp" || extension == ".cc" || extension == ".cxx" || extension == ".C")
      return "c++";
    return extension == ".cu" || extension == ".c" ? extension.substr(1) : "";
  }

  [[nodiscard]] std::string compiler(std::string_view language) const {
    const std::string& chosen = options_.hostCompiler;
    if (!chosen.empty() && !fs::is_directory(chosen))
      return chosen;
    return fs::path(chosen) / (language == "c" ? "gcc" : "g++");
  }

  std::string scratchFile(const std::string& name) {
    if (scratch_.empty()) {
      std::string pattern = fs::temp_directory_path() / "crosswarp-nvcc-XXXXXX";
      if (!::mkdtemp(pattern.data()))
        throw Error(ErrorKind::Io,
                    fmt::format("cannot create '{}': {}", pattern, std::strerror(errno)));
      scratch_ = pattern;
    }
    return scratch_ / name;
  }

  std::string compile(const std::string& input, std::size_t number) {
    if (!options_.dryRun && ::access(input.c_str(), R_OK) != 0)
      throw Error(ErrorKind::Io, fmt::format("cannot read '{}': {}", input, std::strerror(errno)));
    const std::string stem = fs::path(input).stem();
    const bool preprocesses = options_.phase == Phase::Preprocess;
    std::string output = preprocesses ? outputOr("-")
                         : options_.phase == Phase::Compile
                             ? outputOr(stem + ".o")
                             : scratchFile(fmt::format("{}-{}.o", number, stem));
    const Words request = options_.dependencies + Words{preprocesses ? "-E" : "-c", "-o", output};
    const std::string language = languageOf(input);
    Words arguments = options_.compiler + options_.hostOnly;
    if (!options_.standard.empty() && (language != "c" || !options_.standard.starts_with("c++")))
      arguments.push_back("-std=" + options_.standard);

    if (language != "cu") {
      call(Words{compiler(language), "-D__NVCC__", "-x", language, input} + arguments +
           Words{"-I", toolkit() / "include"} + request);
    } else if (!options_.dryRun) {
      frontend::cuda::Options cuda = options_.device;
      cuda.arguments = arguments;
      // <omp.h> belongs to GCC's runtime, and <mpi.h> is known only to `-ccbin mpicxx`.
      if (!options_.hostCompiler.empty() || std::ranges::count(arguments, "-fopenmp") != 0)
        cuda.arguments = arguments + hostSearchPath();
      ir::Program device;
      if (!preprocesses)
        std::fputs(frontend::cuda::compileDevice(input, cuda, device).c_str(), stderr);
      std::fputs(frontend::cuda::compileHost(input, cuda, request, preprocesses ? nullptr : &device)
                     .c_str(),
                 stderr);
    }
    return output;
  }

  /// Options that make Clang look last wherever the host compiler looks for headers.
  Words hostSearchPath() {
    const std::string log = scratchFile("log");
    call({compiler("c++"), "-E", "-Wp,-v", "-x", "c", "/dev/null", "-o", "/dev/null"}, log.c_str());
    Words options;
    std::istringstream lines{std::string(asText(readFile(log)))};
    for (std::string line; std::getline(lines, line);)
      if (line.starts_with(" /"))
        options.insert(options.end(), {"-idirafter", line.substr(1)});
    return options;
  }

  void link(const Words& objects) {
    const std::string libraries = toolkit() / "lib64";
    const std::string output =
        options_.runs && options_.output.empty() ? scratchFile("a.out") : outputOr("a.out");
    Words runtime{"-lcudadevrt"};
    if (options_.runtime != "none")
      runtime.emplace_back(options_.runtime == "shared" ? "-lcudart" : "-lcudart_static");
    if (options_.runtime == "shared")
      runtime = runtime + Words{"-Xlinker", "-rpath", "-Xlinker", libraries};
    call(Words{compiler("c++"), "-o", output, "-L" + libraries} + options_.hostOnly + objects +
         options_.linker + runtime + Words{"-lrt", "-lpthread", "-ldl", "-lstdc++", "-lm"});
    if (options_.runs)
      call(Words{fs::absolute(output)} + options_.runArguments);
  }

  void call(Words command, const char* log = nullptr) const {
    if (options_.verbose) {
      std::string line = "#$";
      for (const std::string& word : command)
        line += word.starts_with("-L") || word.find(' ') != std::string::npos ? " \"" + word + '"'
                                                                              : ' ' + word;
      fmt::print(stderr, "{}\n", line);
    }
    if (options_.dryRun)
      return;
    std::vector<char*> words(command.size() + 1);
    std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
    pid_t child = 0;
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    if (log)
      ::posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC,
                                         0600);
    const int code = ::posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
    ::posix_spawn_file_actions_destroy(&actions);
    if (code != 0)
      throw Error(ErrorKind::Io,
                  fmt::format("cannot run '{}': {}", command[0], std::strerror(code)));
    int status = 0;
    if (::waitpid(child, &status, 0) >= 0 && status == 0)
      return;
    if (log)
      fmt::print(stderr, "{}", asText(readFile(log)));
    throw Stopped{WIFEXITED(status) && status != 0 ? WEXITSTATUS(status) : 1};
  }

  Options options_;
  fs::path scratch_;
};

} // namespace
} // namespace cw::nvcc

int main(int count, char** words) {
  using namespace cw::nvcc;
  try {
    Options options = parseOptions({words + 1, words + count});
    if (options.phase == Phase::Version || options.phase == Phase::Help)
      std::fputs(options.phase == Phase::Version ? kVersion : help().c_str(), stdout);
    else
      Driver(std::move(options)).run();
    return 0;
  } catch (const Stopped& stopped) {
    return stopped.status;
  } catch (const std::exception& problem) {
    const auto* error = dynamic_cast<const cw::Error*>(&problem);
    if (error && error->kind() == cw::ErrorKind::InvalidSource)
      std::fputs(problem.what(), stderr);
    else
      std::fprintf(stderr, "crosswarp-nvcc: error: %s\n", problem.what());
    return 1;
  }
}
