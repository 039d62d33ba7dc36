"""Sorts a g++ command line into the driver's options, sources, compiler flags and linker arguments."""
import os
import re
from typing import Iterator, List, NamedTuple, Optional

from .errors import UsageError


class Flag(NamedTuple):
    name: str
    value: Optional[str] = None  # for an option that can take its value as the next word

    def words(self) -> List[str]:
        if self.value is None:
            return [self.name]
        if self.name in ('-D', '-U', '-I') and self.value:
            return [self.name + self.value]
        return [self.name, self.value]


class Source(NamedTuple):
    path: str
    language: str  # as -x names it, where none leaves it to the suffix


def words_of(flags: List[Flag]) -> List[str]:
    return [word for flag in flags for word in flag.words()]


CROSS_FILE_CALLS = {
    '--cross-file-calls': True, '-fgpu-rdc': True, '-fcuda-rdc': True, '-rdc=true': True,
    '--relocatable-device-code=true': True,
    '-fno-gpu-rdc': False, '-fno-cuda-rdc': False, '-rdc=false': False, '--relocatable-device-code=false': False,
}
OPTIMIZATION = r'-O(\d*|[gsz]|fast)'

# The value is joined to the name, or is the next word.
JOINED_OR_APART = re.compile(
    r'(-(?:[BDILTUlox]|M[FQT]|i(?:dirafter|macros|nclude(?!-pch)|quote|sysroot|system)))(.*)', re.DOTALL)
# The value is the next word. Both vendors' options are here, because a build may be written for one of them.
APART = set('''
    -e -u -z -Xlinker -Xassembler -Xpreprocessor -aux-info -dumpbase -dumpbase-ext -dumpdir -imultilib -iprefix
    -iwithprefix -iwithprefixbefore -MJ -Xclang -Xcuda-ptxas -include-pch -mllvm -target -Xarch_device -Xarch_host
    '''.split())
# The value is the next word, and may as well follow an equals sign.
APART_OR_EQUALS = set('''
    --for --cuda-compiler --param --std --sysroot -specs -std
    -Xcicc -Xcompiler -Xcudafe -Xfatbin -Xnvlink -Xptxas -arch -ccbin -code -default-stream -diag-error -diag-suppress
    -diag-warn -dopt -fmad -ftz -gencode -keep-dir -maxrregcount -optf -prec-div -prec-sqrt -rdc -t
    --Werror --compiler-bindir --compiler-options --default-stream --diag-error --diag-suppress --diag-warn --fmad
    --ftz --generate-code --gpu-architecture --gpu-code --keep-dir --maxrregcount --options-file --prec-div
    --prec-sqrt --ptxas-options --relocatable-device-code --threads
    '''.split())
LONG_NAMES = {
    '--compile': '-c', '--define-macro': '-D', '--device-c': '-dc', '--device-link': '-dlink', '--include': '-include',
    '--include-directory': '-I', '--language': '-x', '--library-directory': '-L', '--output': '-o',
    '--preprocess': '-E', '--shared': '-shared', '--static': '-static', '--undefine-macro': '-U',
}

STAGES_BEFORE_LINKING = {'-c', '-E', '-M', '-MM', '-S', '-fsyntax-only', '-cubin', '-fatbin', '-ptx'}
QUERY = re.compile(r'-dump(fullversion|machine|specs|version)|--?print-.*|--help=.*|--target-help')
FOR_LINKER = re.compile(
    r'-([LTelrsu]|z.*|Wl,.*|Xlinker|shared(-libgcc)?|static(-.*)?|(no-)?pie|rdynamic|fuse-ld=.*|fuse-linker-plugin'
    r'|no(defaultlibs|libc|startfiles|stdlib(\+\+)?)|-ld-path=.*|-?(rt|unwind)lib=.*)')
FOR_COMPILER_AND_LINKER = re.compile(
    r'-(B|v|pg?|pthread|-coverage|-sysroot=.*|-?specs=.*|stdlib=.*|-gcc-toolchain=.*|m(32|64|cmodel=.*)|gz(=.*)?'
    r'|f(openmp(=.*)?|(no-)?sanitize.*|profile-.*|(no-)?lto(=.*)?|split-stack|gnu-tm))')

CXX_LANGUAGES = {'c++', 'cu', 'cuda', 'hip'}
CXX_SUFFIXES = {'.cpp', '.cc', '.cxx', '.c++', '.cp', '.CPP', '.C', '.c', '.cu', '.hip'}
OTHER_SUFFIXES = {'.h', '.hh', '.hpp', '.hxx', '.h++', '.H', '.i', '.ii', '.s', '.S', '.sx'}
OBJECT_OR_LIBRARY = re.compile(r'\.(o|a|so(\.[^/]*)?)$')


