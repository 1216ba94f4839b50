// The directives that shape the loops of one stage.
#pragma once

#include "param.h"

namespace Halide {

class Func;
class Stage;

namespace Internal {
class StageHandle;
const std::string& bufferNameOf(const OutputImageParam& image);
} // namespace Internal

/// A loop of a function. Copies are shared, so set() also moves what was placed there earlier.
class LoopLevel {
public:
  LoopLevel();
  LoopLevel(const Func& f, const VarOrRVar& loop, int stage = -1);
  LoopLevel(const Internal::StageHandle& stage, const VarOrRVar& loop);
  static LoopLevel root();
  static LoopLevel inlined() { return {}; }

  void set(const LoopLevel& other);
  LoopLevel& lock() { return *this; }
  std::string to_string() const;
  bool is_root() const;
  bool is_inlined() const;

private:
  friend Internal::Access;
  std::shared_ptr<cw::pipeline::Level> level_;
};

namespace Internal {

/// The few directives that all others are made of.
class StageHandle {
public:
  enum class Mark { Serial, Parallel, Vectorized, Unrolled, GpuBlock, GpuThread };
  using Loops = std::vector<VarOrRVar>;

  std::shared_ptr<cw::pipeline::Function> function;
  int index = 0;
  std::vector<int> path; ///< Through its specialisations.

  void split(const VarOrRVar& whole, const VarOrRVar& outer, const VarOrRVar& inner,
             const Expr& factor, TailStrategy tail) const;
  void fuse(const VarOrRVar& inner, const VarOrRVar& outer, const VarOrRVar& fused) const;
  void rename(const VarOrRVar& from, const VarOrRVar& to) const;
  void reorder(const Loops& loops) const;
  void mark(const Loops& loops, Mark kind) const;
  /// Splits `loop`, and marks the inner part; or, for Parallel, the outer.
  void markPart(const VarOrRVar& loop, const Expr& factor, TailStrategy tail, Mark kind) const;
  void tile(const Loops& whole, const Loops& outer, const Loops& inner,
            const std::vector<Expr>& factors, const std::vector<TailStrategy>& tails) const;
  void singleThread(Location where) const;
  void atomic(bool trusted, Location where) const;
  void allowRaces() const;
  /// For all loops if there are none.
  void partition(const Loops& loops, Partition policy) const;
  void computeWith(const LoopLevel& level) const;
  void prefetch(const std::string& buffer, const VarOrRVar& at, const VarOrRVar& from,
                const Expr& offset) const;
  StageHandle specialize(const Expr& condition, Location where) const;
  void specializeFail(const std::string& message) const;
};

template <class Self>
class Directives {
  using V = const VarOrRVar&;
  using E = const Expr&;
  using Loops = StageHandle::Loops;
  using Mark = StageHandle::Mark;
  using Tail = TailStrategy;
  using Alignments = std::vector<std::pair<VarOrRVar, LoopAlignStrategy>>;
  static constexpr Tail kAuto = Tail::Auto;

  friend Access;

public:
  Self& split(V whole, V outer, V inner, E factor, Tail tail = kAuto) {
    return stage_.split(whole, outer, inner, factor, tail), self();
  }
  Self& fuse(V inner, V outer, V fused) { return stage_.fuse(inner, outer, fused), self(); }
  Self& rename(V from, V to) { return stage_.rename(from, to), self(); }
  Self& reorder(const Loops& loops) { return stage_.reorder(loops), self(); }
  template <class... Rest>
  Self& reorder(V a, V b, const Rest&... rest) {
    return reorder({a, b, {rest, Access::location(a)}...});
  }

