#include "kernels/outline.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "kernels/tokens.hpp"

namespace gpurt::core {
namespace {

using Words = std::vector<std::string_view>;
using Position = std::vector<Token>::const_iterator;

constexpr const char* WideIntegers = "int long unsigned size_t ptrdiff_t int32_t int64_t uint32_t uint64_t";

bool has(const Words& words, const char* wanted) {
  return std::any_of(words.begin(), words.end(),
                     [&](std::string_view word) { return isOneOf(word, wanted); });
}

Words::const_iterator firstOf(Words::const_iterator word, Words::const_iterator end, const char* wanted) {
  return std::find_if(word, end, [&](std::string_view next) { return isOneOf(next, wanted); });
}

// The bracket that opens a function's parameters, or the end.
Words::const_iterator parametersIn(const Words& statement) {
  const auto mark = firstOf(statement.begin(), statement.end(), "GPURT_KERNEL");
  int depth = 0;
  for (auto word = mark != statement.end() ? mark : statement.begin(); word != statement.end(); ++word) {
    const bool named =
        word != statement.begin() && !startsWith(word[-1], "__") && !isOneOf(word[-1], "alignas decltype");
    if (depth == 0 && *word == "(" && named) return word;
    if (depth == 0 && *word == "=" && !has({statement.begin(), word}, "operator template")) break;
    depth += *word == "(" ? 1 : *word == ")" ? -1 : 0;
  }
  return statement.end();
}

// The parts of a declaration between its commas, each without its initializer and its array's size.
std::vector<Words> declaratorsOf(const Words& statement) {
  std::vector<Words> declarators(1);
  int depth = 0;
  bool inInitializer = false;
  for (const std::string_view word : statement) {
    depth += isOneOf(word, "( [") ? 1 : isOneOf(word, ") ]") ? -1 : 0;
    if (word == "," && depth == 0) {
      declarators.emplace_back();
      inInitializer = false;
    } else if (inInitializer || isOneOf(word, "= [")) {
      inInitializer = true;
    } else {
      declarators.back().push_back(word);
    }
  }
  return declarators;
}

bool declaresOnlyType(const Words& statement) {
  if (!has(statement, "struct class union enum") || has(statement, "=")) return false;
  const bool isScopedEnum =
      statement.size() == 3 && statement[0] == "enum" && isOneOf(statement[1], "class struct");
  return statement.back() == "}" || statement.size() == 2 || isScopedEnum || statement[0] == "template";
}

bool declaresFunction(const Words& statement) {
  const auto open = parametersIn(statement);
  if (open == statement.end() || open + 1 == statement.end()) return false;
  const bool isMacro = open == statement.begin() + 1;
  // As in `Point origin(0, 0)` and `double (*flux)(double)`.
  const bool isVariable = contains("0123456789\"'-*", open[1].substr(0, 1));
  return !isMacro && !isVariable;
}

// When in doubt it says yes, which only costs the sharing of a compilation.
bool declaresState(const Words& statement) {
  if (statement.empty() || has(statement, "typedef using static_assert _Static_assert constexpr") ||
      declaresFunction(statement) || declaresOnlyType(statement)) {
    return false;
  }
  const std::vector<Words> declarators = declaratorsOf(statement);
  const bool typeIsConst =
      has({declarators[0].cbegin(), firstOf(declarators[0].begin(), declarators[0].end(), "*")}, "const");
  return std::any_of(declarators.begin(), declarators.end(), [&](const Words& declarator) {
    const auto lastStar = std::find(declarator.rbegin(), declarator.rend(), "*");
    return lastStar == declarator.rend() ? !typeIsConst : !has({lastStar.base(), declarator.end()}, "const");
  });
}

std::vector<Words> splitAtCommas(Words::const_iterator word, Words::const_iterator end) {
  std::vector<Words> parameters(1);
  for (; word != end && *word != ")"; ++word) {
    if (*word == ",") {
      parameters.emplace_back();
    } else if (*word != "const") {
      parameters.back().push_back(*word);
    }
  }
  return parameters;
}

// A signature does not tell (i, j, x) from (i, n, x), but the names usually do.
unsigned likelyRankOf(const std::vector<Words>& parameters) {
  unsigned rank = 1;
  for (; rank < std::min<std::size_t>(parameters.size(), 6); ++rank) {
    const Words& parameter = parameters[rank];
    if (parameter.size() < 2 || has(parameter, "* [ & double <")) break;
    const bool typeOfFirst =
        parameter.size() == 2 && parameters[0].size() == 2 && parameter[0] == parameters[0][0];
    const bool namedAsIndex = rank < 3 ? contains("ijkxyz", parameter.back().substr(0, 1))
                                       : parameter.back() == std::string(1, "ijklmn"[rank]);
    if (!namedAsIndex || !(typeOfFirst || has(parameter, WideIntegers))) break;
  }
  return rank;
}

class Outliner {
 public:
  Outliner(Outline& outline, const Source& source)
      : outline_(outline),
        end_(source.code.end()),
        readByInitializers_(source.wordsInMacros.begin(), source.wordsInMacros.end()) {
    const std::vector<Token>& code = source.code;
    for (auto token = code.begin(); token != end_; ++token) noteUse(token);
    for (auto token = code.begin(); token != end_;) token = take(token);
    for (Definition& function : outline_.functions) {
      if (declarations_[function.name] > 1) function = {function.name, Definition::Result::Other, 1, false};
    }
    for (const auto& [keyword, names] : constants_) {
      const auto isRead = [&](std::string_view name) { return readByInitializers_.count(name) != 0; };
      if (std::any_of(names.begin(), names.end(), isRead))
        outline_.constantsInInitializers.push_back(keyword);
    }
  }

