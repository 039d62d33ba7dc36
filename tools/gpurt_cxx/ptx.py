"""Reads from unoptimized PTX which functions call which, and where one goes through a null pointer."""
import re
from typing import Dict, List, NamedTuple, Optional, Set, Tuple

from . import symbols
from .reachability import Reachability


class Place(NamedTuple):
    file: str
    line: int


class Call(NamedTuple):
    caller: str
    place: Place


class NullUse(NamedTuple):
    function: str
    place: Place
    is_call: bool  # or else it is a variable's address that is null


class Argument(NamedTuple):
    callee: str
    position: int
    value: str  # a register or a number
    offset: int  # of the call, in the caller's text


FILE = re.compile(r'^\s*\.file\s+(\d+)\s+"(.*)"', re.M)
FUNCTION = re.compile(r'^[.\w ]*\.(?:func|entry)\s+(?:\([^)]*\)\s*)?([\w$]+)([^;{]*)\{$(.*?)^\}', re.M | re.S)
LOCATION = re.compile(r'\.loc\s+(\d+)\s+(\d+)')
CALL = re.compile(r'\bcall(?:\.uni)?\s+(?:\(\w+\),\s*)?([\w$%]+)')
WIDE_ARGUMENT = re.compile(r'st\.param\.[bu]64\s+\[param(\d+)(?:\+0)?\],\s*(%rd\d+|\d+);')
GENERIC_ACCESS = re.compile(r'\b(?:ld|st|atom)\.(?!param|local|shared|global|const)[^\[;]*\[(%rd\d+|\d+)')
ASSIGNMENT = re.compile(r'^\s*(?!call)([a-z]+)[.\w:]*\s+(%rd\d+),\s*([^;]*);', re.M)


def _without_base(body: str) -> Set[str]:
    """The registers that only ever hold a constant, a scaled index, or a sum of such: no pointer went into them."""
    assignments: Dict[str, List[bool]] = {}
    for operation, register, rest in ASSIGNMENT.findall(body):
        is_number = operation in ('shl', 'mul') or (operation in ('mov', 'add') and all(
            re.fullmatch(r'-?\d+', operand) or assignments.get(operand) == [True]
            for operand in re.split(r',\s*', rest)))
        assignments.setdefault(register, []).append(is_number)
    return {register for register, are_numbers in assignments.items() if all(are_numbers)}


class Function:
    def __init__(self, head: str, body: str) -> None:
        self.parameter_count = head.count('.param')
        self.body = body
        self.arguments: List[Argument] = []  # those of its calls that could be addresses
        self._numbers = _without_base(body)
        self._reachability: Optional[Reachability] = None  # few functions need it

    def can_reach(self, offset: int) -> bool:
        self._reachability = self._reachability or Reachability(self.body)
        return self._reachability.reaches(offset)

    def is_no_address(self, value: str) -> bool:
        return value.isdigit() or value in self._numbers


class Module:
    def __init__(self, text: str) -> None:
        self._files = dict(FILE.findall(text))
        self._functions = {name: Function(head, body) for name, head, body in FUNCTION.findall(text)}
        self.null_uses: List[NullUse] = []
        self.calls_of: Dict[str, List[Call]] = {}
        for name, function in self._functions.items():
            self._read(name, function)
        self._find_null_references()

    def _place(self, body: str, offset: int) -> Place:
        """Line 0 stands for code that the compiler made up."""
        while offset > 0:
            offset = body.rfind('.loc', 0, offset)
            found = LOCATION.match(body, max(offset, 0))
            if found and found.group(2) != '0':
                return Place(self._files.get(found.group(1), ''), int(found.group(2)))
        return Place('', 0)

    def _add_null_use(self, name: str, offset: int, is_call: bool) -> None:
        function = self._functions[name]
        if function.can_reach(offset):
            self.null_uses.append(NullUse(name, self._place(function.body, offset), is_call))

    def _read(self, name: str, function: Function) -> None:
        body, after_last_call = function.body, 0
        for call in CALL.finditer(body):
            callee, place = call.group(1), self._place(body, call.start())
            if function.is_no_address(callee):
                self._add_null_use(name, call.start(), is_call=True)
            self.calls_of.setdefault(callee, []).append(Call(name, place))
            function.arguments += [Argument(callee, int(position), value, call.start())
                                   for position, value in WIDE_ARGUMENT.findall(body, after_last_call, call.start())]
            after_last_call = call.end()
        for access in GENERIC_ACCESS.finditer(body):
            if function.is_no_address(access.group(1)):
                self._add_null_use(name, access.start(), is_call=False)

    def _is_used(self, name: str, position: int, callers: Tuple[str, ...] = ()) -> bool:
        """An empty object, such as a tag or a functor, is handed on but never read, so it needs no address."""
        function = self._functions.get(name)
        if function is None or name in callers:
            return function is None
        loaded = re.search(rf'(%rd\d+), \[{re.escape(name)}_param_{position}\]', function.body)
        if not loaded:
            return False
        register = loaded.group(1)
        handed_on = [argument for argument in function.arguments if argument.value == register]
        other_uses = len(re.findall(register + r'\b', function.body)) - 1 - len(handed_on)
        return other_uses > 0 or any(self._is_used(each.callee, each.position, callers + (name,)) for each in handed_on)

    def _find_null_references(self) -> None:
        numbers = [(name, argument) for name, function in self._functions.items() for argument in function.arguments
                   if argument.callee in self._functions and function.is_no_address(argument.value)]
        names = symbols.demangled(sorted({argument.callee for _, argument in numbers}))
        for caller, (callee, position, _, offset) in numbers:
            count = self._functions[callee].parameter_count
            if symbols.is_reference(names[callee], position, count) and self._is_used(callee, position):
                self._add_null_use(caller, offset, is_call=False)
