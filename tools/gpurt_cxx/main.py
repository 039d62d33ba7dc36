"""Decides what a call of gpurt-c++ asks for."""
import shutil
import signal
import sys
import tempfile
from typing import List

from . import launcher, response_files, toolchain
from .arguments import Arguments, words_of
from .build import Build, add_defaults
from .errors import CommandFailed, UsageError
from .installation import Installation
from .process import Runner, report

USAGE = '''\
Usage: gpurt-c++ [--for=TARGET] [--cuda-compiler=NAME] [--cross-file-calls] [--verbose] COMPILER-ARGUMENTS...
       gpurt-c++ [--for=TARGET] --print-target | --print-vendor-libs
Compiles and links C++ with gpurt's loops, using nvcc, clang, hipcc or the host compiler.
TARGET is auto, host, cuda, hip, or architectures such as sm_80,sm_90 or gfx90a.
The default is GPURT_COMPILE_FOR, or else auto: this machine's GPU, or the first GPU compiler on PATH.
NAME is nvcc, clang, or the name or path of a clang++. The default is GPURT_CUDA_COMPILER, or else nvcc.
--cross-file-calls lets a loop call functions in other files.'''

LAUNCHERS = {'--detail-launch': launcher.compile_file, '--detail-link': launcher.link}


def _drive(words: List[str], installation: Installation, scratch: str) -> int:
    host, host_flags = toolchain.split_compiler(toolchain.host_command())
    arguments = Arguments(response_files.expand(host_flags + words))
    if arguments.action in ('--help', '--version'):
        print(USAGE if arguments.action == '--help' else 'gpurt ' + installation.version)
        return 0
    chosen = toolchain.choose(arguments.target, arguments.cuda_compiler, host, installation)
    needs_host = chosen.backend == 'host' or (arguments.links() and not arguments.action)
    if not host or (needs_host and not shutil.which(host[0])):
        raise UsageError(f'{" ".join(host + host_flags)} was not found; install g++, or name a compiler in GPURT_CXX')

    runner = Runner(scratch, arguments.verbose)
    if arguments.action == '--print-target':
        print(chosen.target())
    elif arguments.action == '--print-vendor-libs':
        sys.stdout.writelines(word + '\n' for word in chosen.vendor_libraries())
    elif arguments.asks_about_compiler():
        runner.run_compiler(host, words_of(arguments.flags))
    elif arguments.sources or arguments.has_link_inputs:
        add_defaults(arguments, installation, optimize=True)
        Build(arguments, chosen, installation, runner).run()
    else:
        report(USAGE)
        return 2
    return 0


def main(words: List[str], installation: Installation) -> int:
    # An exception, so that the temporary files are removed.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        with tempfile.TemporaryDirectory(prefix='gpurt-c++.') as scratch:
            option, _, target = words[0].partition('=') if words else ('', '', '')
            if option not in LAUNCHERS:
                return _drive(words, installation, scratch)
            LAUNCHERS[option](target, words[1:], installation, Runner(scratch, verbose=False))
            return 0
    except UsageError as error:
        report(f'gpurt-c++: {error}')
        return 2
    except CommandFailed as failure:
        return failure.status
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
