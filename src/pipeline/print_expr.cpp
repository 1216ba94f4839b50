#include "pipeline/expr.hpp"

#include <array>
#include <cstdio>

namespace cw::pipeline {
namespace {

constexpr std::array kSpellings{
    "",       "",         "",         "",          "reinterpret", " + ",
    " - ",    "*",        "/",        " % ",       "min",         "max",
    " == ",   " < ",      " <= ",     " & ",       " | ",         " ^ ",
    "!",      " << ",     " >> ",     "select",    "mul_add",     "",
    "likely", "at_most",  "at_least", "undef",     "print",       "require",
    "trace_", "",         "",         "",          "context",     "room",
    "",       "prefetch", "reduce",   "ramp",      "interleave",  "",
    "query",  "field",    "group_id", "thread_id", "memoize_tag", "gather"};
static_assert(kSpellings.size() == static_cast<std::size_t>(Op::Packet) + 1);

/// A shared subexpression with a longer text than this gets a name.
constexpr std::size_t kLongestRepeated = 100;

std::string constantText(const Expr& e) {
  if (e->type.is_bool())
    return e->value ? "true" : "false";
  if (e->type.is_float()) {
    std::array<char, 32> digits{};
    std::snprintf(digits.data(), digits.size(), e->type.bits() <= 32 ? "%#.7gf" : "%#.16g",
                  asNumber(e));
    return digits.data();
  }
  if (e->type == kInt)
    return cat(e->value);
  return cat("(", e->type, ")",
             e->type.is_int() ? cat(e->value) : cat(static_cast<std::uint64_t>(e->value)));
}

std::string nodeText(const Expr& e, std::vector<std::string> args) {
  const std::string spelling = kSpellings[static_cast<std::size_t>(e->op)];
  switch (e->op) {
  case Op::Const:
    return constantText(e);
  case Op::Text:
    return cat("\"", e->name, "\"");
  case Op::Var:
    return e->name;
  case Op::Cast:
    return cat(e->type, "(", args[0], ")");
  case Op::Load:
    return cat(e->name, "[", args[0], "]");
  case Op::Descriptor:
    return e->name + ".buffer";
  case Op::Call:
    return cat(e->name, "(", join(args), ")", e->value ? cat("[", e->value, "]") : "");
  case Op::Ramp:
  case Op::Field:
  case Op::GroupId:
    args.push_back(cat(e->value));
    break;
  default:
    break;
  }
  if (spelling.find_first_of(" */") != std::string::npos)
    return cat("(", args[0], spelling, args[1], ")");
  return cat(spelling, e->name, "(", join(args), ")");
}

} // namespace

std::string textOf(const Expr& e) {
  if (!e)
    return "(undefined)";
  IdMap<int> users;
  visit(e, [&](const Expr& node) {
    for (const Expr& arg : node->args)
      ++users[arg->id];
  });
  IdMap<std::string> texts;
  std::string named;
  int count = 0;
  visit(e, [&](const Expr& node) {
    std::vector<std::string> args;
    for (const Expr& arg : node->args)
      args.push_back(--users[arg->id] == 0 ? std::move(texts[arg->id]) : texts[arg->id]);
    std::string whole = nodeText(node, std::move(args));
    if (users[node->id] > 1 && whole.size() > kLongestRepeated) {
      named += cat("let t", count, " = ", whole, " in ");
      whole = cat("t", count++);
    }
    texts[node->id] = std::move(whole);
  });
  return named + texts[e->id];
}

std::string textOf(const Exprs& list) {
  std::vector<std::string> parts;
  for (const Expr& e : list)
    parts.push_back(textOf(e));
  return join(parts);
}

} // namespace cw::pipeline
