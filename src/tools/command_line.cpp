// The grammar of the command line, and its help. CLI11 is slow to compile, so it stays in here.
#include "tools/command_line.hpp"

#include "support/settings.hpp"
#include "tools/commands.hpp"
#include "tools/usage.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include <sstream>

namespace cw::tools {
namespace {

constexpr const char* kRunHelp = R"(VALUE is one of:
  3   0.5   1,2,3,4         a scalar or vector of the argument's own type
  in.npy  in.png  in.jpg    a buffer from a file; a picture is RGBA for uchar4*
  f32[1024]  u8[480,640,4]  a zeroed buffer of i8 to u64, f16, bf16, f32 or f64;
                            add :iota (0, 1, 2...) or :rand to fill it
  local[4096]               that many bytes of work-group memory
Give a struct field by field: args.width=640.

Example:
  crosswarp run add.cl --global 8 a='f32[8]:iota' b=b.npy sum='f32[8]' --print sum)";

constexpr const char* kCompileHelp = R"(Examples:
  crosswarp compile add.cl -o add.ll
  crosswarp compile add.cl --kernel add --target cpu --emit asm)";

constexpr const char* kExecHelp = R"(The exit status is the program's.

Example:
  crosswarp exec --device cpu -- python3 simulate.py)";

constexpr const char* kTraceHelp =
    R"(The table goes to standard error, and covers every process that the program starts.
The exit status is the program's.

Example:
  crosswarp trace -o trace.json -- ./simulate --steps 100)";

constexpr const char* kCheckHelp =
    R"(Reports go to standard error. The exit status is 3 if there is a fault, 1 if no launch was
checked, and otherwise the program's. The device is cpu unless another is named, and on another
only the synchronisation of commands is checked.

Example:
  crosswarp check --suppress same-value-write --sarif faults.sarif -- ./simulate)";

std::string settingsHelp() {
  std::string text = "Settings, from the environment:\n";
  for (const SettingInfo& setting : settingTable())
    if (!std::string_view(setting.name).starts_with("CROSSWARP_PRIVATE_"))
      text += fmt::format("  {}={}\n      {}\n", setting.name, setting.values, setting.meaning);
  return text + "\nExit status: 0 success, 1 compile or run error, 2 wrong usage,\n3 the checker "
                "found a fault.\n"
                "`crosswarp COMMAND --help` describes a command.";
}

/// Shows a command's synopsis as a manual would, where CLI11 would say only "[OPTIONS]".
class HelpFormatter : public CLI::Formatter {
public:
  explicit HelpFormatter(std::string synopsis) : synopsis_(std::move(synopsis)) {}

  std::string make_usage(const CLI::App*, std::string name) const override {
    return fmt::format("\nUsage: {}{}{}\n", name, synopsis_.empty() ? "" : " ", synopsis_);
  }

  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_option_text().empty() ? "" : ' ' + option->get_option_text();
  }

private:
  std::string synopsis_;
};

/// What may follow `typed`, the words before the one that is being completed. An option's form
/// names its choices, if it has any, as "a|b|c[suffix]".
std::vector<std::string> choicesAfter(const CLI::App& app, std::span<char*> typed, bool isOption) {
  const std::vector<const CLI::App*> commands = app.get_subcommands(
      [&](const CLI::App* each) { return typed.empty() || each->check_name(typed[0]); });
  if (commands.empty() || std::ranges::count(typed, std::string_view("--")) != 0)
    return {};
  const CLI::App& command = typed.empty() ? app : *commands[0];
  const CLI::Option* last = typed.empty() ? nullptr : command.get_option_no_throw(typed.back());
  std::vector<std::string> choices;
  if (last && last->get_option_text().find('|') != std::string::npos) {
    std::istringstream form(last->get_option_text().substr(0, last->get_option_text().find('[')));
    for (std::string choice; std::getline(form, choice, '|');)
      choices.push_back(choice);
  } else if (isOption) {
    for (const CLI::Option* option : command.get_options())
      if (option->nonpositional())
        choices.push_back(option->get_name());
  } else if (typed.empty()) {
    for (const CLI::App* each : commands)
      choices.push_back(each->get_name());
  }
  return choices;
}

