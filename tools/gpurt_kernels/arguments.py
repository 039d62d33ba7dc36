"""The command line."""

import argparse
import os
import re
from typing import List, NoReturn

from gpurt_cxx import response_files
from gpurt_cxx.errors import UsageError
from gpurt_cxx.toolchain import present_architectures

USAGE = '''\
Usage: gpurt-kernels [--for=TARGETS] [OPTIONS] FILE... -o OBJECT
Compiles kernels in Fortran or C++ into one object, with code for the CPU and for each GPU named.
  --for=TARGETS     architectures of either vendor, as in sm_90,gfx90a, or host. The default is GPURT_COMPILE_FOR,
                    or else auto: this machine's GPUs.
  --kernel=NAME     also compiles this C++ function, such as scale<float>
  -I, -D, -U        as for any compiler
  -J FOLDER         where gfortran's module files go. The default is the working directory.
  -MF FILE          also writes a rule for make, with the files that were included
  --verbose         prints each command
  For Fortran:      -cpp, -fdefault-real-8, -fdefault-double-8, -fdefault-integer-8, -ffree-form, -ffixed-form,
                    -ffixed-line-length-N, -fimplicit-none, -std=..., -W...
  For the CPU:      -O..., -g..., -m...
  For every target: -ffp-contract=off'''

FORTRAN_SUFFIXES = ('.f', '.for', '.ftn', '.f90', '.f95', '.f03', '.f08')
CXX_SUFFIXES = ('.c', '.cc', '.cpp', '.cxx', '.cu', '.h', '.hpp')
USUAL_TARGETS = {'cuda': ['sm_75', 'sm_90'], 'hip': ['gfx90a', 'gfx1030']}
# They change what a Fortran source means, so both compilers get them.
LANGUAGE_FLAGS = (
    r'-cpp|-fdefault-(real|double|integer)-8|-f(free|fixed)-form|-ffixed-line-length-(\d+|none)|-fimplicit-none'
)
# What is always so.
IMPLIED_FLAGS = r'-c|-fPIC|-frecursive|-ffree-line-length-\w+'


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(message + '; see gpurt-kernels --help')


def _targets_in(word: str) -> List[str]:
    if word == 'host':
        return []
    if word in ('', 'auto'):
        return present_architectures('cuda') + present_architectures('hip')
    if word in USUAL_TARGETS:
        return present_architectures(word) or USUAL_TARGETS[word]
    if re.fullmatch(r'sm_\d{2,3}|gfx\d{1,2}[0-9a-f]{2}', word):
        return [word]
    raise UsageError(f'"{word}" is no target; give auto, host, cuda, hip, or architectures as in sm_90,gfx90a')


class Arguments:
    def __init__(self, words: List[str]) -> None:
        parser = _Parser(add_help=False, allow_abbrev=False)
        parser.add_argument('--for', dest='targets', default=os.environ.get('GPURT_COMPILE_FOR', ''))
        parser.add_argument('--kernel', action='append', default=[])
        for flag in ('--help', '--version', '--verbose'):
            parser.add_argument(flag, action='store_true')
        for flag, default in (('-o', ''), ('-J', '.'), ('-MF', '')):
            parser.add_argument(flag, default=default)
        # In their order, and with the operand in one word.
        self.preprocessor: List[str] = []
        given = parser.parse_known_args(self._without_preprocessor(response_files.expand(words), parser))
        options, rest = given

        self.help: bool = options.help
        self.version: bool = options.version
        self.verbose: bool = options.verbose
        self.output: str = options.o
        self.module_folder: str = options.J
        self.rule_file: str = options.MF
        self.further_kernels: List[str] = options.kernel
        self.gpus = sorted({gpu for word in options.targets.lower().split(',') for gpu in _targets_in(word.strip())})
        self.fortran_files: List[str] = []
        self.cxx_files: List[str] = []
        self.language: List[str] = []
        self.diagnostics: List[str] = []
        self.cpu: List[str] = []
        self.fuses = True
        for word in rest:
            self._take_flag(word) if word.startswith('-') else self._take_file(word)

    def include_folders(self) -> List[str]:
        return [word[2:] for word in self.preprocessor if word.startswith('-I')]

    def contraction(self) -> List[str]:
        return [] if self.fuses else ['-ffp-contract=off']

    def _without_preprocessor(self, words: List[str], parser: _Parser) -> List[str]:
        rest = []
        remaining = iter(words)
        for word in remaining:
            if not word.startswith(('-I', '-D', '-U')):
                rest += ['-J', word[2:]] if word.startswith('-J') and word != '-J' else [word]
                continue
            operand = word[2:] or next(remaining, '')
            if not operand:
                parser.error(f'{word} needs an operand')
            self.preprocessor.append(word[:2] + (os.path.abspath(operand) if word[1] == 'I' else operand))
        return rest

    def _take_flag(self, flag: str) -> None:
        if re.fullmatch(LANGUAGE_FLAGS, flag):
            self.language.append(flag)
        elif flag.startswith(('-W', '-std=f', '-std=gnu', '-std=legacy', '-pedantic')) or flag == '-w':
            self.diagnostics.append(flag)
        elif re.fullmatch(r'-O[0-3sg]?|-g\w*|-m.+', flag):
            self.cpu.append(flag)
        elif flag in ('-ffp-contract=off', '-ffp-contract=fast'):
            self.fuses = flag.endswith('fast')
        elif not re.fullmatch(IMPLIED_FLAGS, flag):
            raise UsageError(f'{flag} is not one of the options that every target honours; leave it out, or see --help')

    def _take_file(self, path: str) -> None:
        suffix = os.path.splitext(path)[1].lower()
        if suffix not in FORTRAN_SUFFIXES + CXX_SUFFIXES:
            raise UsageError(f'{path} is neither Fortran nor C++ by its name; give sources such as .f90, .F90 or .cpp')
        try:
            with open(path, 'rb') as file:
                if b'\0' in file.read():
                    raise UsageError(f'{path} holds zero bytes, as UTF-16 does; save it as UTF-8')
        except OSError as error:
            raise UsageError(f'cannot read {path}: {error.strerror}') from error
        files = self.fortran_files if suffix in FORTRAN_SUFFIXES else self.cxx_files
        if not any(os.path.samefile(path, known) for known in files):
            files.append(path)
