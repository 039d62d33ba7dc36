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

namespace gpurt::core {
namespace {

std::string findCompiler() {
  const std::string chosen = environmentText("GPURT_CXX");
  const std::string path = environmentText("PATH");
  const std::vector<std::string> folders = split(path.empty() ? "/usr/bin:/bin" : path, ":");
  if (!chosen.empty()) {
    std::string found = chosen.find('/') == std::string::npos ? findIn(folders, chosen, X_OK) : chosen;
    if (access(found.c_str(), X_OK) == 0) return found;
    fail(GPURT_ERROR_NO_COMPILER,
         "GPURT_CXX is \"%s\", which is no program; name a C++ compiler, without flags", chosen.c_str());
  }
  for (const char* name : {"c++", "g++", "clang++"}) {
    std::string found = findIn(folders, name, X_OK);
    if (!found.empty()) return found;
  }
  fail(GPURT_ERROR_NO_COMPILER,
       "no c++, g++ or clang++ is on PATH; install g++, or name a compiler in GPURT_CXX");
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
  const int error = posix_spawn(&child, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    fail(GPURT_ERROR_NO_COMPILER, "cannot start %s: %s", arguments[0], systemErrorText(error).c_str());
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

std::string compileWith(const std::string& compiler, const std::string& text,
                        const std::vector<std::string>& options) {
  const TemporaryFolder folder;
  if (!File(open((folder / "kernel.cpp").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)).writeAll(text)) {
    fail(GPURT_ERROR_SYSTEM, "cannot write %s: %s", (folder / "kernel.cpp").c_str(),
         systemErrorText(errno).c_str());
  }
  std::vector<std::string> command{compiler,          "-std=c++17",      "-O3",
                                   "-fPIC",           "-shared",         "-fvisibility=hidden",
                                   "-fno-exceptions", "-fno-math-errno", "-Werror=return-type",
                                   "-Wl,-z,defs"};
  command.insert(command.end(), options.begin(), options.end());
  command.insert(command.end(), {folder / "kernel.cpp", "-o", folder / "kernel.so"});
  std::string image = runToEnd(command, folder / "log") ? contentsOf(folder / "kernel.so") : "";
  if (image.empty())
    fail(GPURT_ERROR_COMPILE_FAILED, "%s made no code:\n%s", compiler.c_str(),
         contentsOf(folder / "log").c_str());
  return image;
}

}  // namespace

Compiler hostCompiler() {
  const std::string compiler = findCompiler();
  utsname system{};
  uname(&system);
  return {fingerprintOf(compiler) + ' ' + system.machine + ' ' + environmentText("CPATH") + ' ' +
              environmentText("CPLUS_INCLUDE_PATH"),
          [compiler](const std::string& text, const std::vector<std::string>& options) {
            return compileWith(compiler, text, options);
          }};
}

}  // namespace gpurt::core
