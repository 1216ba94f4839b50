// Decides where each allocation lies, frees it after its last use, and brings buffers back from the
// device before the host uses them. A launch itself takes to the device what it needs.
#include "pipeline/lower/passes.hpp"

#include <algorithm>
#include <span>

namespace cw::pipeline {
namespace {

constexpr std::int64_t kStackBytes = 64 << 10;

struct Use {
  bool onHost = false;
  bool onDevice = false;
  bool isWritten = false;
  bool isDescribed = false;
};
using Uses = std::map<std::string, Use>;

void addOwnUses(const Statement& s, bool onDevice, Uses& uses) {
  IdSet seen;
  for (const Expr& e : s.exprs)
    visit(e, seen, [&](const Expr& node) {
      if (node->op != Op::Load && node->op != Op::Descriptor)
        return;
      Use& use = uses[node->name];
      (onDevice ? use.onDevice : use.onHost) = true;
      use.isDescribed |= node->op == Op::Descriptor;
      use.isWritten |= node->op == Op::Descriptor;
    });
  for (std::size_t i = 0; s.kind == Kind::Store && i < s.exprs.size(); i += 2)
    uses[s.exprs[i]->name].isWritten = true;
}

void addUses(const Statement& s, bool onDevice, Uses& uses) {
  onDevice |= s.kind == Kind::Launch;
  addOwnUses(s, onDevice, uses);
  for (const Block* inner : {&s.body, &s.otherwise})
    for (const Statement& each : *inner)
      addUses(each, onDevice, uses);
}

/// Returns the index of its last use.
std::size_t place(Block& block, std::size_t at, std::span<const Uses> uses, bool repeats) {
  Statement& s = block[at];
  Use all;
  std::size_t last = at;
  for (std::size_t i = at + 1; i < block.size(); ++i) {
    if (block[i].kind == Kind::Allocate && block[i].name == s.name)
      break;
    if (const auto found = uses[i].find(s.name); found != uses[i].end()) {
      all.onHost |= found->second.onHost;
      all.onDevice |= found->second.onDevice;
      all.isDescribed |= found->second.isDescribed;
      last = i;
    }
  }
  const std::int64_t most = kStackBytes / s.exprs[0]->type.bytes();
  const bool isSmall = asInteger(s.exprs[1]).value_or(most + 1) <= most;
  if (all.onDevice)
    s.space = all.onHost ? Space::Both : Space::Device;
  else if (s.memory == MemoryType::Heap)
    s.space = Space::Heap;
  else
    s.space = isSmall ? Space::Stack : repeats ? Space::Kept : Space::Heap;
  s.number = all.isDescribed;
  if (!all.isDescribed)
    s.exprs.resize(2);
  return last;
}

/// `movable` names the buffers whose newest contents may be on the device.
void placeAll(Block& block, std::set<std::string> movable, bool repeats) {
  std::vector<Uses> uses(block.size());
  for (std::size_t i = 0; i < block.size(); ++i)
    addUses(block[i], false, uses[i]);
  std::multimap<std::size_t, std::string> frees;
  Block out;
  for (std::size_t i = 0; i < block.size(); ++i) {
    Statement& s = block[i];
    if (s.kind == Kind::Allocate) {
      const std::size_t last = place(block, i, uses, repeats);
      if (s.space != Space::Stack && s.space != Space::Kept)
        frees.emplace(last, s.name);
      movable.erase(s.name);
      if (s.space == Space::Both)
        movable.insert(s.name);
    }
    if (!isLaunch(s)) {
      const bool launches = any(s.body, isLaunch) || any(s.otherwise, isLaunch);
      Uses own;
      if (launches)
        addOwnUses(s, false, own);
      for (const auto& [name, use] : launches ? own : uses[i])
        if (movable.contains(name))
          out.push_back({.kind = Kind::ToHost, .name = name, .number = use.isWritten});
      for (Block* inner : {&s.body, &s.otherwise})
        placeAll(*inner, launches ? movable : std::set<std::string>(),
                 s.kind == Kind::For ? s.loop != LoopKind::Parallel : repeats);
    }
    out.push_back(std::move(s));
    for (auto [free, end] = frees.equal_range(i); free != end; ++free)
      out.push_back({.kind = Kind::Free, .name = free->second});
  }
  block = std::move(out);
}

} // namespace

void placeBuffers(const Graph& graph, Block& body) {
  std::set<std::string> arguments;
  for (const auto& [name, input] : graph.inputs)
    arguments.insert(name);
  for (const std::string& name : graph.outputs)
    for (const ParameterPtr& buffer : graph[name].outputs)
      arguments.insert(buffer->name);
  placeAll(body, std::move(arguments), false);
}

} // namespace cw::pipeline
