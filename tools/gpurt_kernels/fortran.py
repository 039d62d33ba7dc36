"""Kernels in Fortran. gfortran gives their signatures, shows what they reach, and compiles them for the CPU."""

import filecmp
import glob
import os
import re
import shutil
from typing import Dict, Iterator, List

from gpurt_cxx.errors import UsageError

from . import findings, flang, gpu, ordering, programs
from .declarations import Scope, scopes_in
from .findings import Finding
from .objects import Code, Kernel, Symbol, Unit, Variable, symbols_of
from .statements import Examined, Procedure, Reach, procedures_in, variable_name
from .workshop import Workshop, read
from .wrappers import Unfit, Wrappers, is_kernel

INTRINSIC_MODULES = r'(__)?iso_\w+|ieee_\w+'


def _gpu_symbol(symbol: str) -> str:
    """Flang's name for what gfortran calls so. They agree on common blocks and on bind(c)."""
    found = re.fullmatch(r'__([\w.]+?)_MOD_(\w+)', symbol)
    return f'_QM{found.group(1).replace(".", "S")}E{found.group(2)}' if found else symbol


class Program:
    """All the Fortran files of one run."""

    def __init__(self, shop: Workshop) -> None:
        self._shop = shop
        arguments = shop.arguments
        self._llvm = programs.required_llvm(arguments.gpus) if arguments.gpus else programs.find_llvm()
        self._gfortran = programs.gfortran()
        folders = arguments.include_folders()
        self._files = ordering.in_order([os.path.abspath(path) for path in arguments.fortran_files], folders)
        self.included = [file for path in self._files for file in ordering.included_by(path, folders)]
        # gfortran looks for modules in its working directory first, and so never takes one from an older build.
        self._module_folder = shop.new_folder()
        self._scopes: List[Scope] = []
        self._procedures: List[Procedure] = []
        self._variables: Dict[str, Symbol] = {}
        for path in self._files:
            self._examine(path)

    def compile(self) -> Unit:
        wrappers = Wrappers()
        kernels = self._find_kernels(wrappers)
        shop = self._shop
        codes = []
        # Flang finds a few things more, and a file should fare alike whatever the targets.
        if self._llvm and (shop.arguments.gpus or self._llvm.can_check()):
            variables = sorted({variable.gpu_symbol for kernel in kernels for variable in kernel.variables})
            callers = flang.compile_callers(shop, self._llvm, self._files, wrappers, kernels)
            source = gpu.Source(shop.write('wrappers.cpp', wrappers.for_gpu()), wrappers.names, callers, variables)
            codes = gpu.compile_for_all(shop, self._llvm, source)
        return Unit(self._files, kernels, self._compile_for_cpu(wrappers) + codes, [], shares_symbols=True)

    def write_modules(self) -> None:
        """One that has not changed keeps its time, so that make rebuilds less."""
        folder = self._shop.arguments.module_folder
        os.makedirs(folder, exist_ok=True)
        for made in glob.glob(glob.escape(self._module_folder) + '/*.*mod'):
            target = os.path.join(folder, os.path.basename(made))
            if not os.path.exists(target) or not filecmp.cmp(made, target, shallow=False):
                shutil.copyfile(made, target)

    def _command(self, path: str, output: str, flags: List[str]) -> List[str]:
        arguments = self._shop.arguments
        return [
            self._gfortran,
            '-c',
            '-fPIC',
            '-frecursive',
            '-ffree-line-length-none',
            *arguments.language,
            *arguments.preprocessor,
            *flags,
            path,
            '-o',
            output,
        ]

    def _examine(self, path: str) -> None:
        shop = self._shop
        stem = shop.new_path('examined')
        # A kernel may take logicals of any kind, which gfortran would warn of.
        flags = [
            '-O0',
            '-ffrontend-optimize',
            '-fdump-fortran-original',
            f'-fdump-tree-cfg-lineno-asmname={stem}.cfg',
            '-fstack-usage',
            *shop.arguments.diagnostics,
            '-Wno-c-binding-type',
        ]
        self._scopes += scopes_in(shop.output_of(self._command(path, stem + '.o', flags), self._module_folder))
        symbols = symbols_of(shop, stem + '.o')
        if os.path.exists(stem + '.cfg'):
            self._procedures += procedures_in(Examined(path, read(stem + '.cfg'), read(stem + '.su'), symbols))
        # Three underscores mark the tables that gfortran makes for a derived type.
        self._variables.update(
            (name, symbol)
            for name, symbol in symbols.items()
            if (symbol.kind in 'BDC' or symbol.kind in 'bd' and '_MOD_' in name) and '_MOD___' not in name
        )

    def _find_kernels(self, wrappers: Wrappers) -> List[Kernel]:
        self._refuse_missing_modules()
        by_symbol = {procedure.symbol: procedure for procedure in self._procedures}
        kernels = []
        found: List[Finding] = []
        for scope in filter(is_kernel, self._scopes):
            procedure = by_symbol.pop(next(scope.visible(scope.name)).binding_label, None)
            if not procedure:
                continue
            reach = Reach(procedure, self._procedures, set(self._variables))
            found += reach.findings + list(self._check_variables(reach))
            variables = [
                each for each in self._plain_variables() if each.symbol in reach.reads or reach.calls_indirectly
            ]
            try:
                kernels.append(Kernel(procedure.symbol, wrappers.add(scope), variables))
            except Unfit as reason:
                found.append(procedure.finding(f'cannot be a kernel, since {reason}'))
        findings.refuse(found)
        if not kernels:
            raise UsageError(
                'the Fortran files have no kernel. A kernel is a bind(c) procedure whose first argument is an '
                'integer, its index'
            )
        return kernels

    def _plain_variables(self) -> List[Variable]:
        """Those that can be copied to a device."""
        return [
            Variable(variable_name(name), name, _gpu_symbol(name), symbol.size)
            for name, symbol in self._variables.items()
            if symbol.size != 0 and symbol.kind.isupper() and '.eq.' not in name and not self._holds_address(name)
        ]

    def _refuse_missing_modules(self) -> None:
        """gfortran may have found a compiled one, which has no code for a GPU."""
        given = {scope.name for scope in self._scopes}
        for scope in self._scopes:
            for module in sorted({each.module for each in scope.declarations if each.module} - given):
                if not re.fullmatch(INTRINSIC_MODULES, module):
                    raise UsageError(
                        f'"{scope.name}" uses the module {module}, which none of the files defines. Name its '
                        'source too, or move what needs it to a file without kernels'
                    )

    def _check_variables(self, reach: Reach) -> Iterator[Finding]:
        for symbol, place in reach.reads.items():
            name = variable_name(symbol)
            if self._holds_address(symbol):
                yield place._replace(
                    problem=(
                        f'reads the module variable "{name}", which is allocatable, is a pointer, or has '
                        'such a part. Give it a constant size, or pass it as an argument'
                    )
                )
            elif self._variables[symbol].kind.islower():
                yield place._replace(
                    problem=(
                        f'reads the private variable "{name}", which gfortran hides from gpurt. Make it '
                        'public and protected'
                    )
                )

    def _holds_address(self, symbol: str) -> bool:
        module, _, name = symbol[2:].rpartition('_MOD_')
        for scope in (scope for scope in self._scopes if scope.name == module and not scope.outer):
            for variable in scope.visible(name):
                parts = scope.derived_type(variable.type.kind) if variable.type.name == 'DERIVED' else variable
                return (
                    variable.has('ALLOCATABLE', 'POINTER', 'PROC-POINTER')
                    or variable.type.name == 'CLASS'
                    or parts.has('ALLOC-COMP', 'POINTER-COMP', 'PROC-POINTER-COMP')
                )
        return False

    def _compile_for_cpu(self, wrappers: Wrappers) -> List[Code]:
        """The link-time optimizer puts each kernel inside its loops. It does so only where their options agree."""
        shop = self._shop
        arguments = shop.arguments
        shared = [
            '-O3',
            '-fPIC',
            '-fno-math-errno',
            '-fcx-fortran-rules',
            '-fno-semantic-interposition',
            # On ARM and POWER, a kernel would otherwise read its own copy of a module variable, not the program's.
            '-fno-section-anchors',
            '-falign-loops=64',
            '-w',
            *arguments.cpu,
            *arguments.contraction(),
        ]
        source = shop.write('wrappers.cpp', wrappers.for_cpu())
        text = shop.ask_kernel_compiler('entries.cpp', ['surround', source, '', 'host', *wrappers.names])
        entries = shop.make(
            'entries.o',
            [self._gfortran, '-c', '-std=c++17', '-flto', '-fno-exceptions', '-fvisibility=hidden', *shared, text],
        )

        def joined(flags: List[str]) -> str:
            objects = [shop.new_path('fortran.o') for _ in self._files]
            for path, output in zip(self._files, objects):
                shop.run(self._command(path, output, shared + flags), self._module_folder)
            return shop.make(
                'cpu.o',
                [
                    self._gfortran,
                    '-r',
                    '-nostdlib',
                    '-flto',
                    '-flto-partition=one',
                    '-flinker-output=nolto-rel',
                    *shared,
                    entries,
                    *objects,
                ],
            )

        checked = joined(['-O1', '-fcheck=bounds'])
        shop.run(
            [programs.binutil('objcopy'), '--redefine-sym=_gfortran_runtime_error_at=gpurt_abi_fortran_fault', checked]
        )
        return [Code('host', False, joined(['-flto'])), Code('host', True, checked)]
