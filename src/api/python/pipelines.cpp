// The pipeline language's functions, schedules and buffers, and running them.
#include "api/python/devices.hpp"
#include "api/python/language.hpp"

#include <crosswarp-halide/halide/boundary.h>

#include <cstdio>

namespace cw::python {
namespace {

using namespace Halide;
using Internal::Access;
using Internal::StageHandle;
using E = const Expr&;
using V = const VarOrRVar&;
using S = const StageHandle&;
using Name = const std::string&;
using Loops = const StageHandle::Loops&;
using Funcs = const std::vector<Func>&;
using Buffers = const std::vector<Buffer<>>&;
using Sizes = std::vector<int>;

std::vector<Var> varsOf(const std::vector<std::string>& names) {
  return std::vector<Var>(names.begin(), names.end());
}

void defineFunctions(Module& module) {
  module.define("func", [](Name name) { return Func(name, here()); });
  module.define("describe_func", [](const Func& f) {
    std::vector<std::string> arguments;
    for (const Var& each : f.args())
      arguments.push_back(each.name());
    return tupleOf(f.name(), f.defined(), f.types(), arguments, f.num_update_definitions());
  });
  module.define("call", [](const Func& f, const Exprs& at, int element) {
    const FuncRef call = f(at);
    return element < 0 ? Expr(call) : Expr(call[element]);
  });
  module.define("define", [](const Func& f, const Exprs& at, Name how, const Exprs& values) {
    const Internal::Definition value(Tuple(values), here());
    FuncRef place = f(at);
    how == "add"        ? place += value
    : how == "subtract" ? place -= value
    : how == "multiply" ? place *= value
    : how == "divide"   ? place /= value
                        : place = value;
  });
  module.define("wrapper", [](const Func& f, Funcs callers) { return f.in(callers); });
  module.define("clone", [](const Func& f, Funcs callers) { return f.clone_in(callers); });
  module.define("output_buffers", [](const Func& f) { return f.output_buffers(); });

#define CW_BOUNDARY(name)                                                                          \
  module.define(#name, [](const Func& f, const Region& bounds) {                                   \
    return BoundaryConditions::name(f, bounds);                                                    \
  });
  // clang-format off
  CW_BOUNDARY(repeat_edge) CW_BOUNDARY(repeat_image) CW_BOUNDARY(mirror_image)
  CW_BOUNDARY(mirror_interior)
      // clang-format on
      module.define("constant_exterior",
                    [](const Func& f, const Exprs& value, const Region& bounds) {
                      return BoundaryConditions::constant_exterior(f, Tuple(value), bounds);
                    });

