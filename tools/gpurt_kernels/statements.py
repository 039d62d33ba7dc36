"""Follows the calls from a kernel, in the statements that gfortran prints for -fdump-tree-cfg."""

import re
from typing import Dict, Iterator, List, NamedTuple, Optional, Set, Tuple

from . import findings
from .findings import Finding
from .objects import Symbol

# As for a kernel in C++.
LARGEST_FRAME = 128 * 1024

PLACE = r'\[(/(?:(?!\] ).)+?|[^\[\]]+):(\d+):\d+(?: discrim \d+)?\] '
# The name of a module's variable or procedure, or any other that is not one of the compiler's temporaries.
NAME = r'(?<![\w.>])(__[\w.]+?_MOD_\w+|[A-Za-z_]\w*\b(?!\.\d))'

# What gfortran calls for things that Flang compiles for a GPU.
HARMLESS = re.compile(
    r'c?(a?(sin|cos|tan)h?|exp|log|sqrt|pow|abs)f?|(atan2|log10|hypot|erfc?|[lt]gamma|[jy][01n]|fmod|l{0,2}round|'
    r'trunc|floor|ceil|copysign|frexp|scalbn|nextafter|fm(in|ax))f?|mem(cpy|move|set|cmp)|free|__\w+[sd][fci][23]|'
    r'_gfortran_(pow_|cshift0|eoshift0|reshape_|erfc_scaled_|ishftc|ieee_procedure_|(runtime|os)_error|'
    r'a?(sin|cos|tan)d_)\w*|'
    r'__ieee_arithmetic_MOD_ieee_value_\d'
)
REASONS = [
    (r'malloc|calloc|realloc', findings.RUN_TIME_SIZE),
    (r'_gfortran_(st_|transfer_)\w+', 'does input or output, which a GPU cannot. Store the value in an array instead'),
    (
        r'_gfortran_((error_)?stop_\w+|abort|exit_\w+)',
        'has a STOP, which a GPU cannot do. Set a flag in an array instead',
    ),
    (
        r'_gfortran_internal_(un)?pack',
        (
            'passes an array that may have gaps where one without is expected, which needs a copy. '
            'Give the dummy argument an assumed shape, as in a(:)'
        ),
    ),
    (
        r'_gfortran_(\w+?)(_[ircl]?\d+)*',
        r'calls "\1" in the Fortran runtime, which a GPU lacks. Write a loop in its place',
    ),
    (r'(?:__\w+_MOD_)?(.*?)_?', r'calls "\1", which none of the files defines. Name its file too'),
]


class Statement(NamedTuple):
    file: str
    line: int
    text: str


class Examined(NamedTuple):
    """What gfortran has made of one file."""

    source: str
    dump: str
    stack_usage: str
    symbols: Dict[str, Symbol]


class Procedure:
    def __init__(self, name: str, symbol: str, dump: str, examined: Examined) -> None:
        self.name = name
        self.symbol = symbol
        self.source = examined.source
        self.symbols = examined.symbols
        usage = re.search(rf'^(.*):(\d+):\d+:{re.escape(name)}\t(\d+)', examined.stack_usage, re.M)
        self._start = Statement(usage.group(1), int(usage.group(2)), '') if usage else Statement(self.source, 1, '')
        self.frame_bytes = int(usage.group(3)) if usage else 0
        head, _, body = dump.partition('<bb ')
        head = re.sub(r'^;;.*| = .*', '', head, flags=re.M)
        self.is_too_wide = bool(re.search(r'(real|complex|integer)\(kind=1[06]\)', dump))
        self.locals = set(re.findall(r'(\w+)(?:\[[^\]]*\])*(?:[,)]|;?$)', head, re.M))
        self.saved = set(re.findall(r'^ *static .*?(\w+)(?:\[[^\]]*\])*;?$', head, re.M))
        self.statements = [
            Statement(file, int(line), re.sub(PLACE + r'|"(?:\\.|[^"\\])*"', '', text))
            for file, line, text in re.findall(r'^ *' + PLACE + '(.*)', body, re.M)
        ]

    def finding(self, problem: str, at: Optional[Statement] = None) -> Finding:
        place = at or self._start
        return Finding(place.file, place.line, self.name, problem)


