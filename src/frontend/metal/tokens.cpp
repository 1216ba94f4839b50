// Makes the preprocessed tokens of Metal into C++. New tokens keep the places of the old.
//
//   kernel void f(device half* p [[buffer(0)]], thread int& n) { *p = 0.5h * 2.0; }
//     →   __attribute__((annotate("kernel"))) void f(__global half* p
//             __attribute__((annotate("buffer", 0))), int& n) { *p = 0.5f16 * 2.0f; }
#include "frontend/metal/syntax.hpp"

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringSwitch.h>

namespace cw::frontend::metal {
using namespace clang;
namespace {

enum class Meaning : std::uint8_t { Annotation, OtherStage, None, Unused, NotMetal };

Meaning meaningOf(StringRef attribute) {
  return llvm::StringSwitch<Meaning>(attribute)
#define CW_INPUT(name, width) .Case(#name, Meaning::Annotation)
#define CW_ATTRIBUTE(name, meaning) .Case(#name, Meaning::meaning)
#include "frontend/metal/attributes.def"
      .Case("maybe_unused", Meaning::Unused)
      .Default(Meaning::NotMetal);
}

StringRef wordOf(const Token& token) {
  return !token.isAnnotation() && token.getIdentifierInfo() ? token.getIdentifierInfo()->getName()
                                                            : "";
}

class Rewriter {
public:
  Rewriter(ArrayRef<Token> tokens, Preprocessor& preprocessor, Places& threadPointers)
      : in_(tokens), preprocessor_(preprocessor), threadPointers_(threadPointers) {}

  std::vector<Token> run() && {
    IdentifierTable& names = preprocessor_.getIdentifierTable();
    names.get("__global", tok::kw___global);
    names.get("__local", tok::kw___local);
    names.get("__constant", tok::kw___constant);
    out_.reserve(in_.size() + in_.size() / 4);
    rewrite(0, in_.size());
    return std::move(out_);
  }

private:
  void rewrite(std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end;) {
      place_ = in_[at].getLocation();
      followThread(in_[at]);
      at = rewriteOne(at);
    }
  }

  /// Each of these returns the position after what it has taken.
  std::size_t rewriteOne(std::size_t at) {
    const Token& token = in_[at];
    if (token.is(tok::identifier))
      return rewriteWord(at);
    if (token.is(tok::l_square) && peek(at + 1).is(tok::l_square))
      return rewriteAttributes(at);
    if (token.is(tok::string_literal))
      return rewriteString(at);
    if (token.is(tok::numeric_constant)) {
      rewriteNumber(token);
      return at + 1;
    }
    if (token.isOneOf(tok::kw_double, tok::kw_goto, tok::kw_new, tok::kw_virtual, tok::kw_register,
                      tok::kw_dynamic_cast, tok::kw_thread_local, tok::kw_wchar_t) ||
        (token.is(tok::kw_long) && peek(at + 1).is(tok::kw_long)))
      if (!preprocessor_.getSourceManager().isInSystemHeader(place_))
        reportRejected(preprocessor_.getDiagnostics(), place_,
                       "Metal has no '" + wordOf(token) +
                           (token.is(tok::kw_long) ? " long'" : "'"));
    // Their strings stay as they are.
    if (token.is(tok::kw___attribute) && peek(at + 1).is(tok::l_paren)) {
      const std::size_t end = after(at + 1);
      llvm::append_range(out_, in_.slice(at, end - at));
      return end;
    }
    keepsStrings_ = token.isOneOf(tok::kw_static_assert, tok::kw_asm) ||
                    (keepsStrings_ && token.isNot(tok::semi));
    out_.push_back(token);
    return at + 1;
  }

  /// `thread` reaches to the end of its declaration, or of its parameter.
  void followThread(const Token& token) {
    depth_ += int{token.is(tok::l_paren)} - int{token.is(tok::r_paren)};
    if (!threadDepth_)
      return;
    if (token.isOneOf(tok::star, tok::amp, tok::ampamp))
      threadPointers_.insert(place_);
    else if (token.isOneOf(tok::semi, tok::l_brace) || depth_ < *threadDepth_)
      threadDepth_.reset();
  }