class CommandLine {
public:
  CommandLine() {
    app_.formatter(std::make_shared<HelpFormatter>("COMMAND ..."));
    app_.footer(settingsHelp());
    app_.set_version_flag("--version", "crosswarp " CROSSWARP_VERSION);
    app_.require_subcommand(0, 1);
    addCommand("devices", "List the devices, best first, and say why any is missing", "", "")
        .callback(listDevices);
    addRun();
    addCompile();
    addExec();
    addTrace();
    addCheck();
  }

  int run(std::span<char*> words) {
    // What follows "--" is another program's command line, which CLI11 would reinterpret.
    const std::string_view name = words.empty() ? "" : words[0];
    if (name == "__complete" && words.size() > 1) { // For the scripts in cmake/package.
      const std::string_view begun = words.back();
      for (const std::string& choice :
           choicesAfter(app_, words.subspan(1, words.size() - 2), begun.starts_with('-')))
        if (choice.starts_with(begun))
          fmt::print("{}\n", choice);
      return kSuccess;
    }
    const bool startsProgram = name == "exec" || name == "trace" || name == "check";
    if (name == "run")
      exec_.command.assign(words.begin(), words.end());
    const auto ownEnd =
        startsProgram ? std::ranges::find(words, std::string_view("--")) : words.end();
    if (ownEnd != words.end())
      exec_.command.assign(ownEnd + 1, words.end());

    try {
      app_.parse(std::vector<std::string>(std::reverse_iterator(ownEnd), words.rend()));
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      const std::vector<CLI::App*> chosen = app_.get_subcommands();
      wrongUsage("{}\nSee `crosswarp {}--help`.", error.what(),
                 chosen.empty() ? "" : chosen[0]->get_name() + ' ');
    }
    if (app_.get_subcommands().empty())
      wrongUsage("a command is needed\n\n{}", app_.help());
    return status_;
  }

private:
  CLI::App& addCommand(const char* name, const char* summary, const char* synopsis,
                       const char* help) {
    CLI::App& command = *app_.add_subcommand(name, summary);
    command.formatter(std::make_shared<HelpFormatter>(synopsis));
    command.group("Commands")->footer(help);
    return command;
  }

  static CLI::Option* addValue(CLI::App& command, const char* flag, const char* form,
                               std::string& value, const char* meaning) {
    return command.add_option(flag, value, meaning)->option_text(form);
  }

  /// A flag that may be given many times, with one value each time.
  static void addList(CLI::App& command, const char* flag, const char* form,
                      std::vector<std::string>& values, const char* meaning) {
    command.add_option(flag, values, meaning)->option_text(form)->allow_extra_args(false);
  }

  static void addSource(CLI::App& command, SourceOptions& source, const char* kernelMeaning) {
    addValue(command, "FILE", "", source.file,
             "OpenCL C (.cl), CUDA (.cu), Metal (.metal), GLSL (.comp, .glsl), SPIR-V (.spv) or "
             "kernel IR (.ll)")
        ->required();
    addValue(command, "--kernel", "NAME", source.kernel, kernelMeaning);
    addList(command, "-D", "NAME[=VALUE]", source.macros, "Define a macro");
    addList(command, "-I", "DIR", source.includeFolders, "Look for #include files in DIR too");
    addList(command, "--constant", "NAME=VALUE", source.constants,
            "Set a function constant or a specialisation constant");
    command.add_flag("-g", source.debug, "Build for debugging with gdb on cpu");
  }

  static void addDevice(CLI::App& command, std::string& device) {
    addValue(command, "--device", "cpu|vulkan|cuda[:N]", device, "The device to run on");
  }

