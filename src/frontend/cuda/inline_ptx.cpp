// Keeps inline PTX for the cuda device, and translates it for the others where it can.
//
//   %r = asm "popc.b32 $0, $1;"(%x)   →   %r = cw.has_ptx() ? asm "..."(%x) : llvm.ctpop(%x)
//
// Otherwise the call names the first instruction that has no translation, for those to refuse.
#include "frontend/cuda/ptx_statement.hpp"
#include "frontend/cuda/translate.hpp"
#include "ir/operations.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace cw::frontend::cuda {
using namespace llvm;
using ir::Op;
namespace {

Type* typeNamed(StringRef name, IRBuilderBase& builder) {
  unsigned bits = 0;
  if (name == "f32" || name == "f64")
    return name == "f32" ? builder.getFloatTy() : builder.getDoubleTy();
  if (name.empty() || !StringRef("bus").contains(name[0]) ||
      name.drop_front().getAsInteger(10, bits) || !is_contained({8U, 16U, 32U, 64U}, bits))
    return nullptr;
  return builder.getIntNTy(bits);
}

/// A register holds bits, and may be wider than what is put in it.
Value* convert(IRBuilderBase& builder, Value* value, Type* wanted, bool isSigned) {
  if (value->getType() == wanted)
    return value;
  const DataLayout& layout = builder.GetInsertBlock()->getDataLayout();
  const auto integer = [&](Type* type) {
    return builder.getIntNTy(layout.getTypeSizeInBits(type));
  };
  value = builder.CreateBitOrPointerCast(value, integer(value->getType()));
  return builder.CreateBitOrPointerCast(builder.CreateIntCast(value, integer(wanted), isSigned),
                                        wanted);
}

std::string withoutComments(StringRef text) {
  std::string kept;
  for (const StringRef line : split(text, '\n'))
    kept += line.split("//").first.str() + ' ';
  return kept;
}

/// Returns the result of `call`, or null if it has none. Sets `current` to each instruction in
/// turn.
Value* translateAll(CallInst& call, IRBuilder<>& builder, std::string& current) {
  const auto& assembly = *cast<InlineAsm>(call.getCalledOperand());
  SmallVector<Type*> results;
  if (const auto* several = dyn_cast<StructType>(call.getType()))
    append_range(results, several->elements());
  else if (!call.getType()->isVoidTy())
    results.push_back(call.getType());

  StringMap<Value*> registers;
  const auto operand = [&](unsigned index) -> Value*& { return registers['$' + utostr(index)]; };
  unsigned next = 0;
  for (const auto& [index, constraint] : enumerate(assembly.ParseConstraints())) {
    if (constraint.isIndirect)
      throw Untranslatable();
    if (constraint.Type == InlineAsm::isOutput)
      operand(index) = constraint.hasMatchingInput()
                           ? call.getArgOperand(constraint.MatchingInput - results.size())
                           : Constant::getNullValue(results[index]);
    else if (constraint.Type == InlineAsm::isInput)
      operand(index) = call.getArgOperand(next++);
  }

  const std::string text = withoutComments(assembly.getAsmString());
  for (StringRef each : split(text, ';')) {
    // Clang writes a brace as $( or $).
    do
      each = each.ltrim(" \t\r{}");
    while (each.consume_front("$(") || each.consume_front("$)"));
    if (each.empty() || each.starts_with(".reg"))
      continue;
    current = getToken(each).first;
    PtxStatement statement(each, builder, registers);
    translate(statement);
    if (!statement.isUnderstood())
      throw Untranslatable();
  }

  Value* all = results.empty() ? nullptr : PoisonValue::get(call.getType());
  for (const auto& [index, type] : enumerate(results)) {
    Value* value = convert(builder, operand(index), type, false);
    all = results.size() == 1 ? value : builder.CreateInsertValue(all, value, index);
  }
  return all;
}

} // namespace

PtxStatement::PtxStatement(StringRef text, IRBuilder<>& builder, StringMap<Value*>& registers)
    : builder(builder), registers_(registers) {
  const auto [head, rest] = getToken(text);
  opcode = head.split('.').first;
  for (const StringRef modifier : drop_begin(split(head, '.'))) {
    if (Type* named = typeNamed(modifier, builder)) {
      types.push_back(modifier);
      type = named;
      isSigned = modifier.front() == 's';
    } else {
      modifiers_.push_back(modifier);
    }
  }
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= rest.size() && !rest.trim().empty(); ++at) {
    const char character = at < rest.size() ? rest[at] : ',';
    depth += StringRef("{(").contains(character) - StringRef("})").contains(character);
    if (character == ',' && depth == 0) {
      operands.push_back(rest.slice(start, at).trim());
      start = at + 1;
    }
  }
}

bool PtxStatement::takes(StringRef modifier) {
  const std::size_t before = modifiers_.size();
  erase(modifiers_, modifier);
  return modifiers_.size() != before;
}

void PtxStatement::ignores(std::initializer_list<StringRef> modifiers) {
  erase_if(modifiers_,
           [&](StringRef each) { return is_contained(modifiers, each.split(':').first); });
}

