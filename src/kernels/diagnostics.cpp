#include "kernels/diagnostics.hpp"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "base/files.hpp"
#include "kernels/tokens.hpp"
#include "kernels/unit.hpp"

namespace gpurt::core {
namespace {

// An error in one of these causes errors in those after it.
enum class Origin { Source, Call, OwnText };

struct Message {
  std::string headline;
  std::string text;  // with the lines that belong to it, before and after
  bool isError;

  std::string place() const { return headline.substr(0, headline.find(": ")); }

  Origin origin() const {
    if (startsWith(headline, OwnText)) return Origin::OwnText;
    return startsWith(headline, CallText) ? Origin::Call : Origin::Source;
  }
};

bool containsAny(const std::string& line, std::initializer_list<const char*> parts) {
  return std::any_of(parts.begin(), parts.end(), [&](const char* part) { return contains(line, part); });
}

// The author did not write the namespace that the source is in, nor gpurt's spelling of const.
std::string withoutDialect(std::string log) {
  constexpr std::pair<const char*, const char*> Respellings[] = {{"gpurt_dialect::source::", ""},
                                                                 {"gpurt_dialect::gpurt_types::", ""},
                                                                 {"gpurt_dialect::", ""},
                                                                 {"GPURT_DETAIL_CONST", "const"}};
  for (const auto& [ours, theirs] : Respellings) {
    for (std::size_t at = log.find(ours); at != std::string::npos; at = log.find(ours, at))
      log.replace(at, std::strlen(ours), theirs);
  }
  return log;
}

std::vector<Message> messagesIn(const std::string& log) {
  std::vector<Message> messages;
  std::string context;
  for (const std::string& line : split(withoutDialect(log), "\n")) {
    const bool indented = line[0] == ' ';
    const std::size_t warning = std::min(line.find(": warning"), line.find("Warning #"));
    const std::size_t error =
        std::min({line.find("error: "), line.find("error #"), line.find("undefined ref")});
    if (!indented && std::min(warning, error) != std::string::npos) {
      messages.push_back({line, std::exchange(context, "") + line + '\n', error < warning});
    } else if (messages.empty() || !context.empty() ||
               (!indented && containsAny(line, {": In ", ": At ", "In file included", ": in function"}))) {
      context += line + '\n';
    } else {
      messages.back().text += line + '\n';
    }
  }
  return messages;
}

// Without warnings, and without the errors that an earlier one caused in gpurt's own lines.
std::vector<Message> errorsIn(const std::string& log) {
  std::vector<Message> errors;
  for (const Message& message : messagesIn(log)) {
    if (message.isError && (errors.empty() || message.origin() <= errors.back().origin()))
      errors.push_back(message);
  }
  return errors;
}

bool blamesSource(const std::vector<Message>& errors) {
  return !errors.empty() && errors[0].origin() == Origin::Source;
}

std::string functionsOf(const Outline& outline) {
  std::string names;
  for (const Definition& function : outline.functions)
    names += (names.empty() ? "; it has " : ", ") + function.name;
  return names;
}

}  // namespace

std::string explainFailure(const Request& request, const std::string& dialectLog,
                           const std::string& nativeLog) {
  std::vector<Message> errors = errorsIn(dialectLog);
  const std::vector<Message> native = errorsIn(nativeLog);
  if (!blamesSource(errors) && request.outline.lacksClosingBrace) return "the source lacks a closing brace";
  // A source that includes the compiler's own headers is not meant for the dialect.
  const bool includesForeign = contains(dialectLog, ForeignHeaderMessage);
  const bool unbalanced = !blamesSource(errors) && blamesSource(native) &&
                          containsAny(native[0].headline, {"expected", "extraneous"});
  if (!native.empty() && (includesForeign || unbalanced)) errors = native;
  // An error of the dialect alone, such as a call of rand, would by itself have been only a warning.
  std::stable_partition(errors.begin(), errors.end(), [&](const Message& error) {
    const auto isAtSamePlace = [&](const Message& other) { return other.place() == error.place(); };
    return error.origin() == Origin::Source && std::any_of(native.begin(), native.end(), isAtSamePlace);
  });
  if (errors.empty()) return dialectLog;
  std::string text;
  if (errors[0].origin() == Origin::Call && request.outline.find(request.name) == nullptr) {
    text = "the source has no function named " + request.name + functionsOf(request.outline).substr(0, 400) +
           '\n';
    errors.resize(1);
  }
  for (const Message& error : errors) text += error.text;
  return text;
}

std::string firstError(const std::string& log) {
  const std::vector<Message> errors = errorsIn(log);
  return errors.empty() ? log.substr(0, log.find('\n')) : errors[0].headline;
}

std::string hostOnlyConstruct(const Request& request, const Output& output) {
  for (const Message& message : messagesIn(output.log)) {
    if (contains(message.headline, "-Wframe-larger-than"))
      return "its local variables take more than 128 KiB; keep large arrays in device memory";
    // The dialect turns these warnings on. Of what they find, GPUs' compilers take a few extensions.
    const bool extension =
        containsAny(message.headline, {"[-Wvla", "[-Wpedantic", "[-Wgnu-", "[-Wc99-", "[-Wc++20-",
                                       "[-Wpointer-arith", "[-Wglobal-constructors"});
    const bool harmless =
        containsAny(message.headline, {"anonymous", "variadic macro", "extra ", "__VA_ARGS__"});
    if (extension && !harmless && message.origin() == Origin::Source) return message.headline;
  }
  if (!request.outline.hostOnly.empty()) return "it uses " + request.outline.hostOnly;
  // g++ has no warning for this, but its code shows it.
  if (contains(output.image, "_GLOBAL__sub_I") || contains(output.image, "__cxa_guard_acquire"))
    return "a global or static variable gets its value at run time, as from sqrt(2.0); write a constant";
  if (request.source.mayPrint && !request.source.formatThatNvidiaLacks.empty())
    return "printf on NVIDIA's GPUs does not have " + request.source.formatThatNvidiaLacks;
  return "";
}

}  // namespace gpurt::core
