#include "kernels/builds.hpp"

#include <sys/utsname.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "kernels/diagnostics.hpp"
#include "kernels/disk_cache.hpp"
#include "kernels/tokens.hpp"
#include "kernels/unit.hpp"

namespace gpurt::core {
namespace {

// In a key, in place of a compiler's identity.
constexpr const char* AnyCompiler = "precompiled";

std::string processorFamily() {
  utsname system{};
  uname(&system);
  return system.machine;
}

// Code for a bare gfx90a runs in each of that processor's modes, so one entry serves them all. A name with
// anything else after it is left for the compiler to refuse.
std::string withoutFeatures(const std::string& architecture) {
  if (!startsWith(architecture, "gfx")) return architecture;
  const std::vector<std::string> parts = split(architecture, ":");
  const auto isFeature = [](const std::string& part) {
    return part == "xnack+" || part == "xnack-" || part == "sramecc+" || part == "sramecc-";
  };
  return std::all_of(parts.begin() + 1, parts.end(), isFeature) ? parts[0] : architecture;
}

void store(const Build& build, const Code& code) {
  if (!build.key.empty()) storeCached(build.key, code.warning + '\0' + code.image);
}

struct WarnedSources {
  std::set<std::size_t> hashes;
};

}  // namespace

Compiler compilerFor(const std::string& architecture) {
  if (architecture == "host") return hostCompiler();
  const bool isOne = !contains(architecture, ",");
  if (isOne && startsWith(architecture, "sm_")) return nvidiaCompiler(architecture);
  if (isOne && startsWith(architecture, "gfx")) return amdCompiler(architecture);
  fail(GPURT_ERROR_INVALID_VALUE, "the architecture is \"%s\"; name one as in sm_90, gfx90a or host",
       architecture.c_str());
}

Builder::Builder(const Request& request, const std::string& architecture, Uses wanted)
    : request_(request),
      architecture_(withoutFeatures(architecture)),
      onHost_(architecture == "host"),
      plans_(plansFor(request, wanted)) {
  try {
    compiler_ = compilerFor(architecture_);
  } catch (const Failure& failure) {
    if (failure.code() != GPURT_ERROR_NO_COMPILER) throw;
    whyNoCompiler_ = failure.what();
  }
  if (request.hasHiddenInputs()) return;
  for (const Plan& plan : plans_) candidates_.push_back(buildOf(plan, identity()));
}

std::string Builder::identity() const { return compiler_ ? compiler_->identity : AnyCompiler; }

Build Builder::buildOf(const Plan& plan, const std::string& compiler) const {
  if (request_.hasHiddenInputs()) return {plan, ""};
  const Unit unit = unitFor(request_, plan, onHost_);
  std::string key;
  const auto add = [&](const std::string& part) {
    key.append(std::to_string(part.size()) + '\n').append(part);
  };
  add(std::to_string(GPURT_VERSION) + ' ' + compiler + ' ' + (onHost_ ? processorFamily() : architecture_));
  for (const std::string& flag : unit.flags) add(flag);
  for (const Header& header : unit.headers) add(header.text);
  add(std::to_string(unit.preambleHash));
  add(unit.text);
  return {plan, key};
}

std::pair<Build, Code> Builder::compile() const {
  if (!compiler_) throw Failure(GPURT_ERROR_NO_COMPILER, whyNoCompiler_);
  std::string dialectLog;
  std::string nativeLog;
  for (const Plan& plan : plans_) {
    if (plan.onlyIfCached) continue;
    const Output output = compiler_->compile(unitFor(request_, plan, onHost_));
    if (output.image.empty()) {
      (plan.inDialect ? dialectLog : nativeLog) = output.log;
      continue;
    }
    Code code{output.image, plan.inDialect ? "" : firstError(dialectLog)};
    if (plan.inDialect && onHost_) code.warning = hostOnlyConstruct(request_, output);
    Build build = buildOf(plan, compiler_->identity);
    store(build, code);
    return {std::move(build), std::move(code)};
  }
  fail(GPURT_ERROR_COMPILE_FAILED, "%s does not compile for %s:\n%s", request_.name.c_str(),
       architecture_.c_str(), explainFailure(request_, dialectLog, nativeLog).c_str());
}

Code Builder::precompile() const {
  // Programs ask this way whether there is a compiler, so the cache must not answer for one.
  if (!compiler_) throw Failure(GPURT_ERROR_NO_COMPILER, whyNoCompiler_);
  const auto keep = [&](const Plan& plan, const Code& code) {
    const Build portable = buildOf(plan, AnyCompiler);
    const std::optional<Code> stored = cachedCode(portable);
    if (!stored || stored->image != code.image) store(portable, code);
    return code;
  };
  for (const Plan& plan : plans_) {
    if (const std::optional<Code> code = cachedCode(buildOf(plan, identity()))) return keep(plan, *code);
  }
  const auto [build, code] = compile();
  return keep(build.plan, code);
}

std::optional<Code> cachedCode(const Build& build) {
  const std::optional<std::string> entry = build.key.empty() ? std::nullopt : loadCached(build.key);
  if (!entry) return std::nullopt;
  const std::size_t end = entry->find('\0');
  return Code{entry->substr(end + 1), entry->substr(0, end)};
}

void warnAbout(const Request& request, const std::string& warning) {
  if (warning.empty() || request.options.silenceWarnings()) return;
  {
    const Lock lock(Mutex::Programs);
    if (!immortal<WarnedSources>().hashes.insert(std::hash<std::string>()(request.source.asWritten)).second)
      return;
  }
  warn(
      "warning: the source of %s is outside the dialect that every back end compiles (-w silences this):\n  "
      "%s",
      request.name.c_str(), warning.c_str());
}

}  // namespace gpurt::core
