"""Tells where the values in a PTX function's 64-bit registers come from."""
import re
from typing import Callable, Dict, List, NamedTuple, Set

ASSIGNMENT = re.compile(r'^\s*(?!call)([a-z][.\w:]*)\s+(%rd\d+),\s*([^;]*);', re.M)
MAKES_INDEX = re.compile(r'(shl|mul)\.|cvt\.[su]64\.[su]32')
PASSES_ON = re.compile(r'(mov|add)\.')


class Assignment(NamedTuple):
    operation: str
    operands: List[str]


class Registers:
    def __init__(self, body: str) -> None:
        self.assignments: Dict[str, List[Assignment]] = {}
        for operation, register, rest in ASSIGNMENT.findall(body):
            self.assignments.setdefault(register, []).append(Assignment(operation, re.split(r',\s*', rest)))
        self._find_numbers()

    def add_index(self, register: str) -> None:
        """For one that is known to be an index from outside the function."""
        self.assignments[register] = [Assignment('shl.b64', [])]
        self._find_numbers()

    def is_no_address(self, value: str) -> bool:
        """Whether it is only ever a constant, an index, or a sum of such: no pointer went into it."""
        return value.isdigit() or value in self._numbers

    def is_scaled_index(self, value: str) -> bool:
        return value in self._numbers and any(not each.operation.startswith('mov') for each in self.assignments[value])

    def based_on(self, pointer: str) -> Set[str]:
        """That register, and those that only ever hold it plus an offset."""
        def is_based(register: str, each: Assignment, based: Set[str]) -> bool:
            return register == pointer or bool(PASSES_ON.match(each.operation) and based.intersection(each.operands))
        return self._all_that(is_based)

    def _find_numbers(self) -> None:
        def is_number(_register: str, each: Assignment, numbers: Set[str]) -> bool:
            return bool(MAKES_INDEX.match(each.operation) or PASSES_ON.match(each.operation) and all(
                operand in numbers or re.fullmatch(r'-?\d+', operand) for operand in each.operands))
        self._numbers = self._all_that(is_number)

    def _all_that(self, holds: Callable[[str, Assignment, Set[str]], bool]) -> Set[str]:
        """The largest set of registers for all of whose assignments it holds, so that a loop's own count too."""
        kept = set(self.assignments)
        before = -1
        while before != len(kept):
            before = len(kept)
            for register, assignments in self.assignments.items():
                if register in kept and not all(holds(register, each, kept) for each in assignments):
                    kept.remove(register)
        return kept