  void addRun() {
    CLI::App& command = addCommand("run", "Compile a kernel and launch it",
                                   "FILE --global X[,Y,Z] [OPTIONS] [NAME=VALUE]...", kRunHelp);
    addSource(command, run_.source, "The kernel, if the file has several");
    command.add_option("ARGUMENTS", run_.arguments, "NAME=VALUE for each of the kernel's");
    addDevice(command, run_.device);
    addValue(command, "--global", "X[,Y,Z]", run_.global, "The number of work-items")->required();
    addValue(command, "--local", "X[,Y,Z]", run_.local,
             "The group size; by default the source's, or one is chosen");
    addList(command, "--print", "NAME", run_.prints, "Write a buffer to standard output");
    addList(command, "--save", "NAME=FILE", run_.saves, "Write a buffer to a .npy or .png file");
    command
        .add_option("--repeat", run_.repeat, "Launch N times; print the minimum and median time")
        ->option_text("N")
        ->check(CLI::Range(1, INT32_MAX));
    command.add_flag("--check", check_.isOwnRun,
                     "Look for races and other faults, as `check` does");
    addCheckOptions(command);
    command.callback([this] { runPerhapsChecked(); });
  }

  /// Settings are read once, so a checked run starts again in a process that has them.
  void runPerhapsChecked() {
    check_.isOwnRun |= !settings().check.empty();
    if (!check_.isOwnRun &&
        (!check_.rules.empty() || !check_.ruleFiles.empty() || !check_.sarif.empty()))
      wrongUsage("--suppress, --suppressions and --sarif need --check");
    if (!check_.isOwnRun || !settings().checkLog.empty()) {
      runKernel(run_);
      return;
    }
    exec_.command.insert(exec_.command.begin(), "/proc/self/exe");
    status_ = checkProgram(exec_, check_);
  }

  void addCheckOptions(CLI::App& command) {
    addList(command, "--suppress", "'KIND [PLACE]'", check_.rules,
            "Leave out findings of a kind, in a kernel, file or file:line");
    addList(command, "--suppressions", "FILE", check_.ruleFiles,
            "The same, with a rule on each line");
    addValue(command, "--sarif", "FILE", check_.sarif, "Also write the findings as SARIF");
  }

  void addCheck() {
    CLI::App& command =
        addCommand("check", "Run a program as exec does, and look for races and other faults",
                   "[OPTIONS] -- PROGRAM [ARGS]...", kCheckHelp);
    addDevice(command, exec_.device);
    command.add_flag("--system-gl", exec_.usesSystemGl,
                     "Run OpenGL on the system's EGL driver, draws too, and check its barriers");
    addCheckOptions(command);
    command.callback([this] { status_ = checkProgram(exec_, check_); });
  }

  void addCompile() {
    CLI::App& command =
        addCommand("compile", "Compile kernels and show the code", "FILE [OPTIONS]", kCompileHelp);
    addSource(command, compile_.source, "Only this kernel; by default, all");
    addValue(command, "--target", "cpu|vulkan|cuda", compile_.target,
             "The back end; without one, stop at verified kernel IR");
    addValue(command, "--emit", "ir|library|asm|spirv|ptx", compile_.emit,
             "What to write; by default, the target's own code");
    addValue(command, "-o", "OUT", compile_.output, "Write to OUT, not to standard output");
    command.callback([this] { compileKernels(compile_); });
  }

  void addExec() {
    CLI::App& command =
        addCommand("exec", "Run a program with Crosswarp as its OpenCL, EGL and nvcc",
                   "[--device D] -- PROGRAM [ARGS]...", kExecHelp);
    addDevice(command, exec_.device);
    command.callback([this] { execProgram(exec_); });
  }

  void addTrace() {
    CLI::App& command =
        addCommand("trace", "Run a program as exec does, then print the time spent in each chain",
                   "[--device D] [-o FILE] -- PROGRAM [ARGS]...", kTraceHelp);
    addDevice(command, exec_.device);
    addValue(command, "-o", "FILE", traceFile_, "Keep the trace in FILE, which Perfetto opens");
    command.callback([this] { status_ = traceProgram(exec_, traceFile_); });
  }

  CLI::App app_{"Crosswarp compiles GPU compute kernels and runs them on the devices at hand.",
                "crosswarp"};
  RunOptions run_;
  CompileOptions compile_;
  ExecOptions exec_;
  CheckOptions check_;
  std::string traceFile_;
  int status_ = kSuccess;
};

} // namespace

int runCommandLine(int count, char** words) {
  return CommandLine().run(std::span(words, count).subspan(1));
}

} // namespace cw::tools
