#include "frontend/spirv/binary.hpp"

#include "ir/isolated.hpp"
#include "support/error.hpp"
#include "support/limits.hpp"

#include <fmt/format.h>
#include <spirv-tools/libspirv.hpp>

#include <algorithm>
#include <cstring>

namespace cw::frontend::spirv {
using namespace spv;
namespace {

constexpr std::size_t kHeaderWords = 5;

[[noreturn]] void reject(std::string_view name, std::string_view problem) {
  throw Error(ErrorKind::InvalidSource,
              fmt::format("{}{}error: invalid SPIR-V: {}\n", name, name.empty() ? "" : ": ",
                          problem.substr(0, problem.find_last_not_of('\n') + 1)));
}

std::vector<Inst> split(const Words& words, std::string_view name) {
  std::vector<Inst> all;
  for (std::size_t at = kHeaderWords; at < words.size();) {
    const std::size_t count = words[at] >> WordCountShift;
    if (count == 0 || count > words.size() - at)
      reject(name, fmt::format("the instruction at byte {} {}", 4 * at,
                               count == 0 ? "has no length" : "is truncated"));
    all.push_back(
        {static_cast<Op>(words[at] & OpCodeMask), std::span(words).subspan(at + 1, count - 1)});
    at += count;
  }
  return all;
}

/// The validator refuses three things that OpenCL's compilers emit: a null constant as a member's
/// index, a pointer to an array as printf's format, and a variable's address in a constant. It is
/// shown a zero, no call, and a null pointer. Nor does it know newer source languages, like Slang.
Words forValidator(const Words& words, std::span<const Inst> all) {
  constexpr std::uint32_t kPrintf = 184;
  Words shown(words.begin(), words.begin() + kHeaderWords);
  const auto add = [&](Op op, const Words& operands) {
    shown.push_back(((operands.size() + 1) << WordCountShift) | op);
    shown.insert(shown.end(), operands.begin(), operands.end());
  };
  std::set<Id> ints;
  std::map<Id, Id> variableTypes;
  Id library = 0;
  const auto withoutAddresses = [&](const Inst& composite) {
    constexpr std::size_t kIdBound = 3;
    Words operands(composite.words.begin(), composite.words.end());
    for (Id& id : operands)
      if (const auto variable = variableTypes.find(id); variable != variableTypes.end())
        add(OpConstantNull, {variable->second, id = shown[kIdBound]++});
    return operands;
  };
  for (const Inst& inst : all) {
    if (inst.op == OpVariable &&
        (inst[2] == StorageClassCrossWorkgroup || inst[2] == StorageClassUniformConstant))
      variableTypes[inst[1]] = inst[0];
    if (inst.op == OpTypeInt && inst[1] == 32)
      ints.insert(inst[0]);
    if (inst.op == OpExtInstImport && inst.text(1) == "OpenCL.std")
      library = inst[0];
    if (inst.op == OpConstantNull && ints.contains(inst[0]))
      add(OpConstant, {inst[0], inst[1], 0});
    else if (inst.op == OpSource)
      add(OpSource, {SourceLanguageUnknown, 0});
    else if (inst.op == OpExtInst && inst[2] == library && inst[3] == kPrintf && inst.size() > 4)
      add(OpUndef, {inst[0], inst[1]});
    else if (inst.op == OpConstantComposite || inst.op == OpSpecConstantComposite)
      add(inst.op, withoutAddresses(inst));
    else
      add(inst.op, {inst.words.begin(), inst.words.end()});
  }
  return shown;
}

bool updatesAtomically(Op op) {
  return (op >= OpAtomicExchange && op <= OpAtomicXor) || op == OpAtomicFAddEXT ||
         op == OpAtomicFMinEXT || op == OpAtomicFMaxEXT || op == OpAtomicFlagTestAndSet;
}

std::optional<std::string> findProblem(const Words& words) {
  std::string problem;
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
  tools.SetMessageConsumer(
      [&](spv_message_level_t, const char*, const spv_position_t&, const char* message) {
        problem = problem.empty() ? message : problem;
      });
  spvtools::ValidatorOptions options;
  options.SetSkipBlockLayout(true); // Any layout will do.
  if (tools.Validate(words.data(), words.size(), options))
    return std::nullopt;
  return problem;
}

} // namespace

std::uint32_t Inst::operator[](std::size_t index) const {
  if (index >= size())
    reject("", name() + " has too few operands");
  return words[index];
}

std::string Inst::text(std::size_t index) const {
  const std::string_view rest = asText(std::as_bytes(from(index)));
  return std::string(rest.substr(0, rest.find('\0')));
}

std::string Inst::name() const {
  return std::string("Op") + spvOpcodeString(op);
}

Binary::Binary(const Words& words) : all_(split(words, "")) {
  const Inst* function = nullptr;
  for (const Inst& inst : all_) {
    if (inst.op == OpFunction)
      function = &inst;
    else if (inst.op == OpFunctionEnd && function)
      functions_[(*function)[1]] = {function, &inst};
    index(inst);
  }
  findWrites();
}

void Binary::index(const Inst& inst) {
  const auto optional = [&](std::size_t at) { return at < inst.size() ? inst[at] : 0; };
  if (inst.op == OpName || inst.op == OpString || inst.op == OpExtInstImport)
    names_[{inst[0], kWhole}] = inst.text(1);
  else if (inst.op == OpExtInst && inst[3] == kDebugSource && nameOf(inst[2]) == kDebugSet)
    names_[{inst[1], kWhole}] = nameOf(inst[4]);
  else if (inst.op == OpMemberName)
    names_[{inst[0], inst[1]}] = inst.text(2);
  else if (inst.op == OpDecorate && inst[1] == DecorationLinkageAttributes)
    linkages_[inst[0]] = {inst.text(2), static_cast<LinkageType>(inst[inst.size() - 1])};
  else if (inst.op == OpDecorate &&
           (inst[1] != DecorationFuncParamAttr || inst[2] == FunctionParameterAttributeByVal))
    decorations_[{inst[0], kWhole, inst[1]}] = optional(2);
  else if (inst.op == OpMemberDecorate)
    decorations_[{inst[0], inst[1], inst[2]}] = optional(3);
  if (inst.op != OpGroupDecorate && inst.op != OpGroupMemberDecorate)
    return;
  const std::map group(decorations_.lower_bound({inst[0], 0, 0}),
                       decorations_.upper_bound({inst[0], kWhole, UINT32_MAX}));
  const bool toMembers = inst.op == OpGroupMemberDecorate;
  for (std::size_t at = 1; at < inst.size(); at += toMembers ? 2 : 1)
    for (const auto& [key, value] : group)
      decorations_[{inst[at], toMembers ? inst[at + 1] : kWhole, std::get<2>(key)}] = value;
}

void Binary::findWrites() {
  std::multimap<Id, Id> sources;
  std::set<Id> images;
  std::set<Id> composites;
  std::vector<Id> pending;
  const auto store = [&](Id pointer, Id value) {
    if (!composites.contains(value) || sources.contains(pointer) ||
        constantValues_.try_emplace(pointer, value).first->second != value)
      pending.push_back(pointer);
  };
  for (const Inst& inst : all_) {
    switch (inst.op) {
    case OpTypeImage:
      images.insert(inst[0]);
      break;
    case OpConstantComposite:
      composites.insert(inst[1]);
      break;
    case OpVariable:
      if (inst.size() > 3)
        store(inst[1], inst[3]);
      break;
    case OpStore:
      store(inst[0], inst[1]);
      break;
    case OpCopyMemory:
    case OpCopyMemorySized:
    case OpImageWrite:
    case OpAtomicStore:
    case OpAtomicFlagClear:
      pending.push_back(inst[0]);
      break;
    case OpLoad:
      if (images.contains(inst[0]))
        sources.emplace(inst[1], inst[2]);
      break;
    case OpAccessChain:
    case OpInBoundsAccessChain:
    case OpPtrAccessChain:
    case OpImageTexelPointer:
    case OpCopyObject:
      sources.emplace(inst[1], inst[2]);
      break;
    case OpFunctionParameter:
      sources.emplace(inst[1], 0);
      break;
    case OpSelect:
    case OpPhi:
      for (const Id source : inst.from(2))
        sources.emplace(inst[1], source);
      break;
    case OpFunctionCall: {
      std::size_t next = 3;
      for (const Inst& parameter : function(inst[2]))
        if (parameter.op == OpFunctionParameter)
          sources.emplace(parameter[1], inst[next++]);
      break;
    }
    case OpExtInst: // modf and frexp have a result in memory.
      pending.push_back(inst[inst.size() - 1]);
      break;
    default:
      if (updatesAtomically(inst.op))
        pending.push_back(inst[2]);
    }
  }
  while (!pending.empty()) {
    const Id id = pending.back();
    pending.pop_back();
    if (written_.insert(id).second)
      for (auto [source, end] = sources.equal_range(id); source != end; ++source)
        pending.push_back(source->second);
  }
}

std::span<const Inst> Binary::declarations() const {
  return {all_.begin(), std::ranges::find(all_, OpFunction, &Inst::op)};
}

std::span<const Inst> Binary::function(Id id) const {
  const auto found = functions_.find(id);
  if (found == functions_.end())
    reject("", fmt::format("%{} is not a function", id));
  return found->second;
}

std::string Binary::nameOf(Id id, std::uint32_t member) const {
  const auto found = names_.find({id, member});
  return found == names_.end() ? "" : found->second;
}

std::optional<std::uint32_t> Binary::decoration(Id id, Decoration which,
                                                std::uint32_t member) const {
  const auto found = decorations_.find({id, member, which});
  return found == decorations_.end() ? std::nullopt : std::optional(found->second);
}

bool Binary::isCoherent(Id id, std::uint32_t member) const {
  return decoration(id, DecorationCoherent, member) || decoration(id, DecorationVolatile, member);
}

Id Binary::onlyValueOf(Id variable) const {
  const auto found = constantValues_.find(variable);
  return found == constantValues_.end() || isWritten(variable) ? 0 : found->second;
}

Words validate(ByteView bytes, const std::string& name) {
  checkSourceSize(name, bytes.size());
  Words words(bytes.size() / 4);
  std::ranges::copy(bytes.first(4 * words.size()),
                    std::as_writable_bytes(std::span(words)).begin());
  if (!words.empty() && words[0] == __builtin_bswap32(MagicNumber))
    for (std::uint32_t& word : words)
      word = __builtin_bswap32(word);
  if (!words.empty() && words[0] != MagicNumber)
    reject(name, "it does not begin with the magic number 0x07230203");
  if (words.size() <= kHeaderWords || bytes.size() % 4 != 0)
    reject(name, fmt::format("it is truncated, at {} bytes", bytes.size()));
  const std::vector<Inst> all = split(words, name);
  const bool isForLinking = std::ranges::any_of(all, [](const Inst& inst) {
    return inst.op == OpCapability && inst[0] == CapabilityLinkage;
  });
  if (all.back().op != OpFunctionEnd && !isForLinking)
    reject(name, "it is truncated: it does not end with a function");

  if (const auto problem = ir::Isolated<findProblem>::runOnce(name, forValidator(words, all)))
    reject(name, *problem);
  return words;
}

std::map<std::string, bool> resourceUses(const Words& words) {
  const Binary binary(words);
  std::set<Id> used;
  for (const Inst& inst : binary.all()) {
    if (inst.op == OpLoad || inst.op == OpAccessChain || inst.op == OpImageTexelPointer ||
        inst.op == OpAtomicLoad || updatesAtomically(inst.op))
      used.insert(inst[2]);
    else if (inst.op == OpFunctionCall)
      used.insert(inst.from(3).begin(), inst.from(3).end());
  }
  std::map<Id, Id> innermost;
  const auto inside = [&](Id type) { return innermost.contains(type) ? innermost[type] : type; };
  std::map<std::string, bool> uses;
  for (const Inst& inst : binary.declarations()) {
    if (inst.op == OpTypeArray || inst.op == OpTypePointer)
      innermost[inst[0]] = inside(inst[inst.op == OpTypeArray ? 1 : 2]);
    if (inst.op != OpVariable || !used.contains(inst[1]))
      continue;
    if (inst[2] == StorageClassUniform || inst[2] == StorageClassStorageBuffer)
      uses[binary.nameOf(inside(inst[0]))] |= binary.isWritten(inst[1]);
    else if (inst[2] == StorageClassUniformConstant || inst[2] == StorageClassAtomicCounter)
      uses[binary.nameOf(inst[1])] |= binary.isWritten(inst[1]);
  }
  return uses;
}

} // namespace cw::frontend::spirv
