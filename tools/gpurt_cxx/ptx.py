"""Reads from unoptimized PTX which functions call which, and where one goes through a null pointer."""
import re
from typing import Dict, List, NamedTuple, Optional, Set, Tuple

from . import symbols
from .copies import Copies
from .reachability import Reachability
from .registers import Registers


class Place(NamedTuple):
    file: str
    line: int


class Call(NamedTuple):
    caller: str
    place: Place
    result: str  # the register that gets it, if it could be an address


class NullUse(NamedTuple):
    function: str
    place: Place
    is_call: bool  # or else it is a variable's address that is null
    may_be_meant: bool = False  # it is passed as a pointer, which the author may have made null
    is_named: bool = False  # the place is where the address is taken, and it is used elsewhere


class Argument(NamedTuple):
    callee: str
    position: int
    value: str  # a register or a number
    offset: int  # of the call, in the caller's text
    literals: Dict[int, int]  # those of the call's arguments that are numbers, by position


FILE = re.compile(r'^\s*\.file\s+(\d+)\s+"(.*)"', re.M)
FUNCTION = re.compile(r'^[.\w ]*\.(?:func|entry)\s+(?:\([^)]*\)\s*)?([\w$]+)([^;{]*)\{$(.*?)^\}', re.M | re.S)
LOCATION = re.compile(r'\.loc\s+(\d+)\s+(\d+)')
CALL = re.compile(r'\bcall(?:\.uni)?\s+(?:\(\w+\),\s*)?([\w$%]+)')
WIDE_ARGUMENT = re.compile(r'st\.param\.[bu]64\s+\[param(\d+)(?:\+0)?\],\s*(%rd\d+|\d+);')
GENERIC_ACCESS = re.compile(r'\b(?:ld|st|atom)\.(?!param|local|shared|global|const)[^\[;]*\[(%rd\d+|\d+)')
LITERAL_ARGUMENT = re.compile(r'st\.param\.[bsu]\d+\s+\[param(\d+)(?:\+0)?\],\s*(\d+);')
WIDE_RESULT = re.compile(r'[^;]*;\s*ld\.param\.[bu]64\s+(%rd\d+),\s*\[retval0(?:\+0)?\]')
RETURNED = re.compile(r'st\.param\.[bu]64\s+\[func_retval0(?:\+0)?\],\s*(\S+);')
ZERO = re.compile(r'\bmov\.[bu]64\s+(%rd\d+),\s*0;')
FUNCTION_TYPE = re.compile(r'\([*&]\)\(')
REFERENCE_TYPE = re.compile(r'&$|\(&\) ?\[')
POINTER_TYPE = re.compile(r'\*$|\(\*\) ?\[')


class Function:
    def __init__(self, head: str, body: str) -> None:
        self.parameter_count = head.count('.param')
        self.body = body
        self.arguments: List[Argument] = []  # those of its calls that could be addresses
        self.registers = Registers(body)
        self._reachability: Optional[Reachability] = None  # few functions need it
        self._copies: Optional[Copies] = None

    def copies(self) -> Copies:
        self._copies = self._copies or Copies(self.body, self.registers)
        return self._copies

    def can_reach(self, offset: int) -> bool:
        self._reachability = self._reachability or Reachability(self.body, {})
        return self._reachability.reaches(offset)

    def returns_no_address(self) -> bool:
        returned = RETURNED.findall(self.body)
        return bool(returned) and all(map(self.registers.is_no_address, returned))

    def returns_index(self) -> bool:
        """As one does that returns a reference to an element of a table that was dropped."""
        returned = RETURNED.findall(self.body)
        return bool(returned) and all(map(self.registers.is_scaled_index, returned))


class Module:
    def __init__(self, text: str) -> None:
        self._files = dict(FILE.findall(text))
        self._functions = {name: Function(head, body) for name, head, body in FUNCTION.findall(text)}
        self.null_uses: List[NullUse] = []
        self.calls_of: Dict[str, List[Call]] = {}
        for name, function in self._functions.items():
            self._read(name, function)
        self._find_null_arguments()
        self._find_named_nulls()

    def places_in(self, name: str) -> List[Place]:
        return [Place(self._files.get(file, ''), int(line))
                for file, line in LOCATION.findall(self._functions[name].body) if line != '0']

    def places_that_pass(self, symbol: str, callee: str) -> List[Place]:
        """Of the calls whose first argument may be the symbol's address."""
        return [self._place(function.body, argument.offset) for function in self._functions.values()
                for argument in function.arguments if (argument.callee, argument.position) == (callee, 0)
                and argument.value in function.copies().holders_of(symbol)]

    def _place(self, body: str, offset: int) -> Place:
        """Line 0 stands for code that the compiler made up."""
        while offset > 0:
            offset = body.rfind('.loc', 0, offset)
            found = LOCATION.match(body, max(offset, 0))
            if found and found.group(2) != '0':
                return Place(self._files.get(found.group(1), ''), int(found.group(2)))
        return Place('', 0)

    def _add_null_use(self, name: str, offset: int, is_call: bool, may_be_meant: bool = False) -> None:
        function = self._functions[name]
        if function.can_reach(offset):
            self.null_uses.append(NullUse(name, self._place(function.body, offset), is_call, may_be_meant))

    def _read(self, name: str, function: Function) -> None:
        body, after_last_call = function.body, 0
        for call in CALL.finditer(body):
            result = WIDE_RESULT.match(body, call.end())
            if result and call.group(1) in self._functions and self._functions[call.group(1)].returns_index():
                function.registers.add_index(result.group(1))
        for call in CALL.finditer(body):
            callee, place = call.group(1), self._place(body, call.start())
            if function.registers.is_no_address(callee):
                self._add_null_use(name, call.start(), is_call=True)
            result = WIDE_RESULT.match(body, call.end())
            self.calls_of.setdefault(callee, []).append(Call(name, place, result.group(1) if result else ''))
            literals = {int(position): int(value)
                        for position, value in LITERAL_ARGUMENT.findall(body, after_last_call, call.start())}
            function.arguments += [Argument(callee, int(position), value, call.start(), literals)
                                   for position, value in WIDE_ARGUMENT.findall(body, after_last_call, call.start())]
            after_last_call = call.end()
        for access in GENERIC_ACCESS.finditer(body):
            if function.registers.is_no_address(access.group(1)):
                self._add_null_use(name, access.start(), is_call=False)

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
        if holders.intersection(RETURNED.findall(function.body)):
            for call in self.calls_of.get(name, []):
                uses |= self._later_uses(call.caller, call.result, callees + (name,))
        return uses

    def _find_named_nulls(self) -> None:
        for name, function in self._functions.items():
            for zero in [] if symbols.is_of_library(name) else ZERO.finditer(function.body):
                uses = self._later_uses(name, zero.group(1))
                # A pointer to data that is null on some paths only is common, as after a cast to a base class.
                if (any(uses) or uses and function.returns_no_address()) and function.can_reach(zero.start()):
                    # A constant has no line of its own.
                    place = self._place(function.body, function.body.find(zero.group(1), zero.end()))
                    self.null_uses.append(NullUse(name, place, any(uses), may_be_meant=True, is_named=True))
