// Reads from the syntax tree what the attributes of kernels and function constants say.
#include "frontend/clang/describe_kernel.hpp"
#include "frontend/metal/declarations.hpp"
#include "frontend/metal/syntax.hpp"

#include <clang/AST/Expr.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Module.h>

namespace cw::frontend::metal {
using namespace clang;
using ir::ArgumentKind;
using ir::DataType;
namespace {

struct InputName {
  const char* name;
  unsigned width;
};

constexpr std::array kInputs{
#define CW_INPUT(name, width) InputName{#name, width},
#include "frontend/metal/attributes.def"
};

/// What each kind of argument is bound to, and how many of them there are.
struct Table {
  ArgumentKind kind;
  const char* attribute;
  unsigned size;
};

constexpr std::array kTables{
    Table{ArgumentKind::Buffer, "buffer", 31}, Table{ArgumentKind::Local, "threadgroup", 31},
    Table{ArgumentKind::Image, "texture", 128}, Table{ArgumentKind::Sampler, "sampler", 16}};

const Table& tableOf(ArgumentKind kind) {
  return *std::ranges::find(kTables, kind, &Table::kind);
}

std::optional<Input> inputOf(const Decl& declaration) {
  for (const auto [index, input] : llvm::enumerate(kInputs))
    if (findAttribute(declaration, input.name))
      return static_cast<Input>(index);
  return std::nullopt;
}

DataType describeInput(const ValueDecl& declaration, QualType type, Input input) {
  const auto [name, width] = kInputs[static_cast<unsigned>(input)];
  const ASTContext& ast = declaration.getASTContext();
  DataType described = describeType(type, ast);
  using enum ir::ScalarKind;
  if (described.kind != DataType::Kind::Numbers || described.count > width || type->isArrayType() ||
      !llvm::is_contained({U16, U32, I16, I32}, described.scalar))
    reportError(ast.getDiagnostics(), declaration.getLocation(),
                fmt::format("[[{}]] needs uint or ushort{}, not '{}'", name,
                            width > 1 ? " with up to three components" : "", spell(type, ast)));
  else if (described.scalar == I16 || described.scalar == I32)
    reportRejected(ast.getDiagnostics(), declaration.getLocation(),
                   fmt::format("[[{}]] has a signed type", name));
  return described;
}

class KernelReader {
public:
  KernelReader(const FunctionDecl& kernel, ir::KernelInfo& info, Entry& entry)
      : kernel_(kernel), ast_(kernel.getASTContext()), info_(info), entry_(entry) {}

  void run() {
    if (!kernel_.getReturnType()->isVoidType() || isa<CXXMethodDecl>(kernel_) ||
        kernel_.isVariadic())
      return fail(kernel_, "a kernel must be a plain function that returns void");
    for (const ParmVarDecl* parameter : kernel_.parameters())
      read(*parameter, parameter->getType(), parameter->getNameAsString(),
           {.parameter = parameter->getFunctionScopeIndex()}, 0);
    assignIndices();
    std::vector<std::string> attributes;
    if (const auto most = numberOf(kernel_, "max_total_threads_per_threadgroup"))
      attributes.push_back(fmt::format("max_total_threads_per_threadgroup({})", *most));
    if (const auto size = numbersOf(kernel_, "required_threads_per_threadgroup"); size.size() == 3)
      info_.requiredGroupSize = {size[0], size[1], size[2]};
    for (const auto& [argument, ids] : argumentBuffers_)
      attributes.push_back(fmt::format("ids_{}({})", info_.arguments[argument].binding.value_or(0),
                                       fmt::join(ids, ",")));
    info_.attributes = fmt::format("{}", fmt::join(attributes, " "));
    info_.signature = fmt::format("{}({})", info_.name, fmt::join(declarations_, ", "));
    info_.allowsRaggedGroups = true;
  }

private:
  void fail(const Decl& where, const Twine& problem) {
    reportError(ast_.getDiagnostics(), where.getLocation(), problem);
  }