  Self& serial(V loop) { return stage_.mark({loop}, Mark::Serial), self(); }
  Self& parallel(V loop) { return stage_.mark({loop}, Mark::Parallel), self(); }
  Self& vectorize(V loop) { return stage_.mark({loop}, Mark::Vectorized), self(); }
  Self& unroll(V loop) { return stage_.mark({loop}, Mark::Unrolled), self(); }
  Self& parallel(V loop, E size, Tail tail = kAuto) {
    return stage_.markPart(loop, size, tail, Mark::Parallel), self();
  }
  Self& vectorize(V loop, E size, Tail tail = kAuto) {
    return stage_.markPart(loop, size, tail, Mark::Vectorized), self();
  }
  Self& unroll(V loop, E size, Tail tail = kAuto) {
    return stage_.markPart(loop, size, tail, Mark::Unrolled), self();
  }

  Self& tile(const Loops& whole, const Loops& outer, const Loops& inner,
             const std::vector<Expr>& sizes, Tail tail = kAuto) {
    return tile(whole, outer, inner, sizes, std::vector(sizes.size(), tail));
  }
  Self& tile(const Loops& whole, const Loops& outer, const Loops& inner,
             const std::vector<Expr>& sizes, const std::vector<Tail>& tails) {
    return stage_.tile(whole, outer, inner, sizes, tails), self();
  }
  Self& tile(const Loops& whole, const Loops& inner, const std::vector<Expr>& sizes,
             Tail tail = kAuto) {
    return tile(whole, whole, inner, sizes, tail);
  }
  Self& tile(V x, V y, V xo, V yo, V xi, V yi, E w, E h, Tail tail = kAuto) {
    return tile({x, y}, {xo, yo}, {xi, yi}, {w, h}, tail);
  }
  Self& tile(V x, V y, V xi, V yi, E w, E h, Tail tail = kAuto) {
    return tile(x, y, x, y, xi, yi, w, h, tail);
  }

  // A DeviceAPI may follow the loops. Every one means the selected device.
  template <class... Rest>
  Self& gpu_blocks(V x, const Rest&... rest) {
    return markAll(Mark::GpuBlock, x, rest...);
  }
  template <class... Rest>
  Self& gpu_threads(V x, const Rest&... rest) {
    return markAll(Mark::GpuThread, x, rest...);
  }
  Self& gpu_lanes(V x, DeviceAPI = {}) { return gpu_threads(x); }
  Self& gpu_single_thread(DeviceAPI = {}, Location where = Location::here()) {
    return stage_.singleThread(where), self();
  }
  Self& gpu(V bx, V tx, DeviceAPI = {}) { return gpu_blocks(bx).gpu_threads(tx); }
  Self& gpu(V bx, V by, V tx, V ty, DeviceAPI = {}) {
    return gpu_blocks(bx, by).gpu_threads(tx, ty);
  }
  Self& gpu(V bx, V by, V bz, V tx, V ty, V tz, DeviceAPI = {}) {
    return gpu_blocks(bx, by, bz).gpu_threads(tx, ty, tz);
  }
  Self& gpu_tile(V x, V bx, V tx, E w, Tail tail = kAuto, DeviceAPI = {}) {
    return split(x, bx, tx, w, tail).gpu(bx, tx);
  }
  Self& gpu_tile(V x, V tx, E w, Tail tail = kAuto, DeviceAPI = {}) {
    return gpu_tile(x, x, tx, w, tail);
  }
  Self& gpu_tile(V x, V y, V bx, V by, V tx, V ty, E w, E h, Tail tail = kAuto, DeviceAPI = {}) {
    return tile(x, y, bx, by, tx, ty, w, h, tail).gpu(bx, by, tx, ty);
  }
  Self& gpu_tile(V x, V y, V tx, V ty, E w, E h, Tail tail = kAuto, DeviceAPI = {}) {
    return gpu_tile(x, y, x, y, tx, ty, w, h, tail);
  }
  Self& gpu_tile(V x, V y, V z, V bx, V by, V bz, V tx, V ty, V tz, E w, E h, E d,
                 Tail tail = kAuto, DeviceAPI = {}) {
    return tile({x, y, z}, {bx, by, bz}, {tx, ty, tz}, {w, h, d}, tail).gpu(bx, by, bz, tx, ty, tz);
  }
  Self& gpu_tile(V x, V y, V z, V tx, V ty, V tz, E w, E h, E d, Tail tail = kAuto,
                 DeviceAPI = {}) {
    return gpu_tile(x, y, z, x, y, z, tx, ty, tz, w, h, d, tail);
  }
  [[noreturn]] Self& hexagon(V = Var::outermost()) {
    throw CompileError("Crosswarp does not compile for Hexagon");
  }

