"""Reads from unoptimized PTX which functions call which, with what arguments, and on which lines of source."""
import re
from typing import Callable, Dict, List, NamedTuple, Optional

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
LITERAL_ARGUMENT = re.compile(r'st\.param\.[bsu]\d+\s+\[param(\d+)(?:\+0)?\],\s*(\d+);')
WIDE_RESULT = re.compile(r'[^;]*;\s*ld\.param\.[bu]64\s+(%rd\d+),\s*\[retval0(?:\+0)?\]')
RETURNED = re.compile(r'st\.param\.[bu]64\s+\[func_retval0(?:\+0)?\],\s*(\S+);')


class Function:
    def __init__(self, head: str, body: str) -> None:
        self.parameter_count = head.count('.param')
        self.body = body
        self.arguments: List[Argument] = []  # those of its calls that could be addresses
        self.returned: List[str] = RETURNED.findall(body)
        self.registers = Registers(body)
        self._reachability: Optional[Reachability] = None  # few functions need it
        self._copies: Optional[Copies] = None

    def copies(self) -> Copies:
        self._copies = self._copies or Copies(self.body, self.registers)
        return self._copies

    def can_reach(self, offset: int) -> bool:
        self._reachability = self._reachability or Reachability(self.body, {})
        return self._reachability.reaches(offset)

    def returns_only(self, holds: Callable[[str], bool]) -> bool:
        return bool(self.returned) and all(map(holds, self.returned))


class Module:
    def __init__(self, text: str) -> None:
        self._files = dict(FILE.findall(text))
        self.functions = {name: Function(head, body) for name, head, body in FUNCTION.findall(text)}
        self.calls_of: Dict[str, List[Call]] = {}
        for name, function in self.functions.items():
            self._read_calls(name, function)

    def places_in(self, name: str) -> List[Place]:
        return [Place(self._files.get(file, ''), int(line))
                for file, line in LOCATION.findall(self.functions[name].body) if line != '0']

    def places_that_pass(self, symbol: str, callee: str) -> List[Place]:
        """Of the calls whose first argument may be the symbol's address."""
        return [self.place(function.body, argument.offset) for function in self.functions.values()
                for argument in function.arguments if (argument.callee, argument.position) == (callee, 0)
                and argument.value in function.copies().holders_of(symbol)]

    def place(self, body: str, offset: int) -> Place:
        """Line 0 stands for code that the compiler made up."""
        while offset > 0:
            offset = body.rfind('.loc', 0, offset)
            found = LOCATION.match(body, max(offset, 0))
            if found and found.group(2) != '0':
                return Place(self._files.get(found.group(1), ''), int(found.group(2)))
        return Place('', 0)

    def _read_calls(self, name: str, function: Function) -> None:
        body, after_last_call = function.body, 0
        for call in CALL.finditer(body):
            callee, result = call.group(1), WIDE_RESULT.match(body, call.end())
            if result and self._returns_index(callee):
                function.registers.add_index(result.group(1))
            self.calls_of.setdefault(callee, []).append(
                Call(name, self.place(body, call.start()), result.group(1) if result else ''))
            literals = {int(position): int(value)
                        for position, value in LITERAL_ARGUMENT.findall(body, after_last_call, call.start())}
            function.arguments += [Argument(callee, int(position), value, call.start(), literals)
                                   for position, value in WIDE_ARGUMENT.findall(body, after_last_call, call.start())]
            after_last_call = call.end()

    def _returns_index(self, name: str) -> bool:
        """As one does that returns a reference to an element of a table that was dropped."""
        function = self.functions.get(name)
        return function is not None and function.returns_only(function.registers.is_scaled_index)
