"""Says in nvcc's words what g++'s flags mean, and compiles with it."""
import os
import re
import shlex
import subprocess
from typing import List, Optional

from . import dropped_code, formats
from .arguments import OPTIMIZATION, Arguments, Flag
from .errors import CommandFailed, UsageError
from .process import Runner, answer_of, report
from .ptx import Module
from .toolchain import Toolchain

STANDARD_YEARS = {'0x': '11', '1y': '14', '1z': '17', '2a': '20', '2b': '23', '2c': '26'}
# nvcc's own output is not pedantic, and its objects cannot be optimized at link time.
LEFT_OUT = re.compile(r'-(Wpedantic|pedantic(-errors)?|Werror=pedantic|flto.*|include-pch|Werror|Wno-error|std=.*)')
OWN_ERRORS = re.compile(
    r'-Werror=(all-warnings|cross-execution-space-call|default-stream-launch|ext-lambda-captures-this'
    r'|missing-launch-bounds)')
# nvcc would take these for its own, or take their values for files.
FOR_HOST_COMPILER = re.compile(
    r'-(Werror=.*|g(?!en).+|-param=.*|B|Xassembler|Xclang|Xpreprocessor|aux-info|dump.*|mllvm|target|time'
    r'|i(dirafter|multilib|prefix|quote|sysroot|withprefix.*))|' + OPTIMIZATION)
# nvcc hands these to the host compiler, and compiles the GPU's code as if they were absent.
CHANGES_TYPES = r'-f(short-enums|short-wchar|pack-struct(=.*)?|unsigned-char|no-signed-char)'
# These choose what nvcc writes, where, and how well optimized.
ABOUT_OUTPUT = re.compile(
    r'-(c|G|S|v|ptx|cubin|fatbin|fsyntax-only|M[DFPQT]|MMD|dlto|-?(keep|save-temps|time|dopt|res(ource)?-usage).*'
    r'|-device-debug|Xcicc=-O\d|(gencode|arch|code|Ofc)=.*'
    r'|-(generate-code|gpu-architecture|gpu-code|Ofast-compile)=.*)')


def _one_item(text: str) -> str:
    """nvcc reads most values as lists, separated by commas."""
    return re.sub(r'([\\,"])', r'\\\1', text)


def _to_host_compiler(flag: Flag) -> List[str]:
    """nvcc runs it through a shell."""
    return ['-Xcompiler=' + _one_item(shlex.quote(word)) for word in flag.words()]


def _rule_targets(flags: List[Flag]) -> List[str]:
    """nvcc takes one -MT, and no -MQ."""
    targets = [re.sub(r'([ #])', r'\\\1', value.replace('$', '$$')) if name == '-MQ' else value
               for name, value in flags if name in ('-MQ', '-MT') and value]
    return ['-MT', ' '.join(targets)] if targets else []


def _translate(flag: Flag, host_writes_rules: bool) -> List[str]:
    if flag.value and flag.value.startswith('='):
        flag = Flag(flag.name, flag.value[1:])  # nvcc's own spelling, as in -isystem=FOLDER
    name, value = flag.name, flag.value or ''
    if LEFT_OUT.fullmatch(name):
        return []
    if name in ('-D', '-U'):
        # A build that was written for nvcc has escaped its commas already.
        value = re.sub(r'(?<!\\)\\,', ',', value)
        # nvcc puts it between double quotes for a shell, and escapes only those.
        return [name + _one_item(re.sub(r'([\\$`])', r'\\\1', value))]
    if name in ('-I', '-isystem'):
        is_list_of_folders = ',' in value and not os.path.exists(value)
        return flag.words() if is_list_of_folders else _to_host_compiler(flag)
    if name in ('-include', '-imacros'):
        return ['-include', _one_item(value) if os.path.exists(value) else value]
    if name.startswith('-M') and host_writes_rules:
        return _to_host_compiler(flag)
    if name in ('-MQ', '-MT'):
        return []
    if name == '-S':
        return ['-c', '-Xcompiler=-S']
    if name == '-fsyntax-only':
        return ['-c']
    has_shell_syntax = re.match(r'-[Wfm]|--sysroot', name) and shlex.quote(name) != name
    if has_shell_syntax or (FOR_HOST_COMPILER.fullmatch(name) and not OWN_ERRORS.fullmatch(name)):
        return _to_host_compiler(flag)
    return flag.words()


def _standard(arguments: Arguments, nvcc: str) -> str:
    given = arguments.last('-std=.*')
    year = given.rpartition('+')[2]
    standard = 'c++' + STANDARD_YEARS.get(year, year)
    if standard not in ('c++17', 'c++20') and f"'{standard}'" not in answer_of([nvcc, '--help']):
        raise UsageError(f'this nvcc does not have {given}; use -std=c++20, or --cuda-compiler=clang')
    return '-std=' + standard