def procedures_in(examined: Examined) -> List[Procedure]:
    parts = re.findall(r'^;; Function (\S+) \(([^,]+),(.*?)(?=^;; Function |\Z)', examined.dump, re.M | re.S)
    return [Procedure(name, symbol, text, examined) for name, symbol, text in parts]


def variable_name(symbol: str) -> str:
    return symbol.rpartition('_MOD_')[2]


class Reach:
    """All that one kernel runs and reads."""

    def __init__(self, kernel: Procedure, procedures: List[Procedure], variables: Set[str]) -> None:
        self._procedures = procedures
        self._variables = variables
        self.procedures: List[Procedure] = []
        self.reads: Dict[str, Finding] = {}  # by symbol, with the first place and no problem
        self.findings: List[Finding] = []
        self.calls_indirectly = False  # as through a type-bound procedure, so that it may read more
        self._visit(kernel, [])

    def _visit(self, procedure: Procedure, callers: List[Procedure]) -> None:
        self.procedures.append(procedure)
        if procedure.is_too_wide:
            self.findings.append(procedure.finding(findings.TOO_WIDE))
        if procedure.frame_bytes > LARGEST_FRAME:
            self.findings.append(
                procedure.finding('has local variables of more than 128 KiB. Pass work space as an argument')
            )
        for statement in procedure.statements:
            problems = list(self._problems_with_variables(procedure, statement))
            for name, is_call in self._names_in(procedure, statement.text):
                callee = self._procedure(name, procedure)
                if callee and callee[0] in callers + [procedure]:
                    problems.append(
                        f'is recursive through "{callee[0].name}", and a GPU has little stack. Write a loop'
                    )
                elif callee and callee[0] not in self.procedures:
                    self._visit(callee[0], callers + [procedure])
                elif not callee and is_call:
                    problems += self._problems_with_call(name, procedure)
            self.findings += [procedure.finding(problem, statement) for problem in problems]

    @staticmethod
    def _names_in(procedure: Procedure, text: str) -> Iterator[Tuple[str, bool]]:
        """What is called, and what is named otherwise, as a procedure that is passed on is."""
        for name in re.findall(r'(?:^|= )([\w.]+) \(', text):
            yield name, True
        for name in re.findall(NAME + r'(?! \()', text):
            if name not in procedure.locals:
                yield name, False

    def _procedure(self, name: str, caller: Procedure) -> List[Procedure]:
        def is_meant(procedure: Procedure) -> bool:
            if re.search(r'\.\d+$', procedure.symbol):  # an internal procedure
                return procedure.source == caller.source and name == procedure.symbol
            return name == procedure.symbol

        return [procedure for procedure in self._procedures if is_meant(procedure)]

    @staticmethod
    def _problems_with_call(name: str, caller: Procedure) -> Iterator[str]:
        if name.startswith('__builtin_alloca'):
            yield findings.RUN_TIME_SIZE
        elif name in caller.symbols and not HARMLESS.fullmatch(name):
            matches = ((re.fullmatch(pattern, name), reason) for pattern, reason in REASONS)
            yield next(found.expand(reason) for found, reason in matches if found)

    def _problems_with_variables(self, procedure: Procedure, statement: Statement) -> Iterator[str]:
        target, assigns, _ = statement.text.partition(' = ')
        written = re.findall(NAME, re.sub(r'^MEM\b.*&', '', target))[:1] if assigns else []
        if re.search(r'\w\.eq\.\d+_', statement.text):
            yield 'uses a module variable that is in an EQUIVALENCE. Make it an ordinary one'
        if re.search(r'(^|= )_\d+ \(', statement.text):
            self.calls_indirectly = True
        for name in re.findall(NAME, statement.text):
            if name in procedure.saved and name in written:
                yield (
                    f'changes "{name}", which every index shares because it has SAVE or an initial value. Assign that '
                    'value in a statement'
                )
            elif name in self._variables:
                # A local variable may have the same name. A needless copy does no harm.
                self.reads.setdefault(name, procedure.finding('', statement))
                if name in written and name not in procedure.locals:
                    yield findings.changes(variable_name(name))
