// The build step behind cw_device_library(): links bitcode files, and cuts the result into the
// indexed pieces of ir/bitcode_library_format.hpp.
#include "ir/bitcode_library_format.hpp"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;
using namespace cw::ir::library_format;

namespace {

/// Each piece has about 2 kB of overhead, and each of its symbols adds to the time to open it.
constexpr std::size_t kSymbolsPerPiece = 16;

/// Keeps the library's private names apart from any that a user's program can have.
constexpr StringLiteral kPrivatePrefix = "devlib.";

void require(bool condition, const Twine& failure) {
  if (!condition)
    reportFatalUsageError(failure);
}

std::unique_ptr<Module> openLazily(StringRef path, LLVMContext& context) {
  SMDiagnostic diagnostic;
  auto module = getLazyIRFileModule(path, diagnostic, context);
  require(module != nullptr, path + ": " + diagnostic.getMessage());
  return module;
}

/// Removes what would tie `function` to one processor, or to one language's aliasing rules.
void makePortable(Function& function) {
  for (const Attribute attribute : function.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute())
      function.removeFnAttr(attribute.getKindAsString());
  for (Instruction& instruction : instructions(function))
    instruction.dropUnknownNonDebugMetadata({LLVMContext::MD_prof, LLVMContext::MD_loop});
}

/// Makes every definition reachable from other pieces, and returns them all in order of name.
std::vector<GlobalObject*> exposeDefinitions(Module& library) {
  std::vector<GlobalObject*> definitions;
  for (GlobalObject& object : library.global_objects()) {
    if (auto* function = dyn_cast<Function>(&object))
      makePortable(*function);
    if (object.isDeclaration())
      continue;
    if (!object.hasExternalLinkage())
      object.setName((kPrivatePrefix + object.getName()).str());
    object.setLinkage(GlobalValue::ExternalLinkage);
    object.setVisibility(GlobalValue::DefaultVisibility);
    object.setComdat(nullptr);
    definitions.push_back(&object);
  }
  sort(definitions, [](auto* a, auto* b) { return a->getName() < b->getName(); });
  return definitions;
}

/// A module with copies of a few definitions, which declares only what those use. CloneModule
/// would declare all of the library's thousands of functions in each piece.
class Piece final : ValueMaterializer {
public:
  explicit Piece(const Module& library) : module_("piece", library.getContext()) {
    module_.setDataLayout(library.getDataLayout());
  }

  void define(const GlobalObject& original) {
    Value* copy = map(&original);
    if (const auto* variable = dyn_cast<GlobalVariable>(&original)) {
      cast<GlobalVariable>(copy)->setInitializer(cast<Constant>(map(variable->getInitializer())));
      return;
    }
    const auto& function = cast<Function>(original);
    for (const auto [from, to] : zip(function.args(), cast<Function>(copy)->args()))
      copies_[&from] = &to;
    SmallVector<ReturnInst*> returns;
    CloneFunctionInto(cast<Function>(copy), &function, copies_,
                      CloneFunctionChangeType::ClonedModule, returns, "", nullptr, nullptr, this);
  }

  [[nodiscard]] std::string bitcode() const {
    require(!verifyModule(module_, &errs()), "a piece is not valid IR");
    std::string bytes;
    raw_string_ostream stream(bytes);
    WriteBitcodeToFile(module_, stream);
    return bytes;
  }

private:
  Value* map(const Value* value) { return MapValue(value, copies_, RF_None, nullptr, this); }

  Value* materialize(Value* value) override {
    if (const auto* function = dyn_cast<Function>(value)) {
      Function* copy = Function::Create(function->getFunctionType(), GlobalValue::ExternalLinkage,
                                        function->getName(), module_);
      copy->copyAttributesFrom(function);
      return copy;
    }
    if (const auto* variable = dyn_cast<GlobalVariable>(value)) {
      auto* copy =
          new GlobalVariable(module_, variable->getValueType(), variable->isConstant(),
                             GlobalValue::ExternalLinkage, nullptr, variable->getName(), nullptr,
                             GlobalValue::NotThreadLocal, variable->getAddressSpace());
      copy->copyAttributesFrom(variable);
      return copy;
    }
    return nullptr;
  }

  Module module_;
  ValueToValueMapTy copies_;
};

void write(Module& library, raw_ostream& stream) {
  const std::vector<GlobalObject*> definitions = exposeDefinitions(library);
  const Header header{static_cast<std::uint32_t>(definitions.size())};
  const std::size_t indexSize = sizeof header + definitions.size() * sizeof(Symbol);

  std::string contents;
  const auto append = [&](StringRef bytes) {
    contents.resize(alignTo(contents.size(), 4)); // Bitcode is read in words.
    const Range range{static_cast<std::uint32_t>(indexSize + contents.size()),
                      static_cast<std::uint32_t>(bytes.size())};
    contents += bytes;
    return range;
  };

  std::vector<Symbol> symbols;
  for (std::size_t first = 0; first < definitions.size(); first += kSymbolsPerPiece) {
    const auto members = ArrayRef(definitions).drop_front(first).take_front(kSymbolsPerPiece);
    Piece piece(library);
    for (const GlobalObject* member : members)
      piece.define(*member);
    const Range bitcode = append(piece.bitcode());
    for (const GlobalObject* member : members)
      symbols.push_back({append(member->getName()), bitcode});
  }

  stream.write(reinterpret_cast<const char*>(&header), sizeof header);
  stream.write(reinterpret_cast<const char*>(symbols.data()), symbols.size() * sizeof(Symbol));
  stream << contents;
}

} // namespace

int main(int argc, char** argv) {
  cl::list<std::string> inputs(cl::Positional, cl::OneOrMore, cl::desc("<bitcode files>"));
  cl::opt<std::string> output("o", cl::Required, cl::desc("The library to write"));
  cl::ParseCommandLineOptions(argc, argv);

  LLVMContext context;
  Module library("library", context);
  for (const std::string& input : inputs)
    require(!Linker::linkModules(library, openLazily(input, context)), input + " does not link");

  ExitOnError()(writeToOutput(output, [&](raw_ostream& stream) {
    write(library, stream);
    return Error::success();
  }));
}
