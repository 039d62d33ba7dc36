"""Finds where the functions of unoptimized PTX go through a null pointer."""
import re
from typing import List, NamedTuple, Set, Tuple

from . import symbols
from .ptx import CALL, Argument, Module, Place
from .reachability import Reachability

GENERIC_ACCESS = re.compile(r'\b(?:ld|st|atom)\.(?!param|local|shared|global|const)[^\[;]*\[(%rd\d+|\d+)')
ZERO = re.compile(r'\bmov\.[bu]64\s+(%rd\d+),\s*0;')
FUNCTION_TYPE = re.compile(r'\([*&]\)\(')
REFERENCE_TYPE = re.compile(r'&$|\(&\) ?\[')
POINTER_TYPE = re.compile(r'\*$|\(\*\) ?\[')


class NullUse(NamedTuple):
    function: str
    place: Place
    is_call: bool  # or else it is a variable's address that is null
    may_be_meant: bool = False  # it is passed as a pointer, which the author may have made null
    is_named: bool = False  # the place is where the address is taken, and it is used elsewhere


class NullUses:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._functions = module.functions
        self.found: List[NullUse] = []
        self._find_direct_uses()
        self._find_null_arguments()
        self._find_named_nulls()

    def _add_null_use(self, name: str, offset: int, is_call: bool, may_be_meant: bool = False) -> None:
        function = self._functions[name]
        if function.can_reach(offset):
            self.found.append(NullUse(name, self._module.place(function.body, offset), is_call, may_be_meant))

    def _find_direct_uses(self) -> None:
        for name, function in self._functions.items():
            for pattern in (CALL, GENERIC_ACCESS):
                for use in pattern.finditer(function.body):
                    if function.registers.is_no_address(use.group(1)):
                        self._add_null_use(name, use.start(), is_call=pattern is CALL)

    def _parameter(self, name: str, position: int) -> str:
        """The register that holds it, or an empty string."""
        loaded = re.search(rf'(%rd\d+), \[{re.escape(name)}_param_{position}\]', self._functions[name].body)
        return loaded.group(1) if loaded else ''

    def _is_used(self, name: str, position: int, callers: Tuple[str, ...] = ()) -> bool:
        """An empty object, such as a tag or a functor, is handed on but never read, so it needs no address."""
        function = self._functions.get(name)
        if function is None or name in callers:
            return function is None
        register = self._parameter(name, position)
        if not register:
            return False
        handed_on = [argument for argument in function.arguments if argument.value == register]
        other_uses = len(re.findall(register + r'\b', function.body)) - 1 - len(handed_on)
        return other_uses > 0 or any(self._is_used(each.callee, each.position, callers + (name,)) for each in handed_on)

    def _is_followed(self, pointer: Argument, callers: Tuple[str, ...] = ()) -> bool:
        """Whether the callee reads, writes or calls through it, also if it is null."""
        name = pointer.callee
        if name not in self._functions or name in callers:
            return False
        function = self._functions[name]
        addresses = function.registers.based_on(self._parameter(name, pointer.position))
        uses = [use.start() for pattern in (GENERIC_ACCESS, CALL) for use in pattern.finditer(function.body)
                if use.group(1) in addresses]
        uses += [argument.offset for argument in function.arguments
                 if argument.value in addresses and self._is_followed(argument, callers + (name,))]
        return bool(uses) and any(map(Reachability(function.body, {**pointer.literals, pointer.position: 0}).reaches,
                                      uses))

    def _type_of(self, argument: Argument, demangled: str) -> str:
        return symbols.parameter_type(demangled, argument.position, self._functions[argument.callee].parameter_count)

    def _find_null_arguments(self) -> None:
        numbers = [(name, argument) for name, function in self._functions.items() for argument in function.arguments
                   if argument.callee in self._functions and function.registers.is_no_address(argument.value)]
        names = symbols.demangled(sorted({argument.callee for _, argument in numbers}))
        for caller, argument in numbers:
            kind = self._type_of(argument, names[argument.callee])
            is_function = bool(FUNCTION_TYPE.search(kind))
            if REFERENCE_TYPE.search(kind) and self._is_used(argument.callee, argument.position):
                self._add_null_use(caller, argument.offset, is_call=is_function)
            elif (is_function or POINTER_TYPE.search(kind)) and self._is_followed(argument):
                self._add_null_use(caller, argument.offset, is_call=is_function, may_be_meant=True)

    def _later_uses(self, name: str, register: str, callees: Tuple[str, ...] = ()) -> Set[bool]:
        """For each use of a null pointer that is returned or mixed with real addresses, whether it is a call."""
        function = self._functions[name]
        holders = function.copies().holders_of(register)
        if name in callees or holders & function.copies().tested_for_null:
            return set()
        mixed = {holder for holder in holders if not function.registers.is_no_address(holder)}
        uses = {pattern is CALL for pattern in (GENERIC_ACCESS, CALL) for use in pattern.finditer(function.body)
                if use.group(1) in mixed and function.can_reach(use.start())} if mixed else set()
        for argument in function.arguments:
            if argument.value in mixed and self._is_followed(argument) and function.can_reach(argument.offset):
                kind = self._type_of(argument, symbols.demangled([argument.callee])[argument.callee])
                if any(pattern.search(kind) for pattern in (FUNCTION_TYPE, REFERENCE_TYPE, POINTER_TYPE)):
                    uses.add(bool(FUNCTION_TYPE.search(kind)))
        if holders.intersection(function.returned):
            for call in self._module.calls_of.get(name, []):
                uses |= self._later_uses(call.caller, call.result, callees + (name,))
        return uses

    def _find_named_nulls(self) -> None:
        for name, function in self._functions.items():
            for zero in [] if symbols.is_of_library(name) else ZERO.finditer(function.body):
                uses = self._later_uses(name, zero.group(1))
                # A pointer to data that is null on some paths only is common, as after a cast to a base class.
                is_dropped = any(uses) or uses and function.returns_only(function.registers.is_no_address)
                if is_dropped and function.can_reach(zero.start()):
                    # A constant has no line of its own.
                    place = self._module.place(function.body, function.body.find(zero.group(1), zero.end()))
                    self.found.append(NullUse(name, place, any(uses), may_be_meant=True, is_named=True))
