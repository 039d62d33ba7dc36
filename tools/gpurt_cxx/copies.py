"""Follows a value through the registers of a PTX function, along every path."""
import re
from typing import Dict, Set

from .registers import ASSIGNMENT, Registers

NULL_TEST = re.compile(r'setp\.(?:eq|ne)\.[bsu]64\s+%p\d+,\s*(%rd\d+),\s*0;')


class Copies:
    def __init__(self, body: str, registers: Registers) -> None:
        self._targets: Dict[str, Set[str]] = {}
        for operation, register, rest in ASSIGNMENT.findall(body):
            sources = re.split(r',\s*', rest)
            if operation.startswith('add.'):
                sources = [source for source, other in zip(sources, reversed(sources))
                           if registers.is_no_address(other.lstrip('-'))]
            elif not re.match(r'(mov|selp|cvta)\.', operation):
                continue
            for source in sources:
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