  Self& atomic(bool trusted = false, Location where = Location::here()) {
    return stage_.atomic(trusted, where), self();
  }
  Self& allow_race_conditions() { return stage_.allowRaces(), self(); }

  Self& partition(V loop, Partition policy) { return stage_.partition({loop}, policy), self(); }
  template <class... Rest>
  Self& never_partition(V loop, const Rest&... rest) {
    return stage_.partition({loop, rest...}, Partition::Never), self();
  }
  template <class... Rest>
  Self& always_partition(V loop, const Rest&... rest) {
    return stage_.partition({loop, rest...}, Partition::Always), self();
  }
  Self& never_partition_all() { return stage_.partition({}, Partition::Never), self(); }
  Self& always_partition_all() { return stage_.partition({}, Partition::Always), self(); }

  /// Fuses the two stages' loops, from the outermost to this one. They always start together.
  Self& compute_with(const LoopLevel& level, LoopAlignStrategy = {}) {
    return stage_.computeWith(level), self();
  }
  Self& compute_with(const LoopLevel& level, const Alignments&) { return compute_with(level); }
  template <class Other>
  Self& compute_with(const Directives<Other>& other, V loop, const Alignments& = {}) {
    return compute_with(LoopLevel(Access::stage(other), loop));
  }
  template <class Other>
  Self& compute_with(const Directives<Other>& other, V loop, LoopAlignStrategy) {
    return compute_with(other, loop);
  }
  /// In each iteration of `at`, fetches what will be read when `from` is `offset` further on.
  template <class Source>
  Self& prefetch(const Source& source, V at, V from, E offset = 1, PrefetchBoundStrategy = {}) {
    if constexpr (std::is_base_of_v<OutputImageParam, Source>)
      stage_.prefetch(bufferNameOf(source), at, from, offset);
    else
      stage_.prefetch(source.name(), at, from, offset);
    return self();
  }

  Stage specialize(E condition, Location where = Location::here());
  void specialize_fail(const std::string& message) { stage_.specializeFail(message); }

protected:
  StageHandle stage_;

private:
  Self& self() { return static_cast<Self&>(*this); }

  template <class... Args>
  Self& markAll(Mark kind, V first, const Args&... rest) {
    Loops loops{first};
    [[maybe_unused]] const auto add = [&](const auto& each) {
      if constexpr (!std::is_same_v<decltype(each), const DeviceAPI&>)
        loops.push_back(each);
    };
    (add(rest), ...);
    return stage_.mark(loops, kind), self();
  }
};

} // namespace Internal

/// An update definition, or a specialisation.
class Stage : public Internal::Directives<Stage> {
  using Location = Internal::Location;

public:
  explicit Stage(Internal::StageHandle stage) { stage_ = std::move(stage); }

  std::string name() const;
  std::string dump_argument_list() const;
  Func rfactor(const std::vector<std::pair<RVar, Var>>& kept, Location where = Location::here());
  Func rfactor(const RVar& r, const Var& v, Location where = Location::here());
  /// Says that the default schedule is meant. There is no warning for it to silence.
  void unscheduled() {}
};

template <class Self>
Stage Internal::Directives<Self>::specialize(E condition, Location where) {
  return Stage(stage_.specialize(condition, where));
}

} // namespace Halide
