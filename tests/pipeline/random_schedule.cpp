#include "pipeline/random_pipeline.hpp"

namespace cw::test {
using namespace Halide;
namespace {

struct Loop {
  std::string name;
  int extent = 0; ///< If it is a constant.
  bool reduces = false;
  bool isWhole = true; ///< Not yet split.
  bool isSerial = true;
};

/// A loop of one stage of a function.
using Place = std::tuple<int, int, std::string>;
using Places = std::vector<Place>; ///< Outermost first.

/// Shapes one stage's loops, and returns them innermost first.
class Shaper {
public:
  Shaper(Stage stage, Dice& dice, std::string& log)
      : stage_(std::move(stage)), dice_(dice), log_(log) {}

  std::vector<Loop> loops;
  bool isOutput = false;
  bool isUpdate = false;
  bool isAssociative = false;

  void shape() {
    for (int steps = dice_.between(0, 4); steps > 0; --steps) {
      const int kind = dice_.between(0, 9);
      const std::size_t at = dice_.between(0, static_cast<int>(loops.size()) - 1);
      if (kind < 6)
        split(at);
      else if (at + 1 < loops.size())
        kind < 9 ? swap(at) : fuse(at);
    }
  }

  void mark(bool onGpu, bool isRoot) {
    const bool isAtomic = isAssociative && dice_.chance(30);
    if (isAtomic)
      note("atomic", {}).atomic();
    int copies = 1;
    for (std::size_t at = 0; at < loops.size(); ++at) {
      Loop& loop = loops[at];
      const Var v(loop.name);
      const bool isFree = !loop.reduces || isAtomic;
      if (onGpu && isFree && dice_.chance(60)) {
        if (isRoot && at + 2 >= loops.size() && (at > 0 || loops.size() == 1))
          note("gpu_blocks", {loop}).gpu_blocks(v);
        else
          note("gpu_threads", {loop}).gpu_threads(v);
      } else if (loop.extent > 0 && isFree && copies <= 4 && dice_.chance(at == 0 ? 70 : 15)) {
        note("vectorize", {loop}).vectorize(v);
        copies *= loop.extent;
      } else if (loop.extent > 0 && loop.extent * copies <= 8 && at < 2 && dice_.chance(30)) {
        note("unroll", {loop}).unroll(v);
        copies *= loop.extent;
      } else if (isFree && dice_.chance(12)) {
        note("parallel", {loop}).parallel(v);
      } else {
        continue;
      }
      loop.isSerial = false;
    }
  }

private:
  Stage& note(const std::string& directive, const std::vector<Loop>& named,
              const std::string& more = "") {
    log_ += "  " + stage_.name() + "." + directive + "(";
    for (const Loop& loop : named)
      log_ += loop.name + " ";
    log_ += more + ")\n";
    return stage_;
  }

  void split(std::size_t at) {
    const Loop whole = loops[at];
    const int factor = dice_.among<int>({2, 3, 4, 8});
    using enum TailStrategy;
    TailStrategy tail = dice_.among<TailStrategy>({Auto, GuardWithIf, RoundUp, ShiftInwards});
    // An output has no room beyond its ends.
    if ((isOutput && (tail == RoundUp || !whole.isWhole)) || (isUpdate && tail == ShiftInwards) ||
        whole.reduces)
      tail = GuardWithIf;
    const Loop inner{whole.name + "i", factor, whole.reduces, false};
    loops[at] = {whole.name + "o", (whole.extent + factor - 1) / factor, whole.reduces, false};
    note("split", {whole},
         std::to_string(factor) + " tail " + std::to_string(static_cast<int>(tail)))
        .split(Var(whole.name), Var(loops[at].name), Var(inner.name), factor, tail);
    loops.insert(loops.begin() + static_cast<int>(at), inner);
  }

  void swap(std::size_t at) {
    if (loops[at].reduces && loops[at + 1].reduces && !isAssociative)
      return;
    std::swap(loops[at], loops[at + 1]);
    note("reorder", {loops[at], loops[at + 1]})
        .reorder(Var(loops[at].name), Var(loops[at + 1].name));
  }