 private:
  std::string_view after(Position token) const {
    return token + 1 != end_ ? token[1].text : std::string_view();
  }

  void noteUse(Position token) {
    const std::string& word = token->text;
    if (after(token) == "(") ++mentions_[word];
    if (word == "restrict" && isOneOf(after(token), "( = ;")) outline_.namesRestrict = true;
    if (token->isConditional || !outline_.hostOnly.empty()) return;
    if (word == "long" && after(token) == "double") outline_.hostOnly = "long double";
    const bool builtIn =
        startsWith(word, "__builtin_") || startsWith(word, "__atomic_") || startsWith(word, "__sync_");
    if ((builtIn && word != "__builtin_expect") ||
        isOneOf(word, "_Complex __complex__ __float128 __typeof__ thread_local __thread asm __asm__")) {
      outline_.hostOnly = word;
    }
  }

  // Of what stands at namespace scope, or is static.
  void noteDeclaration(const Words& statement, Position begin) {
    if (declaresState(statement)) outline_.hasState = true;
    if (parametersIn(statement) == statement.end() && !has(statement, "using template") &&
        !declaresOnlyType(statement))
      noteInitializers(begin);
  }

  void noteInitializers(Position begin) {
    const auto next = [&](const char* signs) {
      return std::find_if(begin, end_, [&](const Token& token) { return isOneOf(token.text, signs); });
    };
    const Position value = next("= { ;");
    if (value == end_ || value == begin || value->text == ";") return;
    Words names;
    for (Position token = begin, end = next(";"); token != end; ++token) {
      if (isOneOf(after(token), "= {") || (token < value && after(token) == "[")) {
        names.push_back(token->text);
      } else if (token > value) {
        readByInitializers_.insert(token->text);
      }
    }
    if (next("const") < value && next("* & constexpr") > value)
      constants_.emplace_back(next("const")->place, names);
  }

  // Takes a token at namespace scope, or a whole pair of braces.
  Position take(Position token) {
    const bool opensScope =
        has(statement_, "namespace") || (statement_.size() == 2 && statement_[0] == "extern");
    if (token->text == "{" && !opensScope) {
      const bool isFunction = parametersIn(statement_) != statement_.end();
      if (isFunction) define(token->isConditional);
      isFunction ? statement_.clear() : statement_.push_back("}");
      return skipBraces(token);
    }
    if (token->text == "{") {
      std::string name;
      if (statement_[0] == "namespace")
        std::for_each(statement_.begin() + 1, statement_.end(), [&](std::string_view word) { name += word; });
      scopes_.push_back(scopes_.back() + name + (name.empty() ? "" : "::"));
    } else if (token->text == "}") {
      if (scopes_.size() > 1) scopes_.pop_back();
    } else if (token->text == ";") {
      if (!statement_.empty()) noteDeclaration(statement_, start_);
    } else {
      if (statement_.empty()) start_ = token;
      statement_.push_back(token->text);
      return token + 1;
    }
    statement_.clear();
    return token + 1;
  }

  Position skipBraces(Position token) {
    for (int depth = 0; token != end_; ++token) {
      if (token->text == "static") {
        Words declaration;
        for (auto next = token; next != end_ && !isOneOf(next->text, "; {"); ++next)
          declaration.push_back(next->text);
        noteDeclaration(declaration, token);
      }
      depth += token->text == "{" ? 1 : token->text == "}" ? -1 : 0;
      if (depth == 0) return token + 1;
    }
    outline_.lacksClosingBrace = true;
    return token;
  }

  void define(bool conditional) {
    const auto open = parametersIn(statement_);
    const Words head(statement_.cbegin(), open - 1);
    const std::vector<Words> parameters = splitAtCommas(open + 1, statement_.end());
    using Result = Definition::Result;
    Result result = has(head, WideIntegers) || has(head, "float double") ? Result::Number : Result::Other;
    if (has(head, "* & < char short")) result = Result::Other;
    if (has(head, "Values")) result = Result::Values;
    if (has(head, "void")) result = Result::Void;

    const std::string name(open[-1]);
    const bool takesTeam = has(parameters[0], "Team");
    const bool plain =
        has(head, "GPURT_KERNEL") && !has(head, "template operator") && !conditional &&
        std::count(open, statement_.cend(), "&") == (takesTeam && has(parameters[0], "&") ? 1 : 0);
    const bool takesIndex = !parameters[0].empty() && !has(parameters[0], "* [ < void float double");
    // What the source itself calls may be only a helper.
    const bool standsAlone =
        mentions_[name] == 1 || (result == Result::Void && has(parameters[0], WideIntegers));
    outline_.functions.push_back({scopes_.back() + name, result, likelyRankOf(parameters),
                                  plain && takesIndex && standsAlone, takesTeam});
    ++declarations_[outline_.functions.back().name];
  }

  Outline& outline_;
  Position end_;
  Words statement_;
  Position start_ = end_;  // of the statement
  std::vector<std::pair<Place, Words>> constants_;
  std::set<std::string_view> readByInitializers_;
  std::vector<std::string> scopes_{""};
  std::map<std::string, int> mentions_;  // of a word before a bracket
  std::map<std::string, int> declarations_;
};

}  // namespace

Outline::Outline(const Source& source) { const Outliner outliner(*this, source); }

const Definition* Outline::find(const std::string& name) const {
  const std::string bare = name.substr(0, name.find('<'));
  const auto found = std::find_if(functions.begin(), functions.end(),
                                  [&](const Definition& function) { return function.name == bare; });
  return found != functions.end() ? &*found : nullptr;
}

}  // namespace gpurt::core
