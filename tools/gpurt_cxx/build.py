"""Compiles the sources, and links them."""
import os
import re
import sys
from typing import List, Optional

from . import clang, device_link, nvcc
from .arguments import OPTIMIZATION, Arguments, Flag, Source, words_of
from .errors import UsageError
from .installation import Installation
from .process import Runner
from .toolchain import Toolchain

SYSTEM_LIBRARY_FOLDER = re.compile(r'/usr/lib(64|/[^/]*-linux-[^/]*)?')


def add_defaults(arguments: Arguments, installation: Installation, optimize: bool) -> None:
    """Puts what the caller has left out before the flags."""
    defaults = [Flag('-fPIC')]
    only_c = bool(arguments.sources) and all(source.language == 'c' for source in arguments.sources)
    if not arguments.last('-std=.*') and not only_c:
        defaults.append(Flag('-std=c++17'))
    if optimize and not arguments.last(OPTIMIZATION):
        defaults.append(Flag('-O2'))
    defaults += [Flag('-I', folder) for folder in installation.include_folders if folder != '/usr/include']
    arguments.flags[:0] = defaults


def _with_languages(sources: List[Source]) -> List[str]:
    return [word for source in sources for word in ('-x', source.language, source.path)]


def _is_header(source: Source) -> bool:
    if source.language == 'none':
        return os.path.splitext(source.path)[1].lower().startswith('.h')
    return source.language.endswith('-header')


def _plain_includes(flags: List[Flag]) -> List[Flag]:
    """CMake tells a host clang of a header with -Xclang -include -Xclang FILE, and likewise of its precompiled copy."""
    plain: List[Flag] = []
    for flag in flags:
        if flag.name == '-Xclang' and plain and plain[-1] in (('-Xclang', '-include'), ('-Xclang', '-include-pch')):
            plain[-1] = Flag(plain[-1].value or '', flag.value)
        else:
            plain.append(flag)
    return plain


class Build:
    def __init__(self, arguments: Arguments, toolchain: Toolchain, installation: Installation, runner: Runner) -> None:
        self._arguments = arguments
        self._toolchain = toolchain
        self._installation = installation
        self._runner = runner

    def run(self) -> None:
        sources, output = self._arguments.sources, self._arguments.output
        only_headers = bool(sources) and all(_is_header(source) for source in sources)
        if self._arguments.links() and not only_headers:
            self._compile_and_link()
        elif not sources:
            raise UsageError('there is no source to compile; put -x c++ before a file that has another suffix')
        elif output and len(sources) > 1 and not self._arguments.last('-fsyntax-only'):
            raise UsageError('-o names one file, but each source gives one; compile them one at a time')
        else:
            for source in sources:
                self._compile(source, self._arguments.flags, output)

    def _compile(self, source: Source, flags: List[Flag], output: Optional[str]) -> None:
        toolchain = self._toolchain
        if toolchain.backend == 'host' or source.language != 'c++':
            self._runner.run_compiler(
                toolchain.host, words_of(flags) + _with_languages([source]) + (['-o', output] if output else []))
            return
        path = source.path
        if path == '-' or (os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)):
            # A GPU compiler reads its source more than once, which a pipe does not allow.
            path = self._runner.new_path('stdin.cpp')
            with open(path, 'wb') as copy, sys.stdin.buffer if source.path == '-' else open(source.path, 'rb') as pipe:
                copy.write(pipe.read())
            flags = [Flag('-iquote', '.')] + flags
        compile_source = nvcc.compile_source if toolchain.uses_nvcc() else clang.compile_source
        compile_source(toolchain, self._arguments, _plain_includes(flags), path, output, self._runner)

    def _coverage_names(self, base: str) -> List[Flag]:
        """Or g++ would write the notes and the counts beside the temporary object."""
        if self._toolchain.uses_nvcc() and self._arguments.last('--?coverage|-ftest-coverage|-fprofile-arcs'):
            return [Flag('-dumpbase', os.path.abspath(base))]
        return []

    def _objects(self) -> List[str]:
        arguments = self._arguments
        program = arguments.output or 'a.out'
        flags = arguments.flags + [Flag('-c')]
        if arguments.last('-MM?D'):
            flags += [] if arguments.last('-M[QT]') else [Flag('-MT', program)]
            flags += [] if arguments.last('-MF') else [Flag('-MF', program + '.d')]
        objects = []
        for source in arguments.sources:
            stem = os.path.splitext(os.path.basename(source.path))[0]
            objects.append(self._runner.new_path(stem + '.o'))
            self._compile(source, flags + self._coverage_names(f'{program}-{stem}'), objects[-1])
        return objects

    def _libraries(self) -> List[str]:
        link, folder = self._arguments.link, self._installation.library_folder
        if '-r' in link:
            return ['-nostdlib']
        libraries = [] if SYSTEM_LIBRARY_FOLDER.fullmatch(folder) else [f'-L{folder}', '-Xlinker', f'-rpath={folder}']
        libraries += self._installation.libraries + (['-fopenmp'] if '-static' in link or '-static-pie' in link else [])
        return libraries + self._toolchain.vendor_libraries()

    def _compile_and_link(self) -> None:
        """The host compiler links, so that objects of any compiler can join."""
        arguments = self._arguments
        if self._toolchain.backend == 'host':
            inputs = words_of(arguments.flags) + _with_languages(arguments.sources)
            inputs += (['-x', 'none'] if arguments.sources else []) + arguments.link
        else:
            inputs = device_link.with_gpu_code(self._toolchain, self._objects() + arguments.link, self._runner)
            inputs = arguments.flags_for_linking() + inputs
        self._runner.run_compiler(
            self._toolchain.host, inputs + self._libraries() + (['-o', arguments.output] if arguments.output else []))
