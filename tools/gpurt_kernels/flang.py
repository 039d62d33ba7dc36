"""Turns Fortran into LLVM's assembly language, once for all GPUs.

Flang compiles it as for this machine's CPU. Its GPU targets lack complex arguments and the IEEE modules, and this
way every type has the CPU's layout. All that a kernel calls is then inlined, so no calling convention remains.
"""

import os
import re
from typing import Dict, Iterator, List, Match, Set, Tuple

from gpurt_cxx.errors import CommandFailed
from gpurt_cxx.process import report

from . import findings
from .findings import Finding
from .objects import Kernel
from .programs import Llvm
from .workshop import Workshop, own_file, read
from .wrappers import Wrappers

# What both vendors' libraries have, under these names.
MATHS = (
    'acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc erfcx exp exp2 exp10 expm1 fmod hypot ilogb j0 j1'
    ' ldexp lgamma log log10 log1p log2 pow sin sinh tan tanh tgamma y0 y1'
).split()
# LLVM would make calls of these, to libraries that GPUs lack.
REPLACED_INTRINSICS = r'@llvm\.((?:powi|l?lround)\.[if]\d+\.[if]\d+)'

# In Flang's names, F starts a procedure and E a variable.
SAVED_LOCAL = r'@_Q\w*F\w*E\w+'

COPYING = 'Write it as a loop'
REASONS = [
    (r'malloc|free|realloc', findings.RUN_TIME_SIZE),
    (
        r'_FortranAAssign\w*',
        f'assigns sections that may overlap and differ in their strides, which needs a temporary copy. {COPYING}',
    ),
    (
        r'_FortranA(Copy\w+Assign|IsContiguous\w*|ShallowCopy\w*)',
        (
            'passes an array that may have gaps where one without is '
            'expected, which needs a copy. Give the dummy argument an assumed shape, as in a(:)'
        ),
    ),
    (
        r'_FortranA\w*ArrayConstructor\w*',
        f'has an array constructor with arrays in it, which needs the Fortran runtime. {COPYING}',
    ),
    (
        r'_FortranAInitializeArray',
        'has an array of a type with initial values, which needs the Fortran runtime. Assign the values',
    ),
    (
        r'_FortranA(\w+?)(Dim)?(Real|Integer|Complex|Logical)?\d*',
        r'calls "\1" in the Fortran runtime, which a GPU lacks. ' + COPYING,
    ),
    (r'%.*', 'calls a procedure that is known only at run time. Call it by its name'),
    (r'(.*)', r'calls "\1", which has no code for a GPU'),
]


def maths_function(symbol: str) -> List[str]:
    """Its name in MATHS and its width, as in ['exp', '32'], or nothing."""
    intrinsic = re.fullmatch(r'llvm\.(\w+)\.f(32|64)(\.i32)?', symbol)
    plain = symbol.rpartition('gpurt_vendor_')[2]
    candidates = (
        [[intrinsic.group(1), intrinsic.group(2)]] if intrinsic else [[plain, '64'], [re.sub('f$', '', plain), '32']]
    )
    return next((candidate for candidate in candidates if candidate[0] in MATHS), [])


class _Places:
    """The lines of Fortran that instructions came from."""

    def __init__(self, module: str, files: List[str]) -> None:
        self._nodes = dict(re.findall(r'^(!\d+) = (.*)', module, re.M))
        self._fallback = files[0]

    def _field(self, node: str, name: str) -> str:
        found = re.search(rf'\b{name}: ("[^"]*"|[^,)]*)', self._nodes.get(node, ''))
        text = found.group(1).strip('"') if found else ''
        return os.fsdecode(re.sub(rb'\\(\w\w)', lambda code: bytes([int(code.group(1), 16)]), os.fsencode(text)))

    def finding(self, instruction: str, problem: str) -> Finding:
        location = ''.join(re.findall(r'!dbg (!\d+)', instruction))
        scope = procedure = self._field(location, 'scope')
        while procedure and 'DISubprogram' not in self._nodes[procedure]:
            procedure = self._field(procedure, 'scope')
        file = self._field(scope, 'file')
        path = os.path.join(self._field(file, 'directory'), self._field(file, 'filename'))
        return Finding(
            path or self._fallback, int(self._field(location, 'line') or 1), self._field(procedure, 'name'), problem
        )


def _changed_pointer(instruction: str) -> str:
    found = re.search(
        r'^ *store .*, ptr [^@%]*([@%][\w.]+)|@llvm\.mem(?:cpy|move|set)[\w.]*\([^@%]*([@%][\w.]+)', instruction
    )
    return (found.group(1) or found.group(2)) if found else ''


def _problems_with_variables(body: str, mutable: Set[str], copied: Set[str]) -> Iterator[Tuple[str, str]]:
    """Each with its instruction. What the library does not copy would silently keep its initial value on a GPU."""
    pointing = {symbol: symbol for symbol in mutable}
    for instruction in body.splitlines():
        operands = [pointing[name] for name in re.findall(r'[@%][\w.]+', instruction) if name in pointing]
        derived = re.match(r' *(%[\w.]+) = (getelementptr|phi|select) ', instruction)
        if derived and operands:
            pointing[derived.group(1)] = operands[0]
        if _changed_pointer(instruction) in pointing:
            yield instruction, findings.changes(_variable_name(pointing[_changed_pointer(instruction)]))
        elif (
            operands
            and operands[0][1:] not in copied
            and not re.match(SAVED_LOCAL, operands[0])
            and '!dbg' in instruction
        ):
            problem = f'reads the variable "{_variable_name(operands[0])}", which cannot be copied to a GPU'
            yield instruction, problem + '. Make it a module variable of a constant size, or pass it as an argument'


