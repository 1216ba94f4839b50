// Respells the instructions that NVIDIA's compiler (CUDA 13.0, driver 580) gets wrong.
// LLVM would undo any other spelling in its IR, so this is done on the text.
//
//   neg.s32 %r1, %r0;           →   not.b32 %r1, %r0;  add.s32 %r1, %r1, 1;
//   max.u16 %rs1, %rs0, 7;      →   the same in 32 bits
//   st.b8 [%rd0], %r0;          →   cvt.u32.u32 copy0, %r0;  st.b8 [%rd0], copy0;
#include "backend/ptx/passes.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace cw::ptx {
using namespace llvm;
namespace {

/// Zero for a constant.
unsigned bitsOf(StringRef operand) {
  return StringSwitch<unsigned>(operand.rtrim("0123456789"))
      .Case("%rs", 16)
      .Case("%r", 32)
      .Case("%rd", 64)
      .Default(0);
}

/// A store of part of a register converts its value, if a floating-point instruction made it.
std::string storeFromIntegers(StringRef opcode, ArrayRef<StringRef> operands) {
  unsigned stored = 0;
  if (opcode.rsplit('.').second.drop_front().getAsInteger(10, stored))
    return {};
  std::string copies;
  std::string store = fmt::format("{} {}", opcode.str(), operands.front().str());
  for (const auto& [index, operand] : enumerate(operands.drop_front())) {
    const StringRef value = operand.trim("{}");
    std::string text = operand.str();
    if (const unsigned bits = bitsOf(value); bits > stored) {
      const std::string copy = fmt::format("copy{}", index);
      copies += fmt::format(".reg .b{0} {1}; cvt.u{0}.u{0} {1}, {2}; ", bits, copy, value.str());
      text.replace(operand.find(value), value.size(), copy);
    }
    store += ", " + text;
  }
  return copies.empty() ? "" : "{ " + copies + store + "; }";
}

/// Empty if the instruction may stay.
std::string respell(StringRef opcode, ArrayRef<StringRef> operands) {
  // It loses a negation when it joins two minima or maxima into one instruction.
  if (opcode == "neg.s32" && operands.size() == 2)
    return fmt::format("not.b32 \t{0}, {1};\n\tadd.s32 \t{0}, {0}, 1;", operands[0].str(),
                       operands[1].str());
  // It joins one of these with a comparison of its result, which then comes out wrong.
  if (is_contained({"min.s16", "min.u16", "max.s16", "max.u16"}, opcode) && operands.size() == 3)
    return fmt::format(
        "{{ .reg .b32 wide<2>; cvt.{1}32.{1}16 wide0, {3}; cvt.{1}32.{1}16 wide1, {4}; "
        "{0}.{1}32 wide0, wide0, wide1; cvt.u16.u32 {2}, wide0; }}",
        opcode.take_front(3).str(), opcode[4], operands[0].str(), operands[1].str(),
        operands[2].str());
  return opcode.starts_with("st.") && operands.size() > 1 ? storeFromIntegers(opcode, operands)
                                                          : "";
}

} // namespace

std::string avoidDriverFaults(StringRef code) {
  std::string result;
  bool isInline = false; // Such text is the user's, and may have any form.
  for (const StringRef line : split(code.rtrim('\n'), '\n')) {
    if (line.ends_with(" inline asm"))
      isInline = line.ends_with("// begin inline asm");
    const auto [opcode, rest] = line.split(" \t");
    const std::string other =
        isInline ? "" : respell(opcode.ltrim(), to_vector(split(rest.rtrim(';'), ", ")));
    result += (other.empty() ? line.str() : '\t' + other) + '\n';
  }
  return result;
}

} // namespace cw::ptx
