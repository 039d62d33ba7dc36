#include "kernels/program.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "backend_choice.hpp"
#include "devices.hpp"
#include "files.hpp"
#include "kernels/compiler.hpp"
#include "kernels/disk_cache.hpp"
#include "process.hpp"

namespace gpurt::core {
namespace {

constexpr const char* Prelude =
#include "prelude.inc"
    ;
constexpr const char* EntryPoints =
#include "entry_points.inc"
    ;

constexpr std::size_t MostKeptPrograms = 256;

using Programs = std::map<std::pair<int, std::string>, std::shared_ptr<const Program>>;

Compiler compilerFor(const std::string& architecture) {
  if (architecture == "host") return hostCompiler();
  if (architecture.rfind("sm_", 0) == 0) return nvidiaCompiler(architecture);
  if (architecture.rfind("gfx", 0) == 0) return amdCompiler(architecture);
  fail(GPURT_ERROR_INVALID_VALUE, "the architecture is \"%s\"; name one as in sm_90, gfx90a or host",
       architecture.c_str());
}

// Whether the code depends on something that a key cannot hold: other files, or this machine's processor.
bool hasHiddenInputs(const Request& request) {
  for (const std::string& line : split(request.source, "\n")) {
    const auto inLine = [&](const char* header) {
      return line.find(std::string("<") + header + '>') != std::string::npos;
    };
    const bool includes = line.find('#') < line.find("include") && line.find("include") != std::string::npos;
    if (includes && std::none_of(std::begin(StandardHeaders), std::end(StandardHeaders), inLine)) return true;
  }
  return std::any_of(request.options.begin(), request.options.end(), [](const std::string& option) {
    return option[0] != '-' || option.find("include") != std::string::npos ||
           option.find("native") != std::string::npos || option.rfind("-imacros", 0) == 0 ||
           option.rfind("-l", 0) == 0;
  });
}

// The user's macros must not reach gpurt's own text, so -D takes effect after the prelude, and whatever the
// user defined is undefined again before the entry points.
std::string textOf(const Request& request) {
  std::string own;
  for (std::string definition : request.definitions) {
    const std::size_t equals = definition.find('=');
    own += "#define " +
           (equals != std::string::npos ? definition.replace(equals, 1, " ") : definition + " 1") + '\n';
  }
  own += "#line 1 \"" + request.name + "\"\n" + request.source + "\n\n";
  const std::vector<std::string> inName = split(request.name, ":<>, ");
  for (const std::string& line : split(std::string(own), "\n")) {
    const std::vector<std::string> words = split(line, "#( \t\r");
    const bool defines = words.size() > 1 && words[0] == "define" && line.find('#') < line.find("define");
    if (defines && std::count(inName.begin(), inName.end(), words[1]) == 0)
      own += "#undef " + words[1] + '\n';
  }
  return Prelude + own + "#line 1 \"gpurt's call of " + request.name +
         "\"\n#define GPURT_FUNCTION ::" + request.name + '\n' + EntryPoints;
}

struct Build {
  Build(const Request& request, const std::string& architecture)
      : compiler(compilerFor(architecture)), text(textOf(request)), options(request.options) {
    if (hasHiddenInputs(request)) return;
    key = std::to_string(GPURT_VERSION) + '\n' + compiler.identity + '\n';
    for (const std::string& option : options) key += option + ' ';
    key += '\n' + text;
  }

  std::string image() const {
    if (key.empty()) return compiler.compile(text, options);
    if (std::optional<std::string> cached = loadCached(key)) return std::move(*cached);
    std::string compiled = compiler.compile(text, options);
    storeCached(key, compiled);
    return compiled;
  }

  Compiler compiler;
  std::string text;
  std::vector<std::string> options;
  std::string key;  // empty if the result must not be cached
};

}  // namespace

Request Request::of(const char* source, const char* name, const char* options) {
  Request request{&required(source, "source"), &required(name, "name"), {}, {}};
  bool definitionFollows = false;
  for (const std::string& word : split(options != nullptr ? options : "", " \t\r\n")) {
    if (std::exchange(definitionFollows, word == "-D")) {
      request.definitions.push_back(word);
    } else if (!definitionFollows) {
      word.rfind("-D", 0) == 0 ? request.definitions.push_back(word.substr(2))
                               : request.options.push_back(word);
    }
  }
  constexpr const char* InNames = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_:<>, ";
  if (request.name.empty() || request.name.find_first_not_of(InNames) != std::string::npos) {
    fail(GPURT_ERROR_INVALID_VALUE,
         "`name` is \"%.80s\"; it must name a function of the source, as in axpy or scale<float>", name);
  }
  return request;
}

Program::Program(Backend& backend, int device, const std::string& image)
    : backend_(backend), device_(device), module_(backend.loadModule(image)) {
  constexpr const char* OnGpu[] = {"gpurt_loop1",         "gpurt_loop2",       "gpurt_loop3",
                                   "gpurt_reduce_narrow", "gpurt_reduce_wide", "gpurt_reduce_partials"};
  try {
    backend.readConstant(module_, "gpurt_signature", &signature_, sizeof signature_);
    for (std::size_t entry = 0; entry < EntryCount; ++entry) {
      functions_[entry] = backend.findFunction(
          module_, backend.isGpu() || entry < ReduceNarrow ? OnGpu[entry] : "gpurt_reduce_subtree");
    }
  } catch (...) {
    unload();
    throw;
  }
}

Program::~Program() { unload(); }

void Program::unload() noexcept {
  if (backendAbandoned()) return;
  attempt([&] {
    const DeviceScope scope(backend_, device_);
    backend_.synchronizeDevice();
    backend_.unloadModule(module_);
  });
}

std::shared_ptr<const Program> programFor(const Request& request, Backend& backend, int device) {
  const Build build(request, backend.isGpu() ? describeDevice(backend, device).architecture : "host");
  Programs& programs = immortal<Programs>();
  bool crowded = false;
  {
    const Lock lock(Guarded::Programs);
    const auto found = programs.find({device, build.key});
    if (found != programs.end()) return found->second;
    crowded = programs.size() >= MostKeptPrograms;
  }
  if (crowded) dropUnusedPrograms();
  const DeviceScope scope(backend, device);
  auto program = std::make_shared<const Program>(backend, device, build.image());
  if (build.key.empty()) return program;
  const Lock lock(Guarded::Programs);
  return programs.try_emplace({device, build.key}, program).first->second;
}

void precompile(const Request& request, const std::string& architecture) {
  Build(request, architecture).image();
}

void dropUnusedPrograms() {
  Programs unused;  // unloaded after the lock is released, since that waits
  const Lock lock(Guarded::Programs);
  Programs& programs = immortal<Programs>();
  for (auto next = programs.begin(); next != programs.end();) {
    const auto current = next++;
    if (current->second.use_count() == 1) unused.insert(programs.extract(current));
  }
}

}  // namespace gpurt::core
