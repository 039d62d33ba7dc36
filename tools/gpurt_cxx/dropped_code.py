"""Describes the code that nvcc drops in silence.

With --expt-relaxed-constexpr, a loop may call any constexpr function. Where that function goes on to use something
that only the CPU has, nvcc writes a null pointer for its address, and the optimizer then deletes the path.
"""
import os
import re
from typing import List

from . import symbols
from .null_uses import NullUse, NullUses
from .ptx import Module, Place

SEVERITY = '\0severity\0'  # stands where the caller puts "warning" or "error"
# A right program never fails one of the standard library's own checks, such as that of std::array::at.
LIBRARY_CHECK = re.compile(r'\b(__throw_\w+|__glibcxx_(assert|requires_)\w*|_GLIBCXX_THROW\w*|_LIBCPP_ASSERT\w*)\b')
NULL = re.compile(r'\b(nullptr|NULL)\b')
OTHER_NULL = re.compile(r'((?<![=!<>])=|[?:]|return)\s*0\s*[;:,)]|\{\s*0?\s*\}')
# Numbers that start at zero, and temporaries that are passed on.
NOT_NULL = re.compile(r'\b(double|float|int|long|unsigned|size_t|u?int\d+_t|auto)\s+\w+\s*(=\s*0|\{\s*0?\s*\})'
                      r'|[(,]\s*[\w:]+\{\}')

CALL = 'calls a function that only the CPU has. nvcc drops it and the code around it, so a GPU gives wrong results'
CALL_REMEDY = 'mark the function that is called here GPURT_HOST_DEVICE, or keep the call out of loops'
PASSED_REMEDY = 'mark the function that is passed here GPURT_HOST_DEVICE, or pass a lambda'
NAMED_REMEDY = 'mark each function that is named here GPURT_HOST_DEVICE'
THROW = 'throws, which a GPU cannot. nvcc drops that branch, so a GPU goes on with wrong results'
THROW_REMEDY = 'use assert, or make the check before the loop'
COMPLEX = 'needs code that only the CPU has. nvcc drops it and the code around it, so a GPU gives wrong results'
COMPLEX_REMEDY = 'use gpurt::Complex in loops, or compile with --cuda-compiler=clang'
LIBRARY_REMEDY = ('if it calls a functor or an operator of yours, mark that GPURT_HOST_DEVICE; or else write a marked '
                  'function in its place, or try --cuda-compiler=clang')
VARIABLE = 'uses a variable that only the CPU has. nvcc puts a null pointer in its place, so the loop fails on a GPU'
VARIABLE_REMEDY = 'pass the value as an argument, or make it a local constexpr variable of the function'
NAMED_VARIABLE_REMEDY = 'return it by value, and not by its address, or pass it as an argument'


def _lines_from(place: Place) -> List[str]:
    try:
        with open(place.file, 'rb') as file:
            return os.fsdecode(file.read()).split('\n')[place.line - 1:] or ['']
    except OSError:
        return ['']


def _statement(place: Place) -> str:
    return ' '.join(_lines_from(place)[:8]).partition(';')[0]


def _quoted(place: Place) -> str:
    return f'{place.line:5} | {_lines_from(place)[0].rstrip()}'


def _call_by_program(module: Module, function: str) -> List[str]:
    """A note on a call that leads to the function from outside the standard library."""
    waiting, seen = [function], {function}
    for callee in waiting:
        for caller, place, _ in module.calls_of.get(callee, []):
            if not symbols.is_of_library(caller):
                return [f'{place.file}:{place.line}: note: called from here', _quoted(place)]
            if caller not in seen:
                seen.add(caller)
                waiting.append(caller)
    return []


def _describe(module: Module, use: NullUse) -> str:
    name = symbols.demangled([use.function])[use.function]
    if not use.is_call:
        cause, remedy = VARIABLE, NAMED_VARIABLE_REMEDY if use.is_named else VARIABLE_REMEDY
    elif use.is_named:
        cause, remedy = CALL, NAMED_REMEDY
    elif 'std::complex<' in name and symbols.is_of_library(use.function):
        cause, remedy = COMPLEX, COMPLEX_REMEDY
    elif symbols.is_of_library(use.function):
        cause, remedy = CALL, LIBRARY_REMEDY
    elif re.search(r'\bthrow\b', _statement(use.place)):
        cause, remedy = THROW, THROW_REMEDY
    else:
        cause, remedy = CALL, PASSED_REMEDY if use.may_be_meant else CALL_REMEDY
    where = f'{use.place.file}:{use.place.line}'
    return '\n'.join([f"{where}: {SEVERITY}: '{name}' {cause} [-Wdropped-code]", _quoted(use.place)]
                     + _call_by_program(module, use.function) + [f'{where}: note: {remedy}'])


def _source_of(module: Module, function: str) -> str:
    places, lines = module.places_in(function), []
    for file in {place.file for place in places}:
        first, last = (choose(place for place in places if place.file == file) for choose in (min, max))
        lines += _lines_from(first)[:last.line - first.line] + [_statement(last) + ';']
    return '\n'.join(lines)


def _is_meant(module: Module, use: NullUse) -> bool:
    """Whether the author may have written that null pointer."""
    if not use.is_named:
        return use.may_be_meant and bool(NULL.search(_statement(use.place)))
    # A variable's first value gets the line of a later branch, so all of the function counts.
    source = NOT_NULL.sub('', _source_of(module, use.function))
    return bool(NULL.search(source) or OTHER_NULL.search(source))


def may_be_harmless(message: str) -> bool:
    """A throw may never happen, and a function that is chosen may be a null pointer that a macro hides."""
    return THROW in message or NAMED_REMEDY in message


def find(module: Module) -> List[str]:
    """One message for each line of source in which something is dropped."""
    first_uses = {use.place: use for use in reversed(NullUses(module).found) if not _is_meant(module, use)}
    return [_describe(module, use) for place, use in sorted(first_uses.items())
            if not LIBRARY_CHECK.search(_statement(place))]
