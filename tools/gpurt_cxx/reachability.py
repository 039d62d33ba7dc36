"""Finds the blocks of a PTX function that can run, by following its constants.

Unoptimized code keeps the body of `if (p) use(*p)` even where p is a literal null pointer.
"""
import operator
import re
from typing import Dict, List, Match, Optional, Set

LABEL = re.compile(r'^\s*([\w$]+):$', re.M)
INSTRUCTION = re.compile(r'(?:@(!?)(%\w+)\s+)?\b([a-z][.\w:]*)\s+(\{[^}]*\}|[^,;]+)(?:,([^;]*))?;')
NOT_CODE = re.compile(r'//.*|^\s*\.(loc|pragma|reg|param|local).*', re.M)
# At run time this is always false.
IS_CONSTANT_EVALUATED = re.compile(r'call[^;]*is_constant_evaluated[^;]*;\s*ld\.param\.\w+\s+(%\w+),[^;]*;')
PARAMETER = re.compile(r'ld\.param\.[bsu]\d+\s+(%\w+),\s*\[[\w$]+_param_(\d+)\];')
COMPARISONS = {'eq': operator.eq, 'ne': operator.ne, 'lt': operator.lt, 'le': operator.le, 'gt': operator.gt,
               'ge': operator.ge}


class Reachability:
    def __init__(self, body: str, arguments: Dict[int, int]) -> None:
        """`arguments` are those whose values are known, by position."""
        def known(load: Match[str]) -> str:
            position = int(load.group(2))
            return f'mov.b32 {load.group(1)}, {arguments[position]};' if position in arguments else load.group(0)

        labels = list(LABEL.finditer(body))
        self._starts = [0] + [label.start() for label in labels]
        self._block_of = {label.group(1): index + 1 for index, label in enumerate(labels)}
        self._blocks = [IS_CONSTANT_EVALUATED.sub(r'mov.b32 \1, 0;', NOT_CODE.sub('', LABEL.sub('', body[start:end])))
                        for start, end in zip(self._starts, self._starts[1:] + [len(body)])]
        self._blocks = [PARAMETER.sub(known, block) for block in self._blocks]
        # Of each register that a reachable block sets: the one value that it always gets, or None.
        self._values: Dict[str, Optional[int]] = {}
        has_jump_table = 'brx.idx' in body
        self._reached: Set[int] = set(range(len(self._blocks))) if has_jump_table else {0}
        before = None
        while before != (self._reached, self._values):
            before = (set(self._reached), dict(self._values))
            for index in range(len(self._blocks)):
                if index in self._reached:
                    self._follow(index)

    def reaches(self, offset: int) -> bool:
        return sum(start <= offset for start in self._starts) - 1 in self._reached

    def _value(self, operand: str) -> Optional[int]:
        """Only small numbers count as known, since they mean the same in every width and sign."""
        return int(operand) if re.fullmatch(r'\d\d?', operand) else self._values.get(operand)

    def _result(self, operation: str, operands: List[str]) -> Optional[int]:
        kind = operation.split('.')
        if operation == 'mov.pred' and operands == ['-1']:
            return 1
        values = [value for value in map(self._value, operands) if value is not None]
        if not values or len(values) != len(operands) or re.search(r'\.b?f\d', operation):
            return None
        if kind[0] in ('mov', 'cvt'):
            return values[0]
        if operation == 'not.pred':
            return 1 - values[0]
        if kind[0] == 'setp' and kind[1] in COMPARISONS and len(values) == 2:
            return int(COMPARISONS[kind[1]](*values))
        return None

    def _follow(self, index: int) -> None:
        for negated, guard, operation, first, rest in INSTRUCTION.findall(self._blocks[index]):
            known = self._values.get(guard) if guard else 1
            runs = None if known is None else bool(known) != bool(negated)
            if runs is False:
                continue
            if operation.startswith('bra'):
                self._reached.add(self._block_of.get(first.strip(), index))
                if runs:
                    return
            elif not first.startswith('['):
                registers = re.findall(r'%\w+', first)
                value = self._result(operation, re.split(r'\s*,\s*', rest.strip())) if len(registers) == 1 else None
                for register in registers:
                    self._values[register] = value if self._values.get(register, value) == value else None
        self._reached.add(index + 1)
