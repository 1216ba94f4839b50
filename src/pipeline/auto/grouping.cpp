// From consumers to producers, tries a few tile sizes for each function that is left at the root,
// and takes into its tiles each producer whose recomputation costs less than its trip to memory.
#include "pipeline/auto/plan.hpp"

#include <algorithm>
#include <array>
#include <ranges>

namespace cw::pipeline {
namespace {

constexpr std::int64_t kWhole = std::int64_t{1} << 30;

using TileSize = std::array<std::int64_t, 2>;

struct Model {
  /// The first is for a function with no producer in its tiles. A GPU's are one thread's rows.
  std::vector<TileSize> tiles;
  double tileBytes;   ///< The most that a tile's producers may hold.
  double nearBytes;   ///< What stays in the nearest memory.
  double cachedBytes; ///< A whole buffer this small never leaves the cache.
  double costPerByte; ///< Of writing to memory and reading back.
  double costPerRow;  ///< Of starting a tile's row in the middle of memory's.
};

const Model& modelOf(const Machine& machine) {
  static const Model kCpu{{{kWhole, 8},
                           {kWhole, 32},
                           {512, 32},
                           {256, 64},
                           {256, 16},
                           {128, 32},
                           {64, 16},
                           {64, kWhole}},
                          640 << 10,
                          32 << 10,
                          256 << 10,
                          3,
                          400};
  static const Model kGpu{{{1, 2}, {1, 4}}, 24 << 10, 24 << 10, 0, 4, 0};
  return machine.isGpu ? kGpu : kCpu;
}

double bytesOf(const Function& function, const Shape& shape) {
  double bytes = 0;
  for (const Type type : function.types)
    bytes += type.bytes();
  return bytes * pointsOf(shape);
}

struct Group {
  Sizes tile;
  std::int64_t rows = 1;
  Shapes members; ///< With their shapes in one tile.
  double saving = 0;
};

class Grouper {
public:
  explicit Grouper(Plan& plan) : plan_(plan), model_(modelOf(plan.machine)) {
    for (const auto& [name, function] : plan.graph.functions)
      for (const std::string& callee : calleesOf(function))
        callers_[callee].push_back(name);
  }

  void run() {
    for (const std::string& name : std::views::reverse(plan_.graph.order)) {
      if (!plan_.placements.at(name).group.empty())
        continue;
      Placement& root = plan_.placements.at(name);
      tileRegisters(name, root.shape, kManyThreads);
      Group best = attempt(name, model_.tiles[0]);
      for (const TileSize& size : model_.tiles | std::views::drop(1))
        if (Group group = attempt(name, size); group.saving > best.saving)
          best = std::move(group);
      root.tile = best.tile;
      root.rows = best.rows;
      for (const auto& [member, local] : best.members) {
        plan_.placements.at(member).group = name;
        plan_.placements.at(member).local = local;
        if (member != name && plan_.placements.at(member).host.empty())
          tileRegisters(member, local, kGroupThreads * 0.75);
      }
    }
  }

private:
  void tileRegisters(const std::string& host, const Shape& shape, double leastThreads) {
    if (!plan_.machine.isGpu)
      return;
    const Sizes tile = registerTile(plan_, plan_.graph[host], shape, leastThreads);
    plan_.placements.at(host).registers = tile;
    for (auto& [name, placement] : plan_.placements)
      if (placement.host == host && !tile.empty())
        for (const auto axes = axesIn(plan_.graph[host], name); const std::size_t d : axes.value())
          placement.registers.push_back(tile[d]);
  }

  [[nodiscard]] Sizes wantedTile(const Function& function, const TileSize& size) const {
    const Placement& root = plan_.placements.at(function.name);
    if (!root.registers.empty())
      return gpuTile(plan_, function, root.registers);
    Sizes tile;
    for (std::size_t large = 0; const Extent& extent : root.shape) {
      const bool isChannels = extent.size() <= kFewChannels;
      const std::size_t at = isChannels ? size.size() : large++;
      tile.push_back(at < size.size() ? size[at] : isChannels ? extent.size() : 1);
    }
    return plan_.machine.isGpu ? gpuTile(plan_, function, tile) : tile;
  }