def _variable_name(symbol: str) -> str:
    return symbol.lstrip('@').rpartition('E')[2]


def _problems_with_calls(body: str) -> Iterator[Tuple[str, str]]:
    for instruction in body.splitlines():
        callee = re.search(r'\bcall [^@%]*?(?:@|(?=%[\w.]+\())([\w.%$]+)\(', instruction)
        if re.search(r'= alloca .*, i\d+ %', instruction):
            yield instruction, findings.RUN_TIME_SIZE
        elif callee and not maths_function(callee.group(1)) and not callee.group(1).startswith('llvm.'):
            matches = ((re.fullmatch(pattern, callee.group(1)), reason) for pattern, reason in REASONS)
            yield instruction, next(found.expand(reason) for found, reason in matches if found)


def _findings_in(module: str, mutable: Set[str], kernels: Dict[str, Kernel], places: _Places) -> Iterator[Finding]:
    """`kernels` are by the names of their callers."""
    for name, body in re.findall(r'^define [^@]*@([\w.]+)(.*?)^}', module, re.M | re.S):
        copied = {variable.gpu_symbol for variable in kernels[name].variables} if name in kernels else set()
        for instruction, problem in [*_problems_with_calls(body), *_problems_with_variables(body, mutable, copied)]:
            yield places.finding(instruction, problem)


def _translate(shop: Workshop, llvm: Llvm, path: str, module_folder: str) -> str:
    arguments = shop.arguments
    language = [re.sub(r'length-(\w+)', r'length=\1', flag) for flag in arguments.language]
    # Flang's tags say that two dummy arguments never overlap, which is false between two inlined calls. The
    # noalias of -O3 says the same safely.
    flags = [
        '-O3',
        '-mllvm',
        '-disable-fir-alias-tags',
        '-mllvm',
        '-disable-tbaa',
        '-fstack-arrays',
        '-w',
        '-debug-info-kind=line-tables-only',
        *arguments.contraction(),
        *language,
        *arguments.preprocessor,
    ]
    output = shop.new_path('fortran.ll')
    try:
        shop.run([llvm.flang, '-fc1', '-emit-llvm', *flags, path, '-o', output], module_folder)
    except CommandFailed:
        report(
            f'gpurt-kernels: Flang, which compiles for GPUs, refuses {path}. Write standard Fortran, or move that part'
        )
        raise
    return shop.write('fortran.ll', re.sub(REPLACED_INTRINSICS, r'@gpurt.\1', read(output)))


def _with_fixed_frames(module: str) -> str:
    """Flang makes some small temporaries where they are used. At a function's start, they can become registers."""

    def hoisted(function: Match[str]) -> str:
        head, body = function.groups()
        fixed = r'^ *%[\w.]+ = alloca (?!.*, i\d+ %).*\n'
        return head + ''.join(re.findall(fixed, body, re.M)) + re.sub(fixed, '', body, flags=re.M)

    module = re.sub(r'= (tail )?call ptr @llvm\.stacksave.*', '= inttoptr i64 0 to ptr', module)
    module = re.sub(r'.*call void @llvm\.stackrestore.*\n', '', module)
    return re.sub(r'^(define .*\n.*:\n)((?:.*\n)*?)(?=^})', hoisted, module, flags=re.M)


def compile_callers(shop: Workshop, llvm: Llvm, files: List[str], wrappers: Wrappers, kernels: List[Kernel]) -> str:
    """Gives a module in which the callers need nothing but maths functions. It refuses kernels that need more."""
    module_folder = shop.new_folder()
    parts = [_translate(shop, llvm, path, module_folder) for path in files]
    # Until they have been looked at, the optimizer must not take any for a constant.
    mutable = {name for part in parts for name in re.findall(r'^(@\w+) = (?:\w+ )*?global ', read(part), re.M)}
    public = shop.write('public', '\n'.join(wrappers.caller_names + sorted(name[1:] for name in mutable)))
    source = shop.write('callers.cpp', read(own_file('fortran_runtime.hpp')) + wrappers.callers())
    parts.append(
        shop.make(
            'callers.bc',
            [
                llvm.program('clang'),
                '-c',
                '-emit-llvm',
                '-std=c++17',
                '-O1',
                '-fno-exceptions',
                '-w',
                '-fno-math-errno',
                '-fno-strict-aliasing',
                '-fno-stack-protector',
                '-ffp-contract=off',
                *shop.include_flags,
                source,
            ],
        )
    )
    linked = shop.make('linked.bc', [llvm.program('llvm-link'), '--suppress-warnings', *parts])
    named = read(shop.make('named.ll', [llvm.program('opt'), '-S', '-passes=instnamer', linked]))
    linked = shop.write('linked.ll', _with_fixed_frames(named))
    inlined = shop.make(
        'inlined.ll',
        [
            llvm.program('opt'),
            '-S',
            '-passes=internalize,globaldce,forceattrs,always-inline,thinlto-pre-link<O2>',
            '-force-attribute=alwaysinline',
            '-internalize-public-api-file=' + public,
            linked,
        ],
    )
    module = read(inlined)
    findings.refuse(_findings_in(module, mutable, dict(zip(wrappers.caller_names, kernels)), _Places(module, files)))
    return read(shop.make('stripped.ll', [llvm.program('opt'), '-S', '-strip-debug', inlined]))
