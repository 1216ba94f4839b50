// The imperative form that a pipeline is lowered to. Passes change it in place.
#pragma once

#include "pipeline/function.hpp"

#include <span>

namespace cw::pipeline {

struct Statement;
/// A Let, Realise or Allocate holds for the rest of its block.
using Block = std::vector<Statement>;

/// Where an allocation lies.
enum class Space : std::uint8_t {
  Stack, ///< In a kernel, private memory.
  Heap,
  Kept,   ///< The heap; the next iteration uses the same memory.
  Shared, ///< Work-group memory.
  Device, ///< Only kernels use it.
  Both,   ///< The heap, with a copy on the device.
};

struct Statement {
  enum class Kind : std::uint8_t {
    Let,      ///< `name` = exprs[0].
    For,      ///< `name` from 0 to exprs[0]. If there is an `otherwise`, it runs in place of `body`
              ///< outside [exprs[1], exprs[2]).
    If,       ///< exprs[0].
    Check,    ///< Unless exprs[0], fails with the code `number` and the message exprs[1...].
    Produce,  ///< Marks `body` as computing the function `name`.
    Realise,  ///< Storage for the function `name`; exprs are (min, extent) for each dimension.
    Provide,  ///< exprs are (Call, value) for each element. All are evaluated, then stored.
    Prefetch, ///< Of what the rest of the block reads of `name` when the loop `stage` is exprs[0]
              ///< on.
    Evaluate, ///< exprs[0], for its effect.
    Answer,   ///< To a bounds query on `name`; exprs are {min, extent, stride}...
    // The rest arise in lowering.
    Allocate, ///< The buffer `name`; exprs are (zero of its type, count, {min, extent, stride}...).
              ///< `number` is 1 if it has a Descriptor.
    Free,
    Store,  ///< As Provide, with Loads in place of Calls.
    ToHost, ///< Brings the buffer `name` from the device; `number` is 1 if it will be written.
    Launch, ///< Runs `body` as a kernel; exprs are (grid[3], group[3]), in work-items. With no
            ///< body, it runs the external stage `name`, and the arguments follow.
    Barrier,
  };

  Kind kind;
  std::string name;
  Exprs exprs;
  Block body;
  Block otherwise;
  std::string stage; ///< The stage that a For or a Provide belongs to.
  LoopKind loop = LoopKind::Serial;
  Space space = Space::Heap;
  MemoryType memory = MemoryType::Auto; ///< What the schedule asked for.
  int number = 0;
  bool isPure = false; ///< A store of a pure definition.
  bool isAtomic = false;
  bool isLocked = false;         ///< It is atomic as a whole, not store by store.
  bool isSpecialisation = false; ///< An If whose condition is made of parameters.
  bool isRVar = false;
  bool mayPartition = true;
};

using Kind = Statement::Kind;

Statement let(std::string name, Expr value);
Statement branch(Expr condition, Block body, Block otherwise = {});
/// The parts of the message are Exprs, with text() for words.
Statement check(Expr condition, halide_error_code_t code, const Exprs& message);
Statement evaluate(Expr effect);
void append(Block& block, Block more);

/// Outer statements first.
void forEach(const Block& block, const std::function<void(const Statement&)>& action);
bool any(const Block& block, const std::function<bool(const Statement&)>& test);
/// Each distinct node of each expression.
void forEachNode(const Block& block, const std::function<void(const Expr&)>& action);
/// Applies rewrite() to every expression.
void rewriteAll(std::span<Statement> block, const std::function<Expr(const Expr&)>& rule);

std::string textOf(const Block& block);
/// Only the loops, as print_loop_nest shows them.
std::string outlineOf(const Block& block);
std::string htmlOf(const std::string& title, const Block& block);

} // namespace cw::pipeline