  using Extern = ExternFuncArgument;
  module.define("func_argument",
                [](const Func& f, const Exprs& sizes) { return Extern(f, sizes); });
  module.define("image_argument", [](const ImageParam& image) { return Extern(image); });
  module.define("buffer_argument", [](const Buffer<>& buffer) { return Extern(buffer, {}); });
  module.define("scalar_argument", [](E scalar) { return Extern(scalar); });
  module.define(
      "define_kernel",
      [](Func& f, Name file, Name name, Name source, const Exprs& grid, const Exprs& group,
         const std::vector<std::pair<std::string, std::string>>& constants,
         const std::vector<Extern>& arguments, Type type, const Exprs& extents) {
        f.define_kernel({file, name, source, grid, group, {constants.begin(), constants.end()}},
                        arguments, type, extents, here());
      });
}

void defineLoops(Module& module) {
  using Mark = StageHandle::Mark;
  module.define("stage", [](const Func& f) { return Access::stage(f); });
  module.define("update",
                [](const Func& f, int index) { return Access::stage(f.update(index, here())); });
  module.define("split", [](S s, V whole, V outer, V inner, E factor, TailStrategy tail) {
    s.split(whole, outer, inner, factor, tail);
  });
  module.define("fuse", [](S s, V inner, V outer, V fused) { s.fuse(inner, outer, fused); });
  module.define("rename", [](S s, V from, V to) { s.rename(from, to); });
  module.define("reorder", [](S s, Loops loops) { s.reorder(loops); });
  module.define("mark", [](S s, Loops loops, Mark kind) { s.mark(loops, kind); });
  module.define("mark_part", [](S s, V loop, E factor, TailStrategy tail, Mark kind) {
    s.markPart(loop, factor, tail, kind);
  });
  module.define("tile", [](S s, Loops whole, Loops outer, Loops inner, const Exprs& factors,
                           TailStrategy tail) {
    s.tile(whole, outer, inner, factors, std::vector(factors.size(), tail));
  });
  module.define("single_thread", [](S s) { s.singleThread(here()); });
  module.define("atomic", [](S s, bool trusted) { s.atomic(trusted, here()); });
  module.define("allow_races", [](S s) { s.allowRaces(); });
  module.define("compute_with", [](S s, const LoopLevel& level) { s.computeWith(level); });
  module.define("specialize", [](S s, E condition) { return s.specialize(condition, here()); });
  module.define("rfactor", [](S s, const std::vector<std::pair<std::string, std::string>>& names) {
    std::vector<std::pair<RVar, Var>> kept;
    kept.reserve(names.size());
    for (const auto& [reduced, pure] : names)
      kept.emplace_back(RVar(reduced), Var(pure));
    return Stage(s).rfactor(kept, here());
  });
}

void definePlacement(Module& module) {
  using L = const LoopLevel&;
  module.define("root_level", [] { return LoopLevel::root(); });
  module.define("inlined_level", [] { return LoopLevel::inlined(); });
  module.define("func_level", [](const Func& f, V loop) { return LoopLevel(f, loop); });
  module.define("stage_level", [](S s, V loop) { return LoopLevel(s, loop); });
  module.define("compute_at", [](Func& f, L level) { f.compute_at(level); });
  module.define("store_at", [](Func& f, L level) { f.store_at(level); });
  module.define("hoist_storage", [](Func& f, L level) { f.hoist_storage(level); });
  module.define("store_in", [](Func& f, MemoryType memory) { f.store_in(memory); });
  module.define("bound", [](Func& f, V v, E min, E extent) { f.bound(v, min, extent); });
  module.define("align_bounds", [](Func& f, V v, E by, E rest) { f.align_bounds(v, by, rest); });
  module.define("set_estimate", [](Func& f, V v, E min, E n) { f.set_estimate(v, min, n); });
  module.define("bound_extent", [](Func& f, V v, E extent) { f.bound_extent(v, extent); });
  module.define("align_storage", [](Func& f, V v, E by) { f.align_storage(v, by); });
  module.define("fold_storage", [](Func& f, V v, E extent) { f.fold_storage(v, extent); });
  module.define("reorder_storage", [](Func& f, const std::vector<std::string>& order) {
    f.reorder_storage(varsOf(order), here());
  });
  module.define("trace_loads", [](Func& f) { f.trace_loads(); });
  module.define("trace_stores", [](Func& f) { f.trace_stores(); });
  module.define("trace_realizations", [](Func& f) { f.trace_realizations(); });
  module.define("debug_to_file", [](Func& f, Name file) { f.debug_to_file(file); });
}

/// Keeps a Python array alive for as long as a pipeline refers to it.
struct Lent : Runtime::Buffer<> {
  Lent(const Object& array, Type type, std::uintptr_t first, std::vector<halide_dimension_t> shape)
      : Buffer(type, reinterpret_cast<void*>(first), std::move(shape)) {
    memory_ = std::shared_ptr<PyObject>(Object(array).release(), dropFromAnyThread);
  }
};

/// Nothing tells us when NumPy writes to an array, so a GPU's copy of one is never trusted. These
/// are the buffers that may have such a copy. The interpreter's lock guards the list.
std::vector<std::weak_ptr<Internal::BufferContents>>& lentBuffers() {
  static auto& buffers = *new std::vector<std::weak_ptr<Internal::BufferContents>>;
  return buffers;
}

void defineBuffers(Module& module) {
  module.define("lend", [](const Object& array, Type type, std::uintptr_t first,
                           const std::vector<std::pair<int, int>>& dimensions, Name name) {
    std::vector<halide_dimension_t> shape;
    shape.reserve(dimensions.size());
    for (const auto& [extent, stride] : dimensions)
      shape.emplace_back(0, extent, stride);
    const Buffer<> buffer(Lent(array, type, first, std::move(shape)), name);
    auto& all = lentBuffers();
    if (all.size() == all.capacity())
      std::erase_if(all, [](const auto& each) { return each.expired(); });
    all.emplace_back(Access::contents(buffer));
    return tupleOf(buffer, buffer.name());
  });
  module.define("distrust_copies", [] {
    for (const auto& weak : lentBuffers())
      if (const auto contents = weak.lock(); contents && contents->buffer.has_device_allocation())
        contents->buffer.set_host_dirty();
  });
  module.define("set_mins",
                [](const Buffer<>& buffer, const Sizes& mins) { buffer.set_min(mins); });
  module.define("read_buffer", [](const Buffer<>& buffer, const Exprs& at) { return buffer(at); });
}

Object describe(const Buffer<>& buffer) {
  Sizes extents;
  Sizes strides;
  for (int d = 0; d < buffer.dimensions(); ++d) {
    extents.push_back(buffer.extent(d));
    strides.push_back(buffer.stride(d));
  }
  return tupleOf(buffer, buffer.type(), reinterpret_cast<std::uintptr_t>(buffer.raw_buffer()->host),
                 extents, strides);
}

void defineRunning(Module& module) {
  using P = const Pipeline&;
  using T = const Target&;
  module.define("target", [](T target) { return target; });
  module.define("default_target", [](bool isJit) {
    return isJit ? get_jit_target_from_environment() : get_target_from_environment();
  });
  module.define("has_gpu_feature", [](T target) { return target.has_gpu_feature(); });
  module.define("vector_size",
                [](T target, Type type) { return target.natural_vector_size(type); });

  module.define("pipeline", [](Funcs outputs) { return Pipeline(outputs); });
  module.define("compile_jit", [](P p, T target) { unlocked([&] { p.compile_jit(target); }); });
  module.define("realize", [](P p, const Sizes& sizes, T target) {
    std::optional<Realization> made;
    runChecked([&] { made = p.realize(sizes, target); });
    std::vector<Object> buffers;
    buffers.reserve(made->size());
    for (std::size_t index = 0; index < made->size(); ++index) {
      (*made)[index].device_free();
      buffers.push_back(describe((*made)[index]));
    }
    std::fflush(stdout);
    return buffers;
  });
  module.define("realize_into", [](P p, Buffers outputs, T target) {
    runChecked([&] {
      p.realize(outputs, target);
      for (const Buffer<>& output : outputs)
        if (output.copy_to_host() != 0)
          throw RuntimeError("the device failed while it ran the pipeline");
    });
    std::fflush(stdout);
  });
  module.define("print_loop_nest", [](P p) {
    p.print_loop_nest();
    std::fflush(stdout);
  });
  module.define("autoschedule", [](P p, T target, Name name) {
    return p.apply_autoscheduler(target, name).schedule_source;
  });
  module.define("compile_to", [](P p,
                                 const std::vector<std::pair<OutputFileType, std::string>>& files,
                                 const std::vector<Argument>& arguments, Name function, T target) {
    unlocked([&] { p.compile_to({files.begin(), files.end()}, arguments, function, target); });
  });
}

} // namespace

void definePipelines(Module& module) {
  defineFunctions(module);
  defineLoops(module);
  definePlacement(module);
  defineBuffers(module);
  defineRunning(module);
}

} // namespace cw::python