  std::size_t rewriteWord(std::size_t at) {
    const StringRef word = wordOf(in_[at]);
    const Token& next = peek(at + 1);
    const bool beginsDeclaration = !wordOf(next).empty() || next.is(tok::coloncolon) ||
                                   (next.is(tok::l_square) && peek(at + 2).is(tok::l_square));
    if (word == "device") {
      addWord("__global");
    } else if (word == "threadgroup") {
      addWord("__local");
    } else if (word == "constant") {
      // A constructor cannot be const, so space_rules.cpp sees to methods.
      if (!next.isOneOf(tok::l_brace, tok::colon, tok::semi, tok::equal))
        addWord("const");
      addWord("__constant");
    } else if (word == "thread") {
      threadDepth_ = std::min(depth_, threadDepth_.value_or(depth_));
    } else if (word == "coherent" && next.is(tok::l_paren) && peek(at + 3).is(tok::r_paren)) {
      return at + 4; // Every device's memory is coherent after a fence.
    } else if (word == "coherent" && beginsDeclaration) {
      return at + 1;
    } else if ((word == "kernel" || word == "vertex" || word == "fragment") && beginsDeclaration &&
               at > 0 && !in_[at - 1].isOneOf(tok::l_paren, tok::comma, tok::kw_struct)) {
      addAttribute(at, at + 1);
    } else {
      if (word == "kernel" || word == "vertex" || word == "fragment")
        reportRejected(preprocessor_.getDiagnostics(), place_, "'" + word + "' is a keyword");
      out_.push_back(in_[at]);
    }
    return at + 1;
  }

  std::size_t rewriteAttributes(std::size_t at) {
    const std::size_t close = std::max(after(at + 1) - 1, at + 2);
    std::size_t end = std::min(close + 2, in_.size() - 1);
    // In `x [[id(0)]][2]`, Clang wants the sizes first.
    while (peek(end).is(tok::l_square) && peek(end + 1).isNot(tok::l_square)) {
      const std::size_t sizes = std::exchange(end, after(end));
      rewrite(sizes, end);
    }
    for (std::size_t begin = at + 2; begin < close;) {
      std::size_t comma = begin;
      while (comma < close && in_[comma].isNot(tok::comma))
        comma = in_[comma].is(tok::l_paren) ? after(comma) : comma + 1;
      addAttribute(begin, std::min(comma, close));
      begin = comma + 1;
    }
    return end;
  }

  void addAttribute(std::size_t begin, std::size_t end) {
    if (end > begin + 2 && wordOf(in_[begin]) == "metal")
      begin += 2;
    place_ = in_[begin].getLocation();
    const StringRef name = wordOf(in_[begin]);
    const Meaning meaning = meaningOf(name);
    if (meaning == Meaning::None || begin == end)
      return;
    if (meaning == Meaning::NotMetal) {
      add({tok::l_square, tok::l_square});
      llvm::append_range(out_, in_.slice(begin, end - begin));
      add({tok::r_square, tok::r_square});
      return;
    }
    addWord("__attribute__");
    add({tok::l_paren, tok::l_paren});
    addWord(meaning == Meaning::Unused ? "unused" : "annotate");
    if (meaning != Meaning::Unused) {
      add({tok::l_paren});
      // On a parameter or a member it names a function constant, which is not a constant to Clang.
      const bool isCondition = name == "function_constant" && (depth_ > 0 || !isConstant(end));
      addLiteral(tok::string_literal, '"' +
                                          (meaning == Meaning::OtherStage ? "other stage"
                                           : isCondition                  ? "optional"
                                                                          : name.str()) +
                                          '"');
      if (meaning == Meaning::Annotation && !isCondition && end > begin + 3) {
        add({tok::comma});
        llvm::append_range(out_, in_.slice(begin + 2, end - begin - 3));
      }
      add({tok::r_paren});
    }
    add({tok::r_paren, tok::r_paren});
  }

