"""One run of gpurt-kernels."""

import os
import re
import signal
import sys
import tempfile
from typing import List

from gpurt_cxx.errors import CommandFailed, UsageError
from gpurt_cxx.process import report

from . import cxx, fortran, gpu, objects, programs
from .arguments import CXX_SUFFIXES, FORTRAN_SUFFIXES, USAGE, Arguments
from .workshop import Workshop


def _library_kernels(shop: Workshop) -> objects.Unit:
    """Those that copy and fill sections on a GPU. They use the compilers that the user's own kernels need."""
    arguments = shop.arguments
    path = shop.ask_kernel_compiler('movers.cpp', ['movers'])
    source = cxx.Source(shop, path, [])
    if arguments.cxx_files:
        codes = source.compile(arguments.gpus).codes
    else:
        codes = gpu.compile_for_all(shop, programs.required_llvm(arguments.gpus), gpu.Source(path, source.kernels))
    return objects.Unit([], [objects.Kernel(name, [], []) for name in source.kernels], codes, ['OF_LIBRARY'])


def _refuse_twins(units: List[objects.Unit]) -> None:
    names = [kernel.name for unit in units for kernel in unit.kernels]
    for name in names:
        if names.count(name) > 1:
            raise UsageError(f'two files have a kernel "{name}"; rename one')


def _write_rule(arguments: Arguments, included: List[str]) -> None:
    def escaped(path: str) -> str:
        return re.sub(r'([ #])', r'\\\1', path).replace('$', '$$')

    needed = ' '.join(escaped(path) for path in arguments.fortran_files + arguments.cxx_files + included)
    with open(arguments.rule_file, 'wb') as file:
        file.write(os.fsencode(f'{escaped(arguments.output)}: {needed}\n'))


def _build(shop: Workshop) -> None:
    arguments = shop.arguments
    sources = cxx.read_sources(shop)
    units = [source.compile(['host'] + arguments.gpus) for source in sources]
    included = [header for source in sources for header in source.headers]
    program = fortran.Program(shop) if arguments.fortran_files else None
    if program:
        units.append(program.compile())
        included += program.included
    _refuse_twins(units)
    if arguments.gpus:
        units.append(_library_kernels(shop))
    if program:
        program.write_modules()
    if arguments.rule_file:
        _write_rule(arguments, included)
    objects.link(shop, units, arguments.output)


def _complete(arguments: Arguments) -> None:
    files = arguments.fortran_files + arguments.cxx_files
    if not files:
        raise UsageError('no file is named.\n' + USAGE)
    if not arguments.output and len(files) > 1:
        raise UsageError('name the object with -o')
    arguments.output = arguments.output or os.path.splitext(os.path.basename(files[0]))[0] + '.o'
    for written in (arguments.output, arguments.rule_file):
        if written.lower().endswith(FORTRAN_SUFFIXES + CXX_SUFFIXES):
            raise UsageError(
                f'{written} is named like a source, and would be overwritten; give -o a name such as kernels.o'
            )


def main(words: List[str], installation: programs.Installation) -> int:
    # An exception, so that the temporary files are removed.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        arguments = Arguments(words)
        if arguments.help or arguments.version:
            print(USAGE if arguments.help else 'gpurt ' + installation.version)
            return 0
        _complete(arguments)
        with tempfile.TemporaryDirectory(prefix='gpurt-kernels.') as scratch:
            _build(Workshop(scratch, arguments, installation))
        return 0
    except (UsageError, OSError) as error:
        report(f'gpurt-kernels: {error}')
        return 2
    except CommandFailed as failure:
        return failure.status
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