  /// A parameter, or a part of one that is the `element`th of its array.
  void read(const ValueDecl& declaration, QualType type, const std::string& name, Feed feed,
            std::uint32_t element) {
    feed.isOptional |= findAttribute(declaration, "optional") != nullptr;
    if (const std::optional<Input> input = inputOf(declaration))
      return readInput(declaration, type, *input, feed);
    if (findAttribute(declaration, "stage_in"))
      return fail(declaration, "Crosswarp has no [[stage_in]] for kernels: read a buffer instead");
    if (const std::optional<ArgumentKind> kind = resourceKindOf(type))
      return readResource(declaration, type, name, *kind, feed, element);
    if (const auto elements = elementsOf(type, ast_)) {
      for (std::uint64_t index = 0; index < elements->second && index < 1024; ++index) {
        read(declaration, elements->first, fmt::format("{}[{}]", name, index), feed,
             element * elements->second + index);
        feed.offset += ast_.getTypeSize(elements->first) / 8;
      }
    } else if (type->isStructureOrClassType() && libraryClassOf(type).empty()) {
      for (const FieldDecl* field : type->getAsRecordDecl()->fields()) {
        Feed member = feed;
        member.offset += ast_.getFieldOffset(field) / 8;
        read(*field, field->getType(), name + '.' + field->getNameAsString(), member, 0);
      }
    } else {
      fail(declaration, "a kernel cannot take '" + spell(type, ast_) +
                            "' by value: make it a reference in constant memory, or give it an "
                            "attribute such as [[thread_position_in_grid]]");
    }
  }

  void readInput(const ValueDecl& declaration, QualType type, Input input, Feed feed) {
    feed.input = input;
    feed.type = describeInput(declaration, type, input);
    const unsigned width = kInputs[static_cast<unsigned>(input)].width;
    if (width > 1 &&
        std::exchange(inputWidth_, feed.type.count).value_or(feed.type.count) != feed.type.count)
      reportRejected(ast_.getDiagnostics(), declaration.getLocation(),
                     "a kernel's positions and sizes differ in their number of components");
    entry_.feeds.push_back(feed);
  }

  void readResource(const ValueDecl& declaration, QualType type, const std::string& name,
                    ArgumentKind kind, const Feed& feed, std::uint32_t element) {
    for (const Table& table : kTables)
      if (table.kind != kind && findAttribute(declaration, table.attribute))
        return fail(declaration, fmt::format("[[{}]] does not fit the type '{}'", table.attribute,
                                             spell(type, ast_)));
    ir::ArgumentInfo argument{.name = name.empty() ? fmt::format("arg{}", feed.parameter) : name,
                              .typeName = spell(type, ast_),
                              .kind = kind,
                              .binding = numberOf(declaration, tableOf(kind).attribute)};
    if (argument.binding)
      *argument.binding += element;
    declarations_.push_back(argument.typeName + ' ' + argument.name);
    if (kind == ArgumentKind::Buffer || kind == ArgumentKind::Local) {
      const QualType target = type->getPointeeType();
      if (!target.hasAddressSpace())
        return fail(declaration, "a kernel's pointers and references must be to device, constant "
                                 "or threadgroup memory");
      argument.typeName =
          spell(target.getUnqualifiedType(), ast_) + (type->isPointerType() ? '*' : '&');
      argument.space =
          static_cast<ir::AddressSpace>(ast_.getTargetAddressSpace(target.getAddressSpace()));
      argument.type = describe(target, ast_);
      argument.isConst = target.isConstQualified();
      argument.isVolatile = target.isVolatileQualified();
      argument.isRestrict = type.isRestrictQualified();
      std::vector<std::uint64_t> ids;
      bool isArgumentBuffer = false;
      listIds(target, 0, 0, ast_, ids, isArgumentBuffer);
      if (isArgumentBuffer)
        argumentBuffers_[info_.arguments.size()] = std::move(ids);
    } else if (kind == ArgumentKind::Image) {
      argument.typeName = spell(type.getCanonicalType().getUnqualifiedType(), ast_);
    }
    info_.arguments.push_back(std::move(argument));
    entry_.feeds.push_back(feed);
    origins_.emplace_back(&declaration, feed.isOptional);
  }

