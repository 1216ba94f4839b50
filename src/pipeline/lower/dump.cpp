// debug_to_file: a function's storage is written to its file each time that it has been computed.
//
//   produce f: A   →   produce f: A; dump(file, f)
#include "pipeline/lower/passes.hpp"

namespace cw::pipeline {
namespace {

Statement dump(const Function& function) {
  if (function.types.size() != 1)
    refuse(function.location, "'", function.name, "' is a Tuple, so debug_to_file cannot write it");
  const Exprs args{text(function.debugFile), descriptor(function.bufferName(0), function.types[0])};
  return check(equal(runtimeCall("crosswarp_dump_v1", args), 0),
               halide_error_code_debug_to_file_failed,
               {text(cat(function.location, "debug_to_file failed for '", function.name, "'"))});
}

} // namespace

void dumpFunctions(const Graph& graph, Block& body) {
  for (Statement& s : body) {
    dumpFunctions(graph, s.body);
    dumpFunctions(graph, s.otherwise);
    if (s.kind == Kind::Produce && !graph[s.name].debugFile.empty())
      s.body.push_back(dump(graph[s.name]));
  }
}

} // namespace cw::pipeline
