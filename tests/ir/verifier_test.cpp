#include "common/errors.hpp"
#include "ir/program.hpp"

#include <regex>

namespace cw::test {
namespace {

std::string refusalOf(const std::string& text) {
  return errorOf(ErrorKind::InvalidSource, [&] { ir::parseProgram(text, "test.ll"); });
}

std::string kernel(const std::string& body) {
  return "define void @k(ptr addrspace(1) %p, i32 %n) \"cw-kernel\" {\n" + body + "\nret void\n}\n";
}

/// A kernel that makes one call, and the callee's declaration.
std::string calling(const std::string& callee) {
  const std::string declaration = std::regex_replace(callee, std::regex(" [%0-9.n]+([,)])"), "$1");
  return kernel("call " + callee) + "declare " + declaration;
}

TEST(Verifier, NamesWhatBreaksTheContract) {
  const std::vector<std::pair<std::string, const char*>> cases{
      {calling("i64 @cw.global_id(i32 3)"), "wrong operands for 'cw.global_id'"},
      {calling("i64 @cw.global_id(i32 %n)"), "wrong operands for 'cw.global_id'"},
      {calling("i32 @cw.global_id(i32 0)"), "wrong operands for 'cw.global_id'"},
      {calling("void @cw.barrier(i32 1, i32 2, i32 1)"), "wrong operands for 'cw.barrier'"},
      {calling("double @cw.math.exp.f32(double 1.0)"), "wrong operands for 'cw.math.exp.f32'"},
      {calling("void @cw.nothing()"), "unknown operation 'cw.nothing'"},
      {calling("void @missing()"), "undefined reference to function 'missing'"},
      {calling("i32 @llvm.nvvm.read.ptx.sreg.tid.x()"), "is not supported"},
      {kernel(R"(call void asm "nop", ""())"), "inline assembly"},
      {kernel("alloca i32, i32 %n"), "must be a constant"},
      {kernel("addrspacecast ptr addrspace(1) %p to ptr addrspace(7)"), "unknown address space"},
      {kernel(R"(fence syncscope("agent") acquire)"), "unknown memory scope 'agent'"},
      {"@v = addrspace(3) global i32 1", "has an initialiser"},
      {R"(define i32 @k() "cw-kernel" { ret i32 0 })", "must return void"},
      {R"(define void @k({i32} %s) "cw-kernel" { ret void })", "byval"},
  };
  for (const auto& [text, message] : cases)
    EXPECT_TRUE(contains(refusalOf(text), message)) << text;
}

TEST(Verifier, GivesTheLineOfASyntaxError) {
  EXPECT_TRUE(contains(refusalOf(kernel("nonsense")), "test.ll:2"));
}

} // namespace
} // namespace cw::test