  /// With the producers that have no choice but to follow it.
  [[nodiscard]] double costOf(const std::string& name, const Shape& shape) const {
    double cost = plan_.costOf(plan_.graph[name], shape);
    for (const auto& [other, placement] : plan_.placements)
      if (placement.host == name)
        cost += costOf(other, placement.shape) * pointsOf(shape) /
                pointsOf(plan_.placements.at(name).shape);
    return cost;
  }

  /// On the CPU, a row is computed in whole vectors.
  [[nodiscard]] Shape padded(const Function& function, Shape shape) const {
    const std::int64_t lanes = plan_.machine.vectorBytes / function.types[0].bytes();
    if (!plan_.machine.isGpu && !shape.empty())
      shape[0].max = shape[0].min + ((shape[0].size() + lanes - 1) / lanes * lanes) - 1;
    return shape;
  }

  [[nodiscard]] Group attempt(const std::string& root, TileSize size) const {
    const Function& function = plan_.graph[root];
    Group group;
    Shape tile = plan_.placements.at(root).shape;
    double tiles = 1;
    // Several rows in each thread would leave too few threads, or too much code.
    if (plan_.machine.isGpu && (pointsOf(tile) < 4 * kManyThreads ||
                                plan_.costOf(function, Shape(tile.size())) > kShortCost))
      size[1] = 1;
    group.rows = size[1];
    const Sizes sizes = wantedTile(function, size);
    for (Extent& extent : tile) {
      const std::int64_t whole = extent.size();
      const std::int64_t wanted = sizes[group.tile.size()];
      group.tile.push_back(wanted == kWhole ? 0 : wanted);
      const std::int64_t part = std::min(wanted, whole);
      const std::int64_t count = (whole + part - 1) / part;
      tiles *= static_cast<double>(count);
      extent.min += count / 2 * part; // One from the middle.
      extent.max = extent.min + part - 1;
    }

    if (!tile.empty())
      group.saving =
          -model_.costPerRow * tiles * pointsOf(tile) / static_cast<double>(tile[0].size());

    Shapes needs;
    group.members[root] = plan_.addNeeds(function, tile, needs);
    double held = 0;
    for (const std::string& name : std::views::reverse(plan_.graph.order)) {
      const Placement& placement = plan_.placements.at(name);
      const Function& producer = plan_.graph[name];
      const auto isMember = [&](const std::string& caller) {
        return group.members.contains(caller);
      };
      if (!needs.contains(name) || isMember(name) || !placement.group.empty())
        continue;
      if (!placement.host.empty()) {
        group.members[name] = plan_.addNeeds(producer, needs[name], needs);
        continue;
      }
      if (!function.isPure() || producer.external || plan_.graph.isOutput(name) ||
          !std::ranges::all_of(callers_.at(name), isMember))
        continue;
      Shapes more = needs;
      const Shape local = plan_.addNeeds(producer, needs[name], more);
      const double bytes = bytesOf(producer, local);
      const double wholeBytes = bytesOf(producer, placement.shape);
      const double spilt = held + bytes > model_.nearBytes ? 0.1 * bytes * tiles : 0;
      const double saving =
          (wholeBytes > model_.cachedBytes ? wholeBytes * model_.costPerByte : 0) +
          costOf(name, placement.shape) - (costOf(name, padded(producer, local)) * tiles) - spilt;
      if (saving <= 0 || held + bytes > model_.tileBytes)
        continue;
      held += bytes;
      group.saving += saving;
      group.members[name] = local;
      needs = std::move(more);
    }
    return group;
  }

  Plan& plan_;
  const Model& model_;
  std::map<std::string, std::vector<std::string>> callers_;
};

} // namespace

void chooseGroups(Plan& plan) {
  Grouper(plan).run();
}

} // namespace cw::pipeline
