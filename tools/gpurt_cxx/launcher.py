"""The driver as a CMake target's launcher, which gets each whole command before it is run."""
import re
from typing import List

from . import device_link, response_files, toolchain
from .arguments import CROSS_FILE_CALLS, Arguments
from .build import Build, add_defaults
from .installation import Installation
from .process import Runner

# gpurt_target_sources gives its sources these definitions.
HAS_LOOPS = '-DGPURT_DETAIL_LOOPS'
HAS_CROSS_FILE_CALLS = '-DGPURT_DETAIL_CROSS_FILE_CALLS'
FOR_DRIVER = re.compile(r'--hip-link|-W(no-)?(error=)?dropped-code')


def _for_host_compiler(words: List[str]) -> List[str]:
    """A target's flags reach all its files, though some are meant only for those with loops."""
    return [word for word in words if word not in CROSS_FILE_CALLS and not FOR_DRIVER.fullmatch(word)]


def compile_file(target: str, command: List[str], installation: Installation, runner: Runner) -> None:
    """The target may end in @ and the CUDA compiler."""
    compiler, given = toolchain.split_compiler(command)
    words = response_files.expand(given)
    if not any(word.startswith(HAS_LOOPS) for word in words):
        plain = _for_host_compiler(words)
        runner.run_compiler(compiler, given if plain == words else plain)
        return
    arguments = Arguments(words)
    arguments.cross_file_calls |= HAS_CROSS_FILE_CALLS in words
    # The build type decides on optimization.
    add_defaults(arguments, installation, optimize=False)
    architectures, _, cuda_compiler = target.partition('@')
    Build(arguments, toolchain.choose(architectures, cuda_compiler, compiler, installation), installation, runner).run()


def link(target: str, command: List[str], installation: Installation, runner: Runner) -> None:
    """The command may be that of any language, so the target ends in @ and the C++ compiler."""
    count = next(index for index, word in enumerate(command) if word.startswith(('-', '@')) or word.endswith('.o'))
    compiler, given = command[:count], command[count:]
    words = response_files.expand(given)
    # CMake's CUDA and HIP languages can join the GPU's code themselves.
    if '-dlink' in words or ('--hip-link' in words and 'clang' in compiler[-1]):
        runner.run(command)
        return
    architectures, _, host = target.partition('@')
    chosen = toolchain.choose(architectures, '', [host], installation)
    joined = device_link.with_gpu_code(chosen, _for_host_compiler(words), runner)
    runner.run_compiler(compiler, given if joined == words else joined)
