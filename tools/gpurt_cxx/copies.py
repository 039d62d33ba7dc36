"""Follows a value through the registers of a PTX function, along every path."""
import re
from typing import Dict, List, Set

from .registers import Assignment, Registers

NULL_TEST = re.compile(r'setp\.(?:eq|ne)\.[bsu]64\s+%p\d+,\s*(%rd\d+),\s*0;')


def _copied_by(assignment: Assignment, registers: Registers) -> List[str]:
    operation, operands = assignment
    if operation.startswith('add.'):
        return [operand for operand, other in zip(operands, reversed(operands))
                if registers.is_no_address(other.lstrip('-'))]
    return operands if re.match(r'(mov|selp|cvta)\.', operation) else []


class Copies:
    def __init__(self, body: str, registers: Registers) -> None:
        self._targets: Dict[str, Set[str]] = {}
        for register, assignments in registers.assignments.items():
            for assignment in assignments:
                for source in _copied_by(assignment, registers):
                    self._targets.setdefault(source, set()).add(register)
        self.tested_for_null = self.holders_of(*NULL_TEST.findall(body))

    def holders_of(self, *values: str) -> Set[str]:
        """Those values, and each register that may get one of them, perhaps with an offset."""
        holders, waiting = set(values), list(values)
        for value in waiting:
            new = self._targets.get(value, set()) - holders
            holders |= new
            waiting += new
        return holders