  /// Whether the declaration up to `at` is of a `constant` that is no pointer or reference.
  [[nodiscard]] bool isConstant(std::size_t at) const {
    while (at > 0 && in_[at].isNot(tok::l_square))
      --at;
    for (; at > 0 && !in_[at].isOneOf(tok::semi, tok::l_brace, tok::star, tok::amp); --at)
      if (wordOf(in_[at]) == "constant")
        return true;
    return false;
  }

  /// A string lies in constant memory.
  std::size_t rewriteString(std::size_t at) {
    std::size_t end = at;
    while (peek(end).is(tok::string_literal))
      ++end;
    const bool isPointer = !keepsStrings_ && at > 1 && in_[at - 1].isNot(tok::kw_extern) &&
                           !(in_[at - 1].is(tok::equal) && in_[at - 2].is(tok::r_square)) &&
                           wordOf(in_[at - 2]) != "sizeof";
    if (isPointer) {
      add({tok::l_paren, tok::l_paren});
      addWord("__cw_string");
      add({tok::r_paren});
    }
    llvm::append_range(out_, in_.slice(at, end - at));
    if (isPointer)
      add({tok::r_paren});
    return end;
  }

  void rewriteNumber(const Token& token) {
    SmallString<32> buffer;
    const std::string spelling = preprocessor_.getSpelling(token, buffer).lower();
    StringRef digits = spelling;
    if (digits.find_first_of(digits.starts_with("0x") ? "p" : ".eh") == StringRef::npos ||
        (digits.ends_with("f") && !digits.ends_with("bf"))) {
      out_.push_back(token);
    } else if (digits.consume_back("bf")) {
      add({tok::l_paren, tok::l_paren});
      addWord("__bf16");
      add({tok::r_paren});
      addLiteral(tok::numeric_constant, digits.str() + 'f');
      add({tok::r_paren});
    } else if (digits.consume_back("h")) {
      const bool isWhole = digits.find_first_of(".ep") == StringRef::npos;
      addLiteral(tok::numeric_constant, digits.str() + (isWhole ? ".f16" : "f16"));
    } else {
      addLiteral(tok::numeric_constant, digits.rtrim('l').str() + 'f');
    }
  }

  [[nodiscard]] const Token& peek(std::size_t at) const {
    return in_[std::min(at, in_.size() - 1)];
  }

  /// The position after the bracket that closes the one at `open`, or of the end of the file.
  [[nodiscard]] std::size_t after(std::size_t open) const {
    std::size_t at = open + 1;
    for (int depth = 1; depth > 0 && at + 1 < in_.size(); ++at)
      depth += int{in_[at].isOneOf(tok::l_paren, tok::l_square)} -
               int{in_[at].isOneOf(tok::r_paren, tok::r_square)};
    return at;
  }

  Token& addToken(tok::TokenKind kind) {
    Token& token = out_.emplace_back();
    token.startToken();
    token.setKind(kind);
    token.setLocation(place_);
    token.setLength(1);
    return token;
  }

  void add(std::initializer_list<tok::TokenKind> kinds) {
    for (const tok::TokenKind kind : kinds)
      addToken(kind);
  }

  void addWord(StringRef word) {
    IdentifierInfo* name = preprocessor_.getIdentifierInfo(word);
    addToken(name->getTokenID()).setIdentifierInfo(name);
  }

  void addLiteral(tok::TokenKind kind, const std::string& spelling) {
    preprocessor_.CreateString(spelling, addToken(kind), place_, place_);
  }

  ArrayRef<Token> in_; ///< The last is the end of the file.
  Preprocessor& preprocessor_;
  Places& threadPointers_;
  std::vector<Token> out_;
  SourceLocation place_;
  int depth_ = 0; ///< In parentheses.
  std::optional<int> threadDepth_;
  bool keepsStrings_ = false;
};

} // namespace

std::vector<Token> rewriteTokens(ArrayRef<Token> tokens, Preprocessor& preprocessor,
                                 Places& threadPointers) {
  return Rewriter(tokens, preprocessor, threadPointers).run();
}

} // namespace cw::frontend::metal
