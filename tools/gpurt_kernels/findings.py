"""What a kernel does that a GPU cannot."""

import os
from typing import Iterable, NamedTuple

from gpurt_cxx.errors import CommandFailed
from gpurt_cxx.process import report

RUN_TIME_SIZE = (
    'needs memory whose size is known only at run time, for ALLOCATE, a local array or a temporary copy. Give '
    'the array a constant size, pass work space as an argument, or write the array expression as a loop'
)
TOO_WIDE = 'uses a number of more than 8 bytes, which GPUs lack. Use real(8) or integer(8)'


def changes(variable: str) -> str:
    return f'changes the variable "{variable}", which every index shares. Pass an array for the result'


class Finding(NamedTuple):
    file: str
    line: int
    procedure: str
    problem: str  # continues "the procedure ..."


def refuse(findings: Iterable[Finding]) -> None:
    """Ends the run if there are any. A statement often breaks several rules, and is reported for the first."""
    told = set()
    for finding in sorted(findings, key=lambda each: each[:2]):
        place = finding[:2] + (finding.problem if finding.problem.startswith('cannot be') else '',)
        if place not in told:
            told.add(place)
            shown = min(finding.file, os.path.relpath(finding.file), key=len)
            report(f'{shown}:{finding.line}: error: the procedure "{finding.procedure}" {finding.problem}.')
    if told:
        raise CommandFailed(1)
