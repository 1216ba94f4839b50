#include "tools/nvcc/options.hpp"

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cw::nvcc {
namespace {

using Value = const std::string&;

constexpr unsigned kMaxFiles = 100;
constexpr std::uint64_t kMaxFileBytes = 4 << 20;

template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Error(ErrorKind::InvalidArgument,
              fmt::format(format, std::forward<Arguments>(arguments)...));
}

/// Cuts `text` at each of `separators` that is neither quoted nor escaped.
Words split(std::string_view text, std::string_view separators) {
  Words words(1);
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char character = text[at];
    if (character == '\\' && at + 1 < text.size())
      words.back() += text[++at];
    else if (character == quote || (quote == 0 && (character == '"' || character == '\'')))
      quote ^= character;
    else if (quote == 0 && separators.find(character) != std::string_view::npos)
      words.emplace_back();
    else
      words.back() += character;
  }
  std::erase(words, "");
  return words;
}

void append(Words& words, const Words& more, std::string_view prefix = "") {
  for (const std::string& word : more)
    words.push_back(std::string(prefix) + word);
}

/// Makefiles name an installed toolkit's folders, whose place ours take.
void addIncludes(Options& options, Value folders, const char* flag) {
  for (const std::string& folder : split(folders, ","))
    if (!frontend::cuda::holdsNvidiaHeaders(folder))
      append(options.compiler, {flag, folder});
}

void addLibraries(Options& options, Value libraries) {
  for (const std::string& name : split(libraries, ",")) {
    const auto isAmong = [&](const char* names) {
      return std::ranges::count(split(names, " "), name) != 0;
    };
    if (isAmong("cublas cublasLt cufft curand cusparse cusolver cudnn nvrtc nccl"))
      fmt::print(stderr,
                 "crosswarp-nvcc: warning: Crosswarp does not provide the library '{}', so it is "
                 "left out\n",
                 name);
    else if (!isAmong("cuda cudart cudart_static cudadevrt"))
      options.linker.push_back("-l" + name);
  }
}

bool truthOf(Value value) {
  if (value != "true" && value != "false")
    refuse("'{}' is neither 'true' nor 'false'", value);
  return value == "true";
}

struct Flag {
  const char* names;
  bool takesValue;
  void (*apply)(Options&, Value); ///< Without a value of its own, a flag is given its name.
};

template <Phase Chosen>
void setPhase(Options& options, Value /*name*/) {
  options.phase = Chosen;
}

// clang-format off
const std::array kFlags{
    Flag{"-c --compile -dw --device-w", false, setPhase<Phase::Compile>},
    Flag{"-dlink --device-link", false, setPhase<Phase::DeviceLink>},
    Flag{"-lib --lib", false, setPhase<Phase::Archive>},
    Flag{"-link --link", false, setPhase<Phase::Link>},
    Flag{"-cuda --cuda", false, setPhase<Phase::HostSource>},
    Flag{"-V --version", false, setPhase<Phase::Version>},
    Flag{"-h --help", false, setPhase<Phase::Help>},
    Flag{"-dc --device-c", false,
         [](Options& o, Value) { o.phase = Phase::Compile; o.device.relocatable = true; }},
    Flag{"-E -M -MM", false,
         [](Options& o, Value v) { o.phase = Phase::Preprocess; o.dependencies.push_back(v); }},
    Flag{"-MD -MMD -MP", false, [](Options& o, Value v) { o.dependencies.push_back(v); }},
    Flag{"-MF --dependency-output", true,
         [](Options& o, Value v) { append(o.dependencies, {"-MF", v}); }},
    Flag{"-MT --dependency-target-name", true,
         [](Options& o, Value v) { append(o.dependencies, {"-MT", v}); }},
    Flag{"-o --output-file", true, [](Options& o, Value v) { o.output = v; }},
    Flag{"-x --x", true, [](Options& o, Value v) { o.language = v; }},
    Flag{"-std --std", true, [](Options& o, Value v) { o.standard = v; }},
    Flag{"-ccbin --compiler-bindir", true, [](Options& o, Value v) { o.hostCompiler = v; }},
    Flag{"-cudart --cudart", true, [](Options& o, Value v) { o.runtime = v; }},
    Flag{"-v --verbose", false, [](Options& o, Value) { o.verbose = true; }},
    Flag{"-dryrun --dryrun", false, [](Options& o, Value) { o.verbose = o.dryRun = true; }},
    Flag{"-run --run", false, [](Options& o, Value) { o.runs = true; }},
    Flag{"-run-args --run-args", true,
         [](Options& o, Value v) { append(o.runArguments, split(v, ", ")); }},

    Flag{"-I --include-path", true, [](Options& o, Value v) { addIncludes(o, v, "-I"); }},
    Flag{"-isystem --system-include", true,
         [](Options& o, Value v) { addIncludes(o, v, "-isystem"); }},
    Flag{"-include --pre-include", true,
         [](Options& o, Value v) { append(o.compiler, {"-include", v}); }},
    Flag{"-D --define-macro", true, [](Options& o, Value v) { o.compiler.push_back("-D" + v); }},
    Flag{"-U --undefine-macro", true, [](Options& o, Value v) { o.compiler.push_back("-U" + v); }},
    Flag{"-O --optimize", true, [](Options& o, Value v) { o.compiler.push_back("-O" + v); }},
    Flag{"-g --debug", false, [](Options& o, Value) { o.compiler.emplace_back("-g"); }},
    Flag{"-w --disable-warnings", false, [](Options& o, Value) { o.compiler.emplace_back("-w"); }},
    Flag{"-Xcompiler --compiler-options", true, [](Options& o, Value v) {
           append(o.hostOnly, split(v, v.starts_with("-Wl,") ? " " : ", ")); }},
    Flag{"-pg -pthread", false, [](Options& o, Value v) { o.hostOnly.push_back(v); }},

    Flag{"-L --library-path", true,
         [](Options& o, Value v) { append(o.linker, split(v, ","), "-L"); }},
    Flag{"-l --library", true, addLibraries},
    Flag{"-Xlinker --linker-options", true,
         [](Options& o, Value v) { append(o.linker, split(v, ", "), "-Wl,"); }},
    Flag{"-shared --shared", false, [](Options& o, Value) { o.linker.emplace_back("-shared"); }},

    Flag{"-rdc --relocatable-device-code", true,
         [](Options& o, Value v) { o.device.relocatable = truthOf(v); }},
    Flag{"-use_fast_math --use_fast_math", false,
         [](Options& o, Value) { o.device.fastMath = true; }},
    Flag{"-G --device-debug", false, [](Options& o, Value) { o.device.debug = true; }},
    Flag{"-fmad --fmad", true, [](Options& o, Value v) { o.device.fuse = truthOf(v); }},
    Flag{"-ptx --ptx -cubin --cubin -fatbin --fatbin", false, [](Options&, Value v) {
           refuse("'{}' is not supported: `crosswarp compile --target cuda` shows the PTX", v); }},

    // Kernels are compiled for the device that runs them, as they run. So these ask for what is
    // always so, tune NVIDIA's tools, or permit what no result may depend on.
    Flag{"-arch --gpu-architecture -code --gpu-code -gencode --generate-code -maxrregcount "
         "--maxrregcount -Xptxas --ptxas-options -Xnvlink --nvlink-options -Xcudafe -Xfatbin "
         "-Xcicc -ftz --ftz -prec-div --prec-div -prec-sqrt --prec-sqrt -t --threads "
         "-split-compile --split-compile -default-stream --default-stream -Werror --Werror "
         "-diag-suppress --diag-suppress -diag-warn --diag-warn -keep-dir --keep-dir -dopt --dopt "
         "-cudadevrt --cudadevrt --machine -compress-mode --compress-mode", true, nullptr},
    Flag{"-lineinfo --generate-line-info -m64 --m64 -extended-lambda "
         "--extended-lambda -expt-extended-lambda --expt-extended-lambda -expt-relaxed-constexpr "
         "--expt-relaxed-constexpr -forward-unknown-to-host-compiler "
         "--forward-unknown-to-host-compiler -forward-unknown-to-host-linker "
         "-Wno-deprecated-gpu-targets --Wno-deprecated-gpu-targets -keep --keep -save-temps "
         "--save-temps -res-usage --resource-usage -restrict --restrict -dlto -src-in-ptx "
         "--source-in-ptx -allow-unsupported-compiler --allow-unsupported-compiler "
         "-extra-device-vectorization --extra-device-vectorization --display-error-number "
         "-Wext-lambda-captures-this", false, nullptr},
};
// clang-format on

