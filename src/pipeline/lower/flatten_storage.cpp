// Gives each function a layout, and turns coordinates into offsets.
//
//   realize f(0, w, 0, h)         allocate f[w * 4]
//   f(x, y) = ...            →    f[x + (y % 4) * w] = ...        if f is folded to 4 rows
#include "pipeline/lower/passes.hpp"

#include <algorithm>

namespace cw::pipeline {
namespace {

/// Rows start on a cache line.
constexpr int kRowBytes = 64;

class Flattener {
public:
  Flattener(const Graph& graph, const Nest& nest, bool onGpu)
      : graph_(graph), nest_(nest), onGpu_(onGpu) {
    for (const auto& [name, function] : graph.functions) {
      if (!function.external)
        continue;
      unpadded_.insert(name);
      for (const std::string& callee : calleesOf(function))
        unpadded_.insert(callee);
      if (!function.external->isKernel())
        continue;
      dense_[name] = function.external->extents;
      for (const External::Argument& argument : function.external->arguments)
        if (argument.value->op == Op::Call || argument.value->op == Op::Image)
          dense_[argument.value->name] = argument.extents;
    }
  }

  void flatten(Block& block) {
    Block out;
    for (Statement& s : block) {
      if (s.kind == Kind::Realise) {
        allocate(s, out);
        continue;
      }
      if (s.kind == Kind::Launch)
        checkDense(graph_[s.name], out);
      for (std::size_t i = 0; i < s.exprs.size(); ++i) {
        Expr& e = s.exprs[i];
        if (s.kind == Kind::Provide && i % 2 == 0) {
          Exprs args;
          for (const Expr& arg : e->args)
            args.push_back(flatten(arg));
          e = load(remake(e, args));
        } else {
          e = flatten(e);
        }
      }
      if (s.kind == Kind::Provide)
        s.kind = Kind::Store;
      flatten(s.body);
      flatten(s.otherwise);
      out.push_back(std::move(s));
    }
    block = std::move(out);
  }

private:
  Expr flatten(const Expr& e) {
    return rewrite(e, [&](const Expr& node) {
      if (node->op == Op::AtMost || node->op == Op::AtLeast)
        return node[0];
      if (node->op == Op::Undef)
        refuse("undef can be used only in the value or the coordinates of a definition");
      return node->op == Op::Call || node->op == Op::Image ? load(node) : node;
    });
  }

  Expr load(const Expr& access) {
    const std::string& name = access->name;
    const std::string buffer =
        access->op == Op::Call ? graph_[name].bufferName(access->value) : name;
    // The elements of a tuple share a layout, but for the pipeline's outputs.
    const std::string& layout = graph_.isOutput(name) ? buffer : name;
    const auto fold = folds_.find(name);
    Expr offset = 0;
    for (std::size_t d = 0; d < access->args.size(); ++d) {
      const bool isFolded = fold != folds_.end() && fold->second.dimension == d;
      const Expr index = isFolded ? access[d] % constant(kInt, fold->second.factor)
                                  : access[d] - shapeOf(layout, "min", d);
      offset = offset + (index * shapeOf(layout, "stride", d));
    }
    return make(Op::Load, access->type, {offset}, 0, buffer);
  }

  void checkDense(const Function& kernel, Block& out) {
    std::vector<std::string> names{kernel.name};
    for (const External::Argument& argument : kernel.external->arguments)
      if (dense_.contains(argument.value->name))
        names.push_back(argument.value->name);
    for (const std::string& name : names) {
      Expr stride = 1;
      Expr isDense = boolean(true);
      Exprs message{text(cat(kernel.location, "the kernel of '", kernel.name, "' needs '", name,
                             "' to be dense, from 0, with the extents"))};
      const Exprs& extents = dense_.at(name);
      for (std::size_t d = 0; d < extents.size(); ++d) {
        isDense = allOf({isDense, equal(shapeOf(name, "min", d), 0),
                         equal(shapeOf(name, "extent", d), extents[d]),
                         equal(shapeOf(name, "stride", d), stride)});
        stride = stride * extents[d];
        message.insert(message.end(), {text(" "), extents[d]});
      }
      out.push_back(check(isDense, halide_error_code_constraint_violated, message));
    }
  }

  void allocate(const Statement& s, Block& out) {
    const Function& function = graph_[s.name];
    folds_.erase(s.name);
    if (const auto found = nest_.folds.find(s.stage); found != nest_.folds.end())
      folds_[s.name] = found->second;

    Expr stride = 1;
    Expr count = constant(kLong, 1);
    for (const int d : function.storageOrder) {
      const Function::Dimension& dimension = function.dimensions[d];
      Expr first = s.exprs[2 * d];
      Expr extent = s.exprs[(2 * d) + 1];
      if (dense_.contains(s.name)) {
        const Expr last = max(first + extent, dense_.at(s.name)[d]);
        first = min(first, 0);
        extent = last - first;
      }
      out.push_back(let(shapeOf(s.name, "min", d)->name, first));
      out.push_back(let(shapeOf(s.name, "extent", d)->name, extent));
      out.push_back(let(shapeOf(s.name, "stride", d)->name, stride));
      extent = shapeOf(s.name, "extent", d);
      if (const Expr& fixed = dimension.storageExtent) {
        out.push_back(check(extent <= fixed, halide_error_code_explicit_bounds_too_small,
                            {text(cat(function.location, "the storage of '", s.name, "' in '",
                                      dimension.name, "' is bounded to ")),
                             fixed, text(", but needs "), extent}));
        extent = fixed;
      }
      const bool pads = !onGpu_ && d == function.storageOrder[0] && function.dimensions.size() > 1;
      if (folds_.contains(s.name) && static_cast<int>(folds_[s.name].dimension) == d)
        extent = constant(kInt, folds_[s.name].factor);
      else if (unpadded_.contains(s.name))
        extent = max(extent, 0);
      else
        extent = make(Op::Room, kInt, {extent}, pads ? kRowBytes / function.types[0].bytes() : 1);
      if (const Expr& multiple = dimension.storageMultiple)
        extent = (extent + multiple - 1) / multiple * multiple;
      const Expr room = shapeOf(s.name, "room", d);
      out.push_back(let(room->name, extent));
      stride = shapeOf(s.name, "stride", d) * room;
      // Saturating keeps the product from wrapping.
      count = min(count, constant(kLong, std::int64_t{1} << 31)) * cast(kLong, room);
    }

    for (std::size_t element = 0; element < function.types.size(); ++element) {
      Statement allocation{.kind = Kind::Allocate,
                           .name = function.bufferName(element),
                           .exprs = {constant(function.types[element], 0), count},
                           .memory = function.hoistsStorage &&
                                             function.memory == MemoryType::Heap && !onGpu_
                                         ? MemoryType::Auto
                                         : function.memory};
      for (std::size_t d = 0; d < function.dimensions.size(); ++d)
        for (const std::string_view part : {"min", "extent", "stride"})
          allocation.exprs.push_back(shapeOf(s.name, part, d));
      out.push_back(std::move(allocation));
    }
  }

  const Graph& graph_;
  const Nest& nest_;
  bool onGpu_;
  std::map<std::string, Fold> folds_;
  std::map<std::string, Exprs> dense_; ///< The buffers of external kernels, and their extents.
  std::set<std::string> unpadded_; ///< What external stages see, which they may take to be dense.
};

} // namespace

void flattenStorage(const Graph& graph, Nest& nest, bool onGpu) {
  Flattener(graph, nest, onGpu).flatten(nest.body);
}

} // namespace cw::pipeline
