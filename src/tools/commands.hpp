// The commands of `crosswarp`, one in each file. All of them throw cw::Error.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cw::tools {

struct SourceOptions {
  std::string file;
  std::string kernel;
  std::vector<std::string> macros;
  std::vector<std::string> includeFolders;
  std::vector<std::string> constants; ///< NAME=VALUE
  bool debug = false;
};

struct RunOptions {
  SourceOptions source;
  std::string device;
  std::string global;
  std::string local;
  std::vector<std::string> arguments; ///< NAME=VALUE
  std::vector<std::string> prints;    ///< NAME
  std::vector<std::string> saves;     ///< NAME=FILE
  std::uint32_t repeat = 0;           ///< 0 launches once, and reports no time.
};

struct CompileOptions {
  SourceOptions source;
  std::string target;
  std::string emit;
  std::string output;
};

struct ExecOptions {
  std::string device;
  std::vector<std::string> command;
  bool usesSystemGl = false;
};

struct CheckOptions {
  std::vector<std::string> rules;
  std::vector<std::string> ruleFiles;
  std::string sarif;
  bool isOwnRun = false; ///< The program is `crosswarp run`, whose statuses are ours.
};

void listDevices();

void runKernel(const RunOptions& options);

void compileKernels(const CompileOptions& options);

/// Replaces this process with the program.
[[noreturn]] void execProgram(const ExecOptions& options);

/// Returns the program's exit status. The trace is kept only if `output` names a file.
int traceProgram(const ExecOptions& options, const std::string& output);

/// Returns the program's exit status, unless the checker found a fault or saw no launch.
int checkProgram(const ExecOptions& options, const CheckOptions& check);

} // namespace cw::tools
