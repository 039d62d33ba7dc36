"""Compiles with clang, for CUDA directly and for HIP through hipcc."""
import os
import re
from typing import List, Optional

from .arguments import Arguments, Flag
from .process import Runner, report
from .toolchain import HIPCC_FOR_AMD, Toolchain

# The host compiler links, and can read neither this clang's bitcode nor the other's precompiled headers.
LEFT_OUT = re.compile(r'-(flto.*|f(no-)?fat-lto-objects|include-pch|fpch-.*)')
# Its counters need clang's own runtime, which the host compiler does not link.
PROFILING = re.compile(r'--?coverage|-ftest-coverage|-fprofile-(?!instr).*|-fcondition-coverage')
HOST_CODE_ONLY = re.compile(
    r'-(pg|mfpmath=.*|f(cf-protection|stack-protector|stack-clash-protection|(no-)?sanitize).*)')
# This gives the objects that device_link can join, and for CUDA adds the PTX for later GPUs.
OLD_DRIVER = '--no-offload-new-driver'


def _translate(flag: Flag) -> List[str]:
    if LEFT_OUT.fullmatch(flag.name) or PROFILING.fullmatch(flag.name):
        return []
    if HOST_CODE_ONLY.fullmatch(flag.name):
        return ['-Xarch_host', flag.name]
    if flag.name == '-include':
        # Or clang would prefer the host compiler's precompiled copy beside the header.
        return ['-Xclang', '-include', '-Xclang', flag.value or '']
    if flag.name == '-D' and re.search(r'\.(a|lo)$', flag.value or ''):
        return [f'-D{flag.value} ']  # or hipcc would take it for an archive
    return flag.words()


def _for_cuda(toolchain: Toolchain, arguments: Arguments) -> List[str]:
    toolkit = os.path.normpath(toolchain.cuda_setting('TOP'))
    command = [toolchain.cuda_clang, '-x', 'cuda', '--cuda-path=' + toolkit, '-Wno-unknown-cuda-version',
               OLD_DRIVER, '-fno-crash-diagnostics']  # it takes an error from ptxas for a crash of its own
    if os.path.isdir(toolkit + '/include/cccl'):
        command += ['-isystem', toolkit + '/include/cccl']
    # Or it would write a file for the host and one for each architecture.
    if (arguments.only_preprocesses() or arguments.last('-S')) and not arguments.last('--(cuda|offload)-device-only'):
        command.append('--cuda-host-only')
    return command


def architecture_flags(toolchain: Toolchain) -> List[str]:
    return ['--offload-arch=' + name for name in toolchain.architectures]


def compile_source(toolchain: Toolchain, arguments: Arguments, flags: List[Flag], source: str, output: Optional[str],
                   runner: Runner) -> None:
    if toolchain.backend == 'cuda':
        command = _for_cuda(toolchain, arguments)
    else:
        command = HIPCC_FOR_AMD + [toolchain.hipcc, '-x', 'hip']
        command += ['--cuda-host-only'] if arguments.last('-MM?') else []
    # The flags may have been chosen for g++.
    command += ['-Wno-unused-command-line-argument', '-Wno-unknown-warning-option',
                '-Wno-ignored-optimization-argument', '-Wno-deprecated-ofast']
    command += architecture_flags(toolchain) + (['-fgpu-rdc', OLD_DRIVER] if arguments.cross_file_calls else [])
    command += [word for flag in flags for word in _translate(flag)]
    profiling = arguments.last(PROFILING.pattern)
    if profiling:
        report(f'gpurt-c++: {source} is compiled without {profiling}; to measure it, compile with --for=host')
    # hipcc leaves the word after -o to a shell.
    runner.run(command + [source] + (['-o' + output] if output else []))