const Flag* findFlag(std::string_view name) {
  const auto* found = std::ranges::find_if(kFlags, [&](const Flag& flag) {
    return fmt::format(" {} ", flag.names).find(fmt::format(" {} ", name)) != std::string::npos;
  });
  return found == kFlags.end() ? nullptr : found;
}

/// `filesLeft` is shared by the whole tree of files, since one that names itself twice is shallow.
Words expandFiles(const Words& words, unsigned& filesLeft) {
  Words expanded;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string& word = words[index];
    std::string files;
    if ((word == "-optf" || word == "--options-file") && index + 1 < words.size())
      files = words[++index];
    else if (word.starts_with("--options-file=") || word.starts_with('@'))
      files = word.substr(word.find_first_of("=@") + 1);
    else
      expanded.push_back(word);
    for (const std::string& file : split(files, ",")) {
      if (filesLeft-- == 0)
        refuse("there are more than {} options files; does '{}' name itself?", kMaxFiles, file);
      const Bytes contents = readFile(file, kMaxFileBytes);
      append(expanded,
             expandFiles(split(withoutByteOrderMark(asText(contents)), " \t\r\n"), filesLeft));
    }
  }
  return expanded;
}

} // namespace

Words knownFlags() {
  Words names;
  for (const Flag& flag : kFlags)
    append(names, split(flag.names, " "));
  append(names, {"-optf", "--options-file"});
  return names;
}

Options parseOptions(Words words) {
  unsigned filesLeft = kMaxFiles;
  words = expandFiles(words, filesLeft);
  Options options;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string& word = words[index];
    if (!word.starts_with('-')) {
      options.inputs.push_back(word);
      continue;
    }
    const std::size_t equals = word.find('=');
    const Flag* flag = findFlag(word.substr(0, equals));
    std::optional<std::string> value;
    if (flag && equals != std::string::npos)
      value = word.substr(equals + 1);
    else if (!flag && word.size() > 2 &&
             std::string_view("IDULlOot").find(word[1]) != std::string_view::npos)
      std::tie(flag, value) = std::pair(findFlag(word.substr(0, 2)), word.substr(2));
    if (!flag && word.starts_with("--"))
      refuse("unknown option '{}'", word);
    if (!flag) { // It may be the host compiler's.
      (word.starts_with("-Wl,") ? options.linker : options.hostOnly).push_back(word);
      continue;
    }
    if (flag->takesValue && !value && index + 1 == words.size())
      refuse("'{}' needs a value", word);
    if (!value)
      value = flag->takesValue ? words[++index] : word;
    if (flag->apply)
      flag->apply(options, *value);
  }
  return options;
}

} // namespace cw::nvcc