def _flags_and_files(words: List[str]) -> Iterator[Flag]:
    """Gives each option one spelling. A file is a flag with an empty name."""
    remaining = iter(words)

    def value_of(name: str) -> str:
        value = next(remaining, None)
        if value is None:
            raise UsageError(f'{name} needs a value')
        return value

    for word in remaining:
        name, _, value = word.partition('=')
        if name in LONG_NAMES:
            word = LONG_NAMES[name] + value
        joined = JOINED_OR_APART.fullmatch(word)
        if word == '-' or not word.startswith('-'):
            yield Flag('', word)
        elif word in APART:
            yield Flag(word, value_of(word))
        elif word in APART_OR_EQUALS:
            yield Flag(f'{word}={value_of(word)}')
        elif joined and name not in ('-lineinfo', '-lto', '-optf'):
            yield Flag(joined.group(1), joined.group(2) or value_of(word))
        elif re.match(r'-Wp,-MM?D,[^,]*$', word):
            _, option, path = word.split(',')
            yield from (Flag(option), Flag('-MF', path))
        else:
            yield Flag(word)


class Arguments:
    def __init__(self, words: List[str]) -> None:
        self.action = ''  # one of the driver's own questions
        self.target = os.environ.get('GPURT_COMPILE_FOR', '')
        self.cuda_compiler = os.environ.get('GPURT_CUDA_COMPILER', '')
        self.verbose = False
        self.cross_file_calls = False
        self.check_dropped_code = True
        self._dropped_code_is_error: Optional[bool] = None
        self.output: Optional[str] = None
        self.sources: List[Source] = []
        self.flags: List[Flag] = []
        self.link: List[str] = []  # in the given order, with the objects and libraries
        self.has_link_inputs = False

        language = 'none'
        for flag in _flags_and_files(words):
            if flag.name == '-x':
                language = (flag.value or 'none').lstrip('=')
            elif not flag.name:
                self._add_file(flag.value or '', language)
            elif not self._take_own(flag):
                self._add_flag(flag)

    def last(self, pattern: str) -> str:
        """The last compiler flag whose whole name matches, or an empty string."""
        return next((flag.name for flag in reversed(self.flags) if re.fullmatch(pattern, flag.name)), '')

    def links(self) -> bool:
        return not any(flag.name in STAGES_BEFORE_LINKING for flag in self.flags)

    def only_preprocesses(self) -> bool:
        return bool(self.last('-E|-MM?'))

    def asks_about_compiler(self) -> bool:
        has_inputs = self.sources or self.has_link_inputs
        return bool(self.last(QUERY.pattern) or (self.last('-v|-###') and not has_inputs))

    def flags_for_linking(self) -> List[str]:
        return words_of([flag for flag in self.flags if FOR_COMPILER_AND_LINKER.fullmatch(flag.name)])

    def warnings_are_errors(self) -> bool:
        return self.last('-Werror|-Wno-error') == '-Werror'

    def dropped_code_is_error(self, may_be_harmless: bool) -> bool:
        if self._dropped_code_is_error is not None:
            return self._dropped_code_is_error
        return self.warnings_are_errors() and not may_be_harmless

    def _take_own(self, flag: Flag) -> bool:
        name, _, value = flag.name.partition('=')
        if flag.name in ('--help', '--version', '--print-target', '--print-vendor-libs'):
            self.action = flag.name
        elif flag.name == '--verbose':
            self.verbose = True
        elif name == '--for':
            self.target = value
        elif name == '--cuda-compiler':
            self.cuda_compiler = value
        elif flag.name in CROSS_FILE_CALLS:
            self.cross_file_calls = CROSS_FILE_CALLS[flag.name]
        elif flag.name == '-dc':
            self.cross_file_calls = True
            self.flags.append(Flag('-c'))
        elif flag.name == '-dlink':
            raise UsageError('-dlink is not needed, since linking joins the GPU code; for another linker, join the '
                             'objects with -r and give it the result in their place')
        elif flag.name in ('-Wdropped-code', '-Wno-dropped-code'):
            self.check_dropped_code = flag.name == '-Wdropped-code'
        elif flag.name in ('-Werror=dropped-code', '-Wno-error=dropped-code'):
            self._dropped_code_is_error = name == '-Werror'
        elif flag.name == '-o':
            self.output = flag.value
        else:
            return flag.name == '--hip-link'
        return True

    def _add_flag(self, flag: Flag) -> None:
        if flag.name in ('-L', '-T', '-l'):
            self.link.append(f'{flag.name}{flag.value}')
        elif FOR_LINKER.fullmatch(flag.name):
            self.link += flag.words()
        else:
            self.flags.append(Flag(re.sub('^--std=', '-std=', flag.name), flag.value))
        self.has_link_inputs |= flag.name in ('-l', '-Xlinker') or flag.name.startswith('-Wl,')

    def _add_file(self, path: str, language: str) -> None:
        suffix = os.path.splitext(path)[1]
        if language != 'none' and not OBJECT_OR_LIBRARY.search(path):
            self.sources.append(Source(path, 'c++' if language in CXX_LANGUAGES else language))
        elif suffix in CXX_SUFFIXES or path == '-':
            self.sources.append(Source(path, 'c++'))
        elif suffix in OTHER_SUFFIXES:
            self.sources.append(Source(path, 'none'))
        elif OBJECT_OR_LIBRARY.search(path) or os.path.exists(path):
            self.link.append(path)
            self.has_link_inputs = True
        else:
            raise UsageError(f'{path} is no file; if it is the value of an option, join the two with =')
