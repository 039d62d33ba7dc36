"""Turns Fortran into LLVM's assembly language, once for all GPUs.

Flang compiles it as for this machine's CPU. Its GPU targets lack complex arguments and the IEEE modules, and this
way every type has the CPU's layout. All that a kernel calls is then inlined, so no calling convention remains.
"""
import os
import re
from typing import Dict, Iterator, List

from . import findings
from .findings import Finding
from .objects import Variable
from .programs import Llvm
from .workshop import Workshop, own_file, read
from .wrappers import Wrappers

# What both vendors' libraries have, under these names.
MATHS = ('acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc erfcx exp exp2 exp10 expm1 fmod hypot ilogb j0 j1 ldexp '
         'lgamma log log10 log1p log2 pow sin sinh tan tanh tgamma y0 y1').split()
# LLVM would make calls of these, to libraries that GPUs lack.
REPLACED_INTRINSICS = r'@llvm\.((?:powi|l?lround)\.[if]\d+\.[if]\d+)'

COPYING = 'Write it as a loop'
REASONS = [
    (r'malloc|free|realloc|llvm\.stacksave.*', findings.RUN_TIME_SIZE),
    (r'_FortranAAssign\w*', f'assigns arrays that may overlap, which needs a temporary copy. {COPYING}'),
    (r'_FortranA(Copy\w+Assign|IsContiguous\w*|ShallowCopy\w*)', 'passes an array that may have gaps where one without is '
     'expected, which needs a copy. Give the dummy argument an assumed shape, as in a(:)'),
    (r'_FortranA\w*ArrayConstructor\w*', f'has an array constructor with arrays in it, which needs the Fortran runtime. {COPYING}'),
    (r'_FortranAInitializeArray', 'has an array of a type with initial values, which needs the Fortran runtime. Assign the values'),
    (r'_FortranA(\w+?)(Dim)?(Real|Integer|Complex|Logical)?\d*', r'calls "\1" in the Fortran runtime, which a GPU lacks. ' + COPYING),
    (r'%.*', 'calls a procedure that is known only at run time. Call it by its name'),
    (r'(.*)', r'calls "\1", which has no code for a GPU'),
]


def maths_function(symbol: str) -> List[str]:
    """Its name in MATHS and its width, as in ['exp', '32'], or nothing."""
    intrinsic = re.fullmatch(r'llvm\.(\w+)\.f(32|64)(\.i32)?', symbol)
    plain = symbol.rpartition('gpurt_vendor_')[2]
    candidates = [[intrinsic.group(1), intrinsic.group(2)]] if intrinsic else [[plain, '64'], [re.sub('f$', '', plain), '32']]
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
        return Finding(path or self._fallback, int(self._field(location, 'line') or 1), self._field(procedure, 'name'), problem)


def _findings_in(module: str, variables: Dict[str, Variable], places: _Places) -> Iterator[Finding]:
    for body in re.findall(r'^define .*?^}', module, re.M | re.S):
        pointing = {'@' + symbol: variable for symbol, variable in variables.items()}
        for instruction in body.splitlines():
            callee = re.search(r'\bcall [^@%]*?(?:@|(?=%[\w.]+\())([\w.%$]+)\(', instruction)
            offset = re.match(r' *(%[\w.]+) = getelementptr [^@]*?ptr ([@%][\w.]+)', instruction)
            store = re.match(r' *store .*, ptr [^@%]*([@%][\w.]+)', instruction)
            if offset and offset.group(2) in pointing:
                pointing[offset.group(1)] = pointing[offset.group(2)]
            elif store and store.group(1) in pointing:
                yield places.finding(instruction, findings.changes(pointing[store.group(1)].name))
            elif re.search(r'= alloca .*, i\d+ %', instruction):
                yield places.finding(instruction, findings.RUN_TIME_SIZE)
            elif callee and not maths_function(callee.group(1)) and not re.match(r'llvm\.(?!stacksave)', callee.group(1)):
                matches = ((re.fullmatch(pattern, callee.group(1)), reason) for pattern, reason in REASONS)
                yield places.finding(instruction, next(found.expand(reason) for found, reason in matches if found))


def _translate(shop: Workshop, llvm: Llvm, path: str, module_folder: str) -> str:
    arguments = shop.arguments
    language = [re.sub(r'length-(\w+)', r'length=\1', flag) for flag in arguments.language]
    # Flang's tags say that two dummy arguments never overlap, which is false between two inlined calls. The
    # noalias of -O3 says the same safely.
    flags = ['-O3', '-mllvm', '-disable-fir-alias-tags', '-mllvm', '-disable-tbaa', '-fstack-arrays', '-w',
             '-debug-info-kind=line-tables-only', *arguments.contraction(), *language, *arguments.preprocessor]
    output = shop.new_path('fortran.ll')
    shop.run([llvm.flang, '-fc1', '-emit-llvm', *flags, path, '-o', output], module_folder)
    return shop.write('fortran.ll', re.sub(REPLACED_INTRINSICS, r'@gpurt.\1', read(output)))


def compile_callers(shop: Workshop, llvm: Llvm, files: List[str], wrappers: Wrappers, variables: Dict[str, Variable]) -> str:
    """Gives a module in which the callers need nothing but maths functions. It refuses kernels that need more."""
    module_folder = shop.new_folder()
    parts = [_translate(shop, llvm, path, module_folder) for path in files]
    source = shop.write('callers.cpp', read(own_file('fortran_runtime.hpp')) + wrappers.callers())
    parts.append(shop.make('callers.bc', [llvm.program('clang'), '-c', '-emit-llvm', '-std=c++17', '-O1', '-fno-exceptions', '-w',
                                          '-fno-math-errno', '-fno-strict-aliasing', '-fno-stack-protector', '-ffp-contract=off',
                                          *shop.include_flags, source]))
    linked = shop.make('linked.bc', [llvm.program('llvm-link'), '--suppress-warnings', *parts])
    inlined = shop.make('inlined.ll', [
        llvm.program('opt'), '-S', '-passes=internalize,globaldce,forceattrs,always-inline,thinlto-pre-link<O2>',
        '-force-attribute=alwaysinline', '-internalize-public-api-list=' + ','.join(wrappers.caller_names + list(variables)), linked])
    module = read(inlined)
    findings.refuse(_findings_in(module, variables, _Places(module, files)))
    return read(shop.make('stripped.ll', [llvm.program('opt'), '-S', '-strip-debug', inlined]))
