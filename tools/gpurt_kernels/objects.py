"""Joins the code for every target into one object, with the tables of <gpurt/abi.h> that announce it."""

import os
import re
from typing import Dict, List, NamedTuple

from . import programs
from .workshop import Workshop

SYMBOL_LIST = 'gpurt_symbols'  # as gpurt-kernel-compiler names it


class Symbol(NamedTuple):
    kind: str  # nm's letter
    size: int


class Variable(NamedTuple):
    name: str
    symbol: str  # in gfortran's code
    gpu_symbol: str
    size: int


class Kernel(NamedTuple):
    name: str
    parameters: List[str]  # empty for C++
    variables: List[Variable]


class Code(NamedTuple):
    target: str
    checks_bounds: bool
    path: str  # for the host, an object


class Unit(NamedTuple):
    """Kernels that were compiled together."""

    files: List[str]
    kernels: List[Kernel]
    codes: List[Code]
    flags: List[str]
    shares_symbols: bool = False  # the rest of the program can use what its usual code for the CPU defines


def symbols_of(shop: Workshop, path: str) -> Dict[str, Symbol]:
    lines = (line.split() for line in shop.output_of([programs.binutil('nm'), '-P', path]).splitlines())
    return {words[0]: Symbol(words[1], int(words[3], 16) if len(words) > 3 else 0) for words in lines}


def _literal(text: str) -> str:
    return (
        '"'
        + ''.join(
            chr(byte) if re.match(r'[\w ,.()/<>:-]', chr(byte), re.A) else f'\\{byte:03o}' for byte in os.fsencode(text)
        )
        + '"'
    )


class _Table:
    def __init__(self, shop: Workshop) -> None:
        self._shop = shop
        self._lines = ['#include <gpurt/abi.h>']
        self._objects: List[str] = []
        self._own_symbols: List[str] = []
        self._weak_symbols: List[str] = []

    def add(self, unit: Unit) -> None:
        copies = {variable.symbol: self._new_symbol('char') for kernel in unit.kernels for variable in kernel.variables}
        codes = [
            f'{{{_literal(code.target)}, {int(code.checks_bounds)}, {self._image(unit, code, copies)}}}'
            for code in unit.codes
        ]
        kernels = []
        for kernel in unit.kernels:
            variables = [
                f'{{{_literal(each.name)}, {_literal(each.gpu_symbol)}, {self._existing(each.symbol)}, '
                f'{copies[each.symbol]}, {each.size}}}'
                for each in kernel.variables
            ]
            parameters = (
                self._list('char* const', [_literal(each) for each in kernel.parameters], '0')
                if kernel.parameters
                else '0'
            )
            kernels.append(f'{{{_literal(kernel.name)}, {parameters}, {self._list("gpurt_abi_variable", variables)}}}')
        flags = ' | '.join('GPURT_ABI_UNIT_' + flag for flag in unit.flags) or '0'
        name = self._list(
            'gpurt_abi_kernel_unit',
            [
                f'{{GPURT_ABI_KERNEL_FORMAT, {flags},'
                f' {_literal(" ".join(os.path.basename(file) for file in unit.files))},'
                f' {self._list("gpurt_abi_linked_kernel", kernels)}, {self._list("gpurt_abi_code", codes)}}}'
            ],
        )
        # The priority puts it ahead of the application's initializers.
        self._lines.append(
            f'__attribute__((constructor(102))) static void add_{name}(void) {{ gpurt_abi_add_kernels({name}); }}'
        )

    def link(self, output: str) -> None:
        shop = self._shop
        table = shop.make(
            'table.o',
            [
                programs.c_compiler(),
                '-c',
                '-fPIC',
                *shop.include_flags,
                shop.write('table.c', '\n'.join(self._lines) + '\n'),
            ],
        )
        joined = shop.make('joined.o', [programs.binutil('ld'), '-r', table, *self._objects])
        changes = [f'--localize-symbol={name}' for name in self._own_symbols]
        changes += [f'--weaken-symbol={name}' for name in self._weak_symbols]
        shop.run_compiler([programs.binutil('objcopy')], changes + [joined, output])

    def _new_name(self) -> str:
        return f'gpurt_part{len(self._lines)}'

    def _list(self, element: str, entries: List[str], end: str = '{0}') -> str:
        name = self._new_name()
        self._lines.append(f'static const {element} {name}[] = {{{", ".join(entries + [end])}}};')
        return name

    def _existing(self, symbol: str) -> str:
        name = self._new_name()
        self._lines.append(f'extern char {name}[] __asm__({_literal(symbol)});')
        return name

    def _new_symbol(self, element: str) -> str:
        name = self._new_name()
        self._lines.append(f'extern {element} {name}[];')
        self._own_symbols.append(name)
        return name

    def _image(self, unit: Unit, code: Code, copies: Dict[str, str]) -> str:
        if code.target == 'host':
            return self._add_object(code, unit.shares_symbols and not code.checks_bounds, copies) + ', 0'
        name = self._new_name()
        assembly = f'.pushsection .rodata\n.balign 16\n{name}:\n.incbin {_literal(code.path)}\n.popsection'
        self._lines.append(
            f'extern const char {name}[] __attribute__((visibility("hidden"))); __asm__({_literal(assembly)});'
        )
        return f'{name}, {os.path.getsize(code.path)}'

    def _add_object(self, code: Code, shared: bool, copies: Dict[str, str]) -> str:
        """Hides all that another unit or another object may define too, and gives the name of its list."""
        shop = self._shop
        renamed = {SYMBOL_LIST: self._new_symbol('const gpurt_abi_symbol'), **({} if shared else copies)}
        # Inline functions of two sources may have one name, and the linker must not take them for one.
        whole = shop.make('whole.o', [programs.binutil('ld'), '-r', '-d', '--force-group-allocation', code.path])
        symbols = symbols_of(shop, whole)
        # objcopy hides a unique symbol only once it is weak.
        shop.run_compiler(
            [programs.binutil('objcopy')],
            [f'--weaken-symbol={name}' for name, symbol in symbols.items() if symbol.kind == 'u'] + [whole],
        )
        defined = [name for name, symbol in symbols.items() if symbol.kind in 'TDBRVWu' and name not in renamed]
        # The program may compile the same modules itself. Its definitions then serve the kernels too.
        kept = [name for name in defined if shared and not re.match(r'gpurt_(signatures|\w+_\d+)$|_Z', name)]
        # A common block with values would then lose to one without.
        self._weak_symbols += [name for name in kept if not (symbols[name].kind == 'D' and name.endswith('_'))]
        changes = [f'--redefine-sym={old}={new}' for old, new in renamed.items()]
        changes += [f'--localize-symbol={name}' for name in set(defined) - set(kept)]
        self._objects.append(shop.new_path('hidden.o'))
        shop.run_compiler([programs.binutil('objcopy')], sorted(changes) + [whole, self._objects[-1]])
        return renamed[SYMBOL_LIST]


def link(shop: Workshop, units: List[Unit], output: str) -> None:
    table = _Table(shop)
    for unit in units:
        table.add(unit)
    table.link(output)