SmallVector<StringRef> PtxStatement::parts(unsigned index) const {
  if (index >= operands.size())
    throw Untranslatable();
  StringRef list = operands[index].trim("{}");
  list.consume_front("$(");
  list.consume_back("$)");
  SmallVector<StringRef> names;
  SplitString(list, names, ", \t");
  return names;
}

Value* PtxStatement::read(unsigned index, Type* wanted) {
  if (index >= operands.size() || (!wanted && !type))
    throw Untranslatable();
  return readRegister(operands[index], wanted ? wanted : type);
}

Value* PtxStatement::readRegister(StringRef name, Type* wanted) {
  Value* value = registers_.lookup(name);
  std::uint64_t bits = 0;
  std::int64_t number = 0;
  double real = 0;
  const bool isBits = name.starts_with_insensitive("0f") || name.starts_with_insensitive("0d");
  if (!value && name.starts_with("%"))
    value = special(name.drop_front());
  else if (!value && isBits && !name.drop_front(2).getAsInteger(16, bits))
    value = builder.getInt64(bits);
  else if (!value && wanted->isFloatingPointTy() && !name.getAsDouble(real))
    value = ConstantFP::get(wanted, real);
  else if (!value && !name.rtrim('U').getAsInteger(0, number))
    value = builder.getInt64(number);
  if (!value)
    throw Untranslatable();
  return convert(builder, value, wanted, isSigned);
}

Value* PtxStatement::address(unsigned index) {
  if (index >= operands.size())
    throw Untranslatable();
  const auto [base, offset] = operands[index].trim("[]").split('+');
  Value* pointer = readRegister(base.trim(), builder.getPtrTy());
  return offset.empty()
             ? pointer
             : builder.CreatePtrAdd(pointer, readRegister(offset.trim(), builder.getInt64Ty()));
}

void PtxStatement::write(StringRef name, Value* value) {
  Value*& place = registers_[name];
  place =
      place && name.starts_with("$") ? convert(builder, value, place->getType(), isSigned) : value;
}

Value* PtxStatement::special(StringRef name) {
  const auto query = [&](Op op, unsigned dimension) {
    return ir::createCall(builder, op, builder.getInt32(dimension));
  };
  const auto [stem, axis] = name.split('.');
  for (const auto& [known, op] : {std::pair{"tid", Op::LocalId},
                                  {"ntid", Op::LocalSize},
                                  {"ctaid", Op::GroupId},
                                  {"nctaid", Op::GroupCount}})
    if (stem == known && is_contained({"x", "y", "z"}, axis))
      return query(op, axis[0] - 'x');
  if (name == "clock" || name == "clock64")
    return builder.CreateIntrinsic(Intrinsic::readcyclecounter, {});
  if (name == "globaltimer")
    return builder.CreateIntrinsic(Intrinsic::readsteadycounter, {});

  Value* rank = query(Op::LocalId, 2);
  for (const unsigned dimension : {1, 0})
    rank = builder.CreateAdd(builder.CreateMul(rank, query(Op::LocalSize, dimension)),
                             query(Op::LocalId, dimension));
  Value* lane = builder.CreateAnd(rank, 31);
  if (name == "laneid" || name == "warpid")
    return name == "laneid" ? lane : builder.CreateLShr(rank, 5);
  if (!name.consume_front("lanemask_"))
    return nullptr;
  for (const auto& [relation, pattern] : {std::pair{"eq", 1}, {"ge", -1}, {"gt", -2}})
    if (name == relation)
      return builder.CreateShl(builder.getInt32(static_cast<unsigned>(pattern)), lane);
  return builder.CreateNot(builder.CreateShl(builder.getInt32(name == "lt" ? ~0U : ~1U), lane));
}

void translatePtx(CallInst& assembly) {
  LLVMContext& context = assembly.getContext();
  BasicBlock* portable = BasicBlock::Create(context, "", assembly.getFunction());
  IRBuilder<> builder(portable);
  builder.SetCurrentDebugLocation(assembly.getDebugLoc());
  std::string current = "asm";
  Value* result = nullptr;
  try {
    result = translateAll(assembly, builder, current);
  } catch (const Untranslatable&) {
    portable->eraseFromParent();
    assembly.addFnAttr(Attribute::get(context, ir::kPtxAttribute, current));
    return;
  }
  assembly.addFnAttr(Attribute::get(context, ir::kPtxAttribute));

  BasicBlock* before = assembly.getParent();
  BasicBlock* native = before->splitBasicBlock(&assembly);
  BasicBlock* after = native->splitBasicBlock(assembly.getNextNode());
  builder.CreateBr(after);
  before->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(before);
  builder.CreateCondBr(ir::createCall(builder, Op::HasPtx), native, portable);
  if (result) {
    PHINode* either = PHINode::Create(result->getType(), 2, "", after->begin());
    assembly.replaceAllUsesWith(either);
    either->addIncoming(&assembly, native);
    either->addIncoming(result, portable);
  }
}

} // namespace cw::frontend::cuda