  void fuse(std::size_t at) {
    const Loop inner = loops[at];
    const Loop outer = loops[at + 1];
    loops[at] = {inner.name + "_" + outer.name, 0, inner.reduces || outer.reduces, false};
    loops.erase(loops.begin() + static_cast<int>(at) + 1);
    note("fuse", {inner, outer}).fuse(Var(inner.name), Var(outer.name), Var(loops[at].name));
  }

  Stage stage_;
  Dice& dice_;
  std::string& log_;
};

Places commonPrefix(const std::vector<Places>& uses) {
  Places common = uses[0];
  for (const Places& use : uses)
    common.erase(std::ranges::mismatch(common, use).in1, common.end());
  return common;
}

} // namespace

std::string scheduleRandomly(std::vector<RandomFunction>& pipeline, Dice& dice, bool onGpu) {
  std::string log;
  const int last = static_cast<int>(pipeline.size()) - 1;
  std::vector<std::vector<Places>> uses(pipeline.size());
  uses[last] = {{}};
  std::set<Place> serial;
  const auto levelOf = [&](const char* directive, const Func& f, const Places& places) {
    if (places.empty()) {
      log += "  " + f.name() + directive + "(root)\n";
      return LoopLevel::root();
    }
    const auto& [host, stage, loop] = places.back();
    log += "  " + f.name() + directive + "(" + pipeline[host].func.name() + " " +
           std::to_string(stage) + " " + loop + ")\n";
    return LoopLevel(pipeline[host].func, Var(loop), stage);
  };

  for (int index = last; index >= 0; --index) {
    RandomFunction& function = pipeline[index];
    Func& f = function.func;
    if (uses[index].empty())
      continue;
    if (index != last && dice.chance(function.reads.size() == 1 ? 25 : 5)) {
      for (const std::set<int>& callees : function.reads)
        for (const int callee : callees)
          uses[callee].insert(uses[callee].end(), uses[index].begin(), uses[index].end());
      continue;
    }
    Places around = commonPrefix(uses[index]);
    around.resize(dice.between(0, static_cast<int>(around.size())));
    f.compute_at(levelOf(".compute_at", f, around));
    if (!around.empty() && dice.chance(60))
      f.store_at(levelOf(
          ".store_at", f,
          {around.begin(), around.begin() + dice.between(0, static_cast<int>(around.size()))}));
    if (index != last && dice.chance(15))
      f.reorder_storage(Var("y"), Var("x"));
    if (index != last && dice.chance(5))
      f.align_bounds(Var("x"), 4, 1);

    const bool isInOrder =
        std::ranges::all_of(around, [&](auto& each) { return serial.contains(each); });
    if (!onGpu && !around.empty() && isInOrder && dice.chance(15)) {
      log += "  " + f.name() + ".ring_buffer().async()\n";
      f.ring_buffer(dice.between(2, 5)).async();
    } else if (!onGpu && index != last && dice.chance(8)) {
      log += "  " + f.name() + ".memoize()\n";
      f.memoize();
    }

    for (int stage = 0; stage < std::ssize(function.reads); ++stage) {
      Shaper shaper(stage == 0 ? f.operator Stage() : f.update(), dice, log);
      shaper.isOutput = index == last;
      shaper.isUpdate = stage > 0;
      shaper.isAssociative = stage > 0 && function.isAssociative;
      if (stage > 0 && !f.rvars().empty())
        shaper.loops.push_back({.name = f.rvars()[0].name(), .reduces = true});
      if (stage == 0 || function.updatesX)
        shaper.loops.push_back({"x"});
      if (stage == 0 || function.updatesY)
        shaper.loops.push_back({"y"});
      shaper.shape();
      shaper.mark(onGpu && dice.chance(85), around.empty());
      Places inside = around;
      for (auto loop = shaper.loops.rbegin(); loop != shaper.loops.rend(); ++loop) {
        inside.emplace_back(index, stage, loop->name);
        if (loop->isSerial)
          serial.insert(inside.back());
      }
      for (const int callee : function.reads[stage])
        uses[callee].push_back(inside);
    }
  }
  return log;
}

} // namespace cw::test