  /// One without an index gets the first that is free.
  void assignIndices() {
    std::map<std::pair<ArgumentKind, std::uint32_t>, bool> taken; // Whether its user is optional.
    for (const auto [argument, origin] : llvm::zip(info_.arguments, origins_)) {
      if (!argument.binding)
        continue;
      const auto [attribute, isOptional] =
          std::pair(tableOf(argument.kind).attribute, origin.second);
      const auto [other, isFirst] =
          taken.try_emplace({argument.kind, *argument.binding}, isOptional);
      if (!isFirst && !isOptional && !other->second)
        reportRejected(
            ast_.getDiagnostics(), origin.first->getLocation(),
            fmt::format("another argument has [[{}({})]]", attribute, *argument.binding));
    }
    for (const auto [argument, origin] : llvm::zip(info_.arguments, origins_)) {
      for (std::uint32_t index = 0; !argument.binding; ++index)
        if (taken.try_emplace({argument.kind, index}, false).second)
          argument.binding = index;
      if (const Table& table = tableOf(argument.kind); *argument.binding >= table.size)
        reportRejected(ast_.getDiagnostics(), origin.first->getLocation(),
                       fmt::format("the {} index is above {}", table.attribute, table.size - 1));
    }
  }

  const FunctionDecl& kernel_;
  const ASTContext& ast_;
  ir::KernelInfo& info_;
  Entry& entry_;
  std::vector<std::pair<const Decl*, bool>> origins_; ///< Of each argument, and if it is optional.
  std::vector<std::string> declarations_;
  std::map<std::size_t, std::vector<std::uint64_t>> argumentBuffers_;
  std::optional<std::uint32_t> inputWidth_;
};

/// Its host name, or else `space::f<float,4>`.
std::string nameOf(const FunctionDecl& kernel) {
  std::string name = textOf(kernel, "host_name");
  if (!name.empty())
    return name;
  PrintingPolicy policy = kernel.getASTContext().getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  llvm::raw_string_ostream stream(name);
  kernel.getNameForDiagnostic(stream, policy, /*Qualified=*/true);
  for (std::size_t at = 0; (at = name.find(", ", at)) != std::string::npos;)
    name.erase(++at, 1);
  return inMetalsWords(name);
}

void describeConstant(const VarDecl& declaration, llvm::GlobalVariable& variable,
                      Library& library) {
  const DataType type = describe(declaration.getType(), declaration.getASTContext());
  const std::optional<std::uint32_t> index = numberOf(declaration, "function_constant");
  if (!index || declaration.hasInit() || declaration.getType()->isArrayType() ||
      declaration.getType()->isRecordType() || type.kind != DataType::Kind::Numbers)
    return reportError(diagnosticsOf(declaration), declaration.getLocation(),
                       "a function constant is a scalar or a vector, with an index and no value");
  library.constants.push_back({&variable, {declaration.getNameAsString(), *index, type}});
}

} // namespace

void describeLibrary(CodeGenerator& generator, Library& library) {
  std::map<const llvm::Value*, std::string> instanceNames;
  for (llvm::GlobalVariable& variable : generator.GetModule()->globals()) {
    const auto* declaration =
        dyn_cast_or_null<VarDecl>(generator.GetDeclForMangledName(variable.getName()));
    if (declaration && findAttribute(*declaration, "function_constant"))
      describeConstant(*declaration, variable, library);
    else if (const auto input = declaration ? inputOf(*declaration) : std::nullopt)
      library.inputs.push_back(
          {&variable, *input, describeInput(*declaration, declaration->getType(), *input)});
    else if (declaration && declaration->isStaticLocal() && declaration->hasInit())
      library.initialisedLocals.insert(variable.getName().str());
    else if (declaration && findAttribute(*declaration, "instance"))
      instanceNames[variable.getInitializer()] = textOf(*declaration, "instance");
  }
  llvm::StringSet<> names;
  for (llvm::Function& function : *generator.GetModule()) {
    const auto* kernel =
        dyn_cast_or_null<FunctionDecl>(generator.GetDeclForMangledName(function.getName()));
    kernel = kernel && !function.isDeclaration() ? kernel->getDefinition() : nullptr;
    if (!kernel || !findAttribute(*kernel, "kernel"))
      continue;
    ir::KernelInfo& info = library.kernels.emplace_back();
    info.name = instanceNames.contains(&function) ? instanceNames[&function] : nameOf(*kernel);
    if (!names.insert(info.name).second)
      reportError(diagnosticsOf(*kernel), kernel->getLocation(),
                  "another kernel is named '" + info.name + "'");
    KernelReader(*kernel, info, library.entries.emplace_back(&function)).run();
  }
}

} // namespace cw::frontend::metal
