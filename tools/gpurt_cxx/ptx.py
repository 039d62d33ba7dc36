"""Reads from unoptimized PTX which functions call which, and where one goes through a null pointer."""
import re
from typing import Dict, List, NamedTuple, Set


class Place(NamedTuple):
    file: str
    line: int


class Call(NamedTuple):
    caller: str
    place: Place


class NullUse(NamedTuple):
    function: str
    place: Place
    is_call: bool  # or else a load or a store


FILE = re.compile(r'^\s*\.file\s+(\d+)\s+"(.*)"', re.M)
FUNCTION = re.compile(r'^[.\w ]*\.(?:func|entry)\s+(?:\([^)]*\)\s*)?([\w$]+)[^;{]*\{$(.*?)^\}', re.M | re.S)
LOCATION = re.compile(r'\.loc\s+(\d+)\s+(\d+)')
CALL = re.compile(r'\bcall(?:\.uni)?\s+(?:\(\w+\),\s*)?([\w$%]+)')
GENERIC_ACCESS = re.compile(r'\b(?:ld|st|atom)\.(?!param|local|shared|global|const)[^\[;]*\[(%rd\d+|\d+)')
ASSIGNMENT = re.compile(r'^\s*([a-z]+)[.\w:]*\s+(%rd\d+),\s*([^;]*);', re.M)


def _without_base(body: str) -> Set[str]:
    """The registers that only ever hold a constant, a scaled index, or a sum of such: no pointer went into them."""
    assignments: Dict[str, List[bool]] = {}
    for operation, register, rest in ASSIGNMENT.findall(body):
        is_number = operation in ('shl', 'mul') or (operation in ('mov', 'add') and all(
            re.fullmatch(r'-?\d+', operand) or assignments.get(operand) == [True]
            for operand in re.split(r',\s*', rest)))
        assignments.setdefault(register, []).append(is_number)
    return {register for register, are_numbers in assignments.items() if all(are_numbers)}


class Module:
    def __init__(self, text: str) -> None:
        self._files = dict(FILE.findall(text))
        self.null_uses: List[NullUse] = []
        self.calls_of: Dict[str, List[Call]] = {}
        for name, body in FUNCTION.findall(text):
            self._read_function(name, body)

    def _place(self, body: str, offset: int) -> Place:
        """Line 0 stands for code that the compiler made up."""
        while offset > 0:
            offset = body.rfind('.loc', 0, offset)
            found = LOCATION.match(body, max(offset, 0))
            if found and found.group(2) != '0':
                return Place(self._files.get(found.group(1), ''), int(found.group(2)))
        return Place('', 0)

    def _read_function(self, name: str, body: str) -> None:
        numbers = _without_base(body)
        for call in CALL.finditer(body):
            callee, place = call.group(1), self._place(body, call.start())
            if callee in numbers:
                self.null_uses.append(NullUse(name, place, True))
            else:
                self.calls_of.setdefault(callee, []).append(Call(name, place))
        for access in GENERIC_ACCESS.finditer(body):
            if access.group(1) in numbers or access.group(1).isdigit():
                self.null_uses.append(NullUse(name, self._place(body, access.start()), False))
