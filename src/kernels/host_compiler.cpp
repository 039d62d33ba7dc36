// The system's C++ compiler, started with a list of arguments and no shell.
#include <fcntl.h>
#include <spawn.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "kernels/compiler.hpp"
#include "kernels/options.hpp"
#include "kernels/tokens.hpp"

namespace gpurt::core {
namespace {

// Its path, or "".
std::string findProgram(const std::string& name) {
  if (contains(name, "/")) return access(name.c_str(), X_OK) == 0 ? name : "";
  const std::string path = environmentText("PATH");
  return findIn(split(path.empty() ? "/usr/bin:/bin" : path, ":"), name, X_OK);
}

// The start of a command. GPURT_CXX may hold a launcher and flags, as in "ccache g++ -m64".
std::vector<std::string> findCompiler() {
  const std::string chosen = environmentText("GPURT_CXX");
  std::vector<std::string> words = wordsOf(chosen);
  if (!words.empty()) {
    if (std::string whole = findProgram(chosen); !whole.empty()) return {std::move(whole)};
    words[0] = findProgram(words[0]);
    if (!words[0].empty()) return words;
    fail(GPURT_ERROR_NO_COMPILER, "GPURT_CXX is \"%s\", which is no program; name a C++ compiler",
         chosen.c_str());
  }
  for (const char* name : {"c++", "g++", "clang++"}) {
    if (std::string found = findProgram(name); !found.empty()) return {std::move(found)};
  }
  fail(GPURT_ERROR_NO_COMPILER,
       "no c++, g++ or clang++ is on PATH; install g++, or name a compiler in GPURT_CXX");
}

std::string identityOf(const std::vector<std::string>& command) {
  std::string identity = environmentText("CPATH") + ' ' + environmentText("CPLUS_INCLUDE_PATH");
  for (const std::string& word : command) {
    const std::string program = findProgram(word);
    identity += ' ' + (program.empty() ? word : fingerprintOf(program));
    // Machines that share a cache may have different processors.
    if (utsname system{}; contains(word, "=native") && uname(&system) == 0) identity += system.nodename;
  }
  return identity;
}

class TemporaryFolder {
 public:
  TemporaryFolder() {
    const std::string parent = environmentText("TMPDIR");
    path_ = (parent.empty() ? "/tmp" : parent) + "/gpurt-XXXXXX";
    if (mkdtemp(path_.data()) == nullptr) {
      fail(GPURT_ERROR_SYSTEM, "cannot create %s: %s; set TMPDIR to a writable folder", path_.c_str(),
           systemErrorText(errno).c_str());
    }
  }
  ~TemporaryFolder() {
    attempt([&] { std::filesystem::remove_all(path_); });
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::string operator/(const char* name) const { return path_ + '/' + name; }

 private:
  std::string path_;
};

// False if the program is known to have failed. If the application ignores SIGCHLD, that cannot be known.
bool runToEnd(std::vector<std::string> command, const std::string& logPath) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  // gpurt reads the messages, so they must be in English.
  std::string english = "LANGUAGE=en";
  std::vector<char*> environment{english.data()};
  for (char** variable = environ; variable != nullptr && *variable != nullptr; ++variable) {
    if (!startsWith(*variable, "LANGUAGE=")) environment.push_back(*variable);
  }
  environment.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, logPath.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGCHLD);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  pid_t child = 0;
  const int error =
      posix_spawn(&child, arguments[0], &actions, &attributes, arguments.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    fail(GPURT_ERROR_NO_COMPILER, "cannot start %s: %s", arguments[0], systemErrorText(error).c_str());
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

void write(const std::string& path, const std::string& text) {
  if (!File(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)).writeAll(text))
    fail(GPURT_ERROR_SYSTEM, "cannot write %s: %s", path.c_str(), systemErrorText(errno).c_str());
}

Output compileWith(std::vector<std::string> command, const Unit& unit) {
  const TemporaryFolder folder;
  write(folder / "kernel.cpp", unit.wholeText());
  for (const Header& header : unit.headers) write(folder / header.name.c_str(), header.text);
  command.insert(command.end(), {"-std=c++17", "-O3", "-fPIC", "-shared", "-fvisibility=hidden",
                                 "-fno-exceptions", "-fno-math-errno", "-falign-loops=64",
                                 "-Werror=return-type", "-Wframe-larger-than=131072", "-Wl,-z,defs"});
  command.insert(command.end(), unit.flags.begin(), unit.flags.end());
  command.insert(command.end(), {"-I" + folder / "", folder / "kernel.cpp", "-o", folder / "kernel.so"});
  const bool ended = runToEnd(command, folder / "log");
  Output output{ended ? contentsOf(folder / "kernel.so") : "", contentsOf(folder / "log")};
  if (output.image.empty() && output.log.empty())
    output.log = command[0] + " made no code, and gave no reason";
  return output;
}

}  // namespace

Compiler hostCompiler() {
  const std::vector<std::string> command = findCompiler();
  return {identityOf(command), [command](const Unit& unit) { return compileWith(command, unit); }};
}

}  // namespace gpurt::core