def base_command(toolchain: Toolchain) -> List[str]:
    """nvcc with its host compiler, which cannot have a wrapper."""
    return [toolchain.nvcc] + ([] if toolchain.host[-1] == 'c++' else ['-ccbin', toolchain.host[-1]])


def architecture_flags(toolchain: Toolchain) -> List[str]:
    return ['-gencode=arch={1},code=[{0},{1}]'.format(name, name.replace('sm', 'compute'))
            for name in toolchain.architectures]


def _command(toolchain: Toolchain, arguments: Arguments, flags: List[Flag]) -> List[str]:
    # Without the two flags after the lambdas', nvcc only warns of a call that the GPU cannot make, and drops the loop.
    command = base_command(toolchain) + [
        '-x', 'cu', '--extended-lambda', '--expt-relaxed-constexpr', '-Werror=cross-execution-space-call',
        '-forward-unknown-to-host-compiler', _standard(arguments, toolchain.nvcc)]
    if arguments.cross_file_calls:
        command.append('-rdc=true')
    if arguments.last('-ffp-contract=.*') == '-ffp-contract=off' and not arguments.last('--?fmad=.*'):
        command.append('-fmad=false')
    # nvcc has no -MG, and writes no rule beside preprocessed text.
    host_writes_rules = bool(arguments.last('-E|-MG'))
    command += [word for flag in flags for word in _translate(flag, host_writes_rules)]
    if not host_writes_rules:
        return command + _rule_targets(flags)
    return command + ([] if arguments.last('-E') else ['-E'])


class _UnoptimizedCompilation:
    """Compiles the GPU's code once more, beside the real compilation, to where dropped code can still be seen."""

    def __init__(self, command: List[str], architecture: str, runner: Runner) -> None:
        self._ptx = runner.new_path('unoptimized.ptx')
        self._log = self._ptx + '.log'
        command = command + ['-arch=' + architecture.replace('sm', 'compute'), '-ptx', '-lineinfo', '-Xcicc=-O0',
                             '--disable-warnings', '-o', self._ptx]
        runner.show(command)
        with open(self._log, 'wb') as log:
            self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def wait(self) -> None:
        self._process.wait()

    def problems(self, source: str) -> List[str]:
        succeeded = self._process.wait() == 0 and os.path.exists(self._ptx)
        with open(self._ptx if succeeded else self._log, 'rb') as file:
            text = os.fsdecode(file.read())
        if succeeded:
            module = Module(text)
            return dropped_code.find(module) + formats.find(text, module)
        return [f'{source}: {dropped_code.SEVERITY}: cannot check whether nvcc drops code; -Wno-dropped-code turns the '
                f'check off\n{text}']


def _report_problems(problems: List[str], arguments: Arguments, output: Optional[str]) -> None:
    failed = False
    for problem in sorted(set(problems), key=problems.index):
        is_error = dropped_code.SEVERITY in problem and arguments.dropped_code_is_error(
            dropped_code.may_be_harmless(problem))
        report(problem.replace(dropped_code.SEVERITY, 'error' if is_error else 'warning'))
        failed |= is_error
    if failed:
        # Or make would take it for built.
        if output and os.path.isfile(output):
            os.remove(output)
        raise CommandFailed(1)


def compile_source(toolchain: Toolchain, arguments: Arguments, flags: List[Flag], source: str, output: Optional[str],
                   runner: Runner) -> None:
    stem = os.path.splitext(os.path.basename(source))[0]
    if arguments.last('-fsyntax-only'):
        output = os.devnull
    elif output is None and not arguments.only_preprocesses() and not arguments.last('-ptx|-cubin|-fatbin'):
        output = stem + ('.s' if arguments.last('-S') else '.o')

    if arguments.last(CHANGES_TYPES):
        report(f"{source}: warning: nvcc applies {arguments.last(CHANGES_TYPES)} to the CPU's code only, so a GPU may "
               'read other values; leave it out, or use --cuda-compiler=clang')
    command = _command(toolchain, arguments, flags) + architecture_flags(toolchain)
    if arguments.warnings_are_errors():
        command += ['-Werror=all-warnings', '-Xcompiler=-Werror']
    checks = []
    if arguments.check_dropped_code and not arguments.only_preprocesses() and not arguments.last('--?dryrun'):
        same_code = _command(toolchain, arguments, [flag for flag in flags if not ABOUT_OUTPUT.fullmatch(flag.name)])
        checks = [_UnoptimizedCompilation(same_code + [source], name, runner) for name in toolchain.architectures]
    try:
        runner.run(command + [source] + (['-o', output] if output else []))
    finally:
        for check in checks:
            check.wait()
    _report_problems([problem for check in checks for problem in check.problems(source)], arguments, output)
