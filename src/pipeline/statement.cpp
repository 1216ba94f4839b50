#include "pipeline/statement.hpp"

#include <algorithm>
#include <array>

namespace cw::pipeline {
namespace {

constexpr std::array kLoopWords{"for",      "parallel",  "vectorized",
                                "unrolled", "gpu_block", "gpu_thread"};
constexpr std::array kSpaceWords{"the stack",     "the heap",   "kept memory",
                                 "shared memory", "the device", "the heap and the device"};

std::string headOf(const Statement& s) {
  const auto from = [&](int first) { return Exprs(s.exprs.begin() + first, s.exprs.end()); };
  switch (s.kind) {
  case Kind::Let:
    return cat("let ", s.name, " = ", s.exprs);
  case Kind::For:
    return cat(kLoopWords[static_cast<int>(s.loop)], " ", s.name, " below ", s.exprs[0],
               s.exprs.size() > 1 ? cat(", from ", s.exprs[1], " until ", s.exprs[2]) : "");
  case Kind::If:
    return cat("if ", s.exprs);
  case Kind::Check:
    return cat("check ", s.exprs[0], " or say ", from(1));
  case Kind::Produce:
    return "produce " + s.name;
  case Kind::Realise:
    return cat("realize ", s.name, "(", s.exprs, ")");
  case Kind::Provide:
  case Kind::Store: {
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < s.exprs.size(); i += 2)
      parts.push_back(cat(s.exprs[i], " = ", s.exprs[i + 1]));
    return (s.isAtomic ? "atomic " : "") + join(parts, "; ");
  }
  case Kind::Allocate:
    return cat("allocate ", s.name, "[", s.exprs[0]->type, " * ", s.exprs[1], "] in ",
               kSpaceWords[static_cast<int>(s.space)]);
  case Kind::Prefetch:
    return "prefetch " + s.name;
  case Kind::Evaluate:
    return textOf(s.exprs);
  case Kind::Answer:
    return cat("answer ", s.name, "(", s.exprs, ")");
  case Kind::Free:
    return "free " + s.name;
  case Kind::ToHost:
    return "to_host " + s.name;
  case Kind::Launch:
    return cat("launch ", s.name, "(", s.exprs, ")");
  case Kind::Barrier:
    return "barrier";
  }
  return {};
}

void print(const Block& block, const std::string& indent, std::string& out) {
  for (const Statement& s : block) {
    out += cat(indent, headOf(s), s.body.empty() && s.otherwise.empty() ? "\n" : ":\n");
    print(s.body, indent + "  ", out);
    if (!s.otherwise.empty())
      out += indent + "otherwise:\n";
    print(s.otherwise, indent + "  ", out);
  }
}

void outline(const Block& block, std::string indent, std::string& out) {
  for (const Statement& s : block) {
    std::string line;
    if (s.kind == Kind::For) {
      const std::optional<std::int64_t> extent = asInteger(s.exprs[0]);
      const std::string name = s.name.substr(s.name.find('.', s.name.find('.') + 1) + 1);
      line = cat(kLoopWords[static_cast<int>(s.loop)], " ", name.substr(0, name.find('.')),
                 extent ? cat(" in [0, ", *extent - 1, "]:") : ":");
    } else if (s.kind == Kind::Produce) {
      line = cat("produce ", s.name, ":");
    } else if (s.kind == Kind::Provide) {
      line = s.exprs[0]->name + "(...) = ...";
    } else if (s.kind == Kind::Realise &&
               std::ranges::count(block, s.name, &Statement::name) == 1) {
      line = cat("store ", s.name, ":");
    }
    if (!line.empty())
      out += cat(indent, line, "\n");
    outline(s.body, line.empty() ? indent : indent + "  ", out);
    outline(s.otherwise, indent, out);
    if (s.kind == Kind::Produce && &s != &block.back())
      out += cat(indent, "consume ", s.name, ":\n");
    if (s.kind == Kind::Produce || (s.kind == Kind::Realise && !line.empty()))
      indent += "  ";
  }
}

std::string escaped(const std::string& plain) {
  std::string out;
  for (const char c : plain)
    out += c == '<' ? "&lt;" : c == '&' ? "&amp;" : std::string(1, c);
  return out;
}

void markUp(const Block& block, std::string& out) {
  for (const Statement& s : block) {
    if (s.body.empty() && s.otherwise.empty()) {
      out += cat("<div>", escaped(headOf(s)), "</div>\n");
      continue;
    }
    out += cat("<details open><summary>", escaped(headOf(s)), "</summary>\n");
    markUp(s.body, out);
    out += "</details>\n";
    if (!s.otherwise.empty()) {
      out += "<details><summary>otherwise</summary>\n";
      markUp(s.otherwise, out);
      out += "</details>\n";
    }
  }
}

} // namespace

Statement let(std::string name, Expr value) {
  return {.kind = Kind::Let, .name = std::move(name), .exprs = {std::move(value)}};
}

Statement branch(Expr condition, Block body, Block otherwise) {
  return {.kind = Kind::If,
          .exprs = {std::move(condition)},
          .body = std::move(body),
          .otherwise = std::move(otherwise)};
}

Statement check(Expr condition, halide_error_code_t code, const Exprs& message) {
  Statement s{.kind = Kind::Check, .exprs = {std::move(condition)}, .number = code};
  s.exprs.insert(s.exprs.end(), message.begin(), message.end());
  return s;
}

Statement evaluate(Expr effect) {
  return {.kind = Kind::Evaluate, .exprs = {std::move(effect)}};
}

void append(Block& block, Block more) {
  std::ranges::move(more, std::back_inserter(block));
}

void forEach(const Block& block, const std::function<void(const Statement&)>& action) {
  any(block, [&](const Statement& s) {
    action(s);
    return false;
  });
}

bool any(const Block& block, const std::function<bool(const Statement&)>& test) {
  return std::ranges::any_of(block, [&](const Statement& s) {
    return test(s) || any(s.body, test) || any(s.otherwise, test);
  });
}

void forEachNode(const Block& block, const std::function<void(const Expr&)>& action) {
  IdSet seen;
  forEach(block, [&](const Statement& s) {
    for (const Expr& e : s.exprs)
      visit(e, seen, action);
  });
}

void rewriteAll(std::span<Statement> block, const std::function<Expr(const Expr&)>& rule) {
  for (Statement& s : block) {
    for (Expr& e : s.exprs)
      e = rewrite(e, rule);
    rewriteAll(s.body, rule);
    rewriteAll(s.otherwise, rule);
  }
}

std::string textOf(const Block& block) {
  std::string out;
  print(block, "", out);
  return out;
}

std::string outlineOf(const Block& block) {
  std::string out;
  outline(block, "", out);
  return out;
}

std::string htmlOf(const std::string& title, const Block& block) {
  std::string out = cat("<!DOCTYPE html>\n<meta charset=\"utf-8\">\n<title>", escaped(title),
                        "</title>\n<style>body { font-family: monospace } "
                        "details > :not(summary) { margin-left: 2em } "
                        "summary { font-weight: bold }</style>\n");
  markUp(block, out);
  return out;
}

} // namespace cw::pipeline
