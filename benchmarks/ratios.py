#!/usr/bin/env python3
"""Runs a benchmark as several processes, and prints each ratio's median, least and greatest as a Markdown table.

A ratio is taken within one process, against the peer that was fastest there. The benchmark's own output goes to
standard error. The exit status is 1 if any race was wrong or any process failed.
"""
import argparse
import collections
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
from typing import Any, Dict, Iterator, List, NamedTuple, Sequence, Tuple

Race = Dict[str, Any]  # an entry of Google Benchmark's JSON, as race.cpp fills it in


class Comparison(NamedTuple):
    race: str
    ours: str
    peers: Tuple[str, ...]
    moved_bytes: float


class Outcome(NamedTuple):
    our_seconds: float
    peer_seconds: float
    peer: str
    target: float


def run_once(command: List[str]) -> Tuple[List[Race], bool]:
    """Gives the races that finished, and whether all went well."""
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, 'races.json')
        status = subprocess.call(command + ['--benchmark_out=' + path], stdout=sys.stderr)
        try:
            with open(path) as report:
                races = json.load(report)['benchmarks']
        except (OSError, ValueError):
            print(f'{command[0]} ended with status {status} and left no figures', file=sys.stderr)
            return [], False
    return [race for race in races if not race.get('error_occurred')], status == 0


def outcomes_of(race: Race) -> Iterator[Tuple[Comparison, Outcome]]:
    name = race['name'].split('/iterations:')[0]
    for line in race.get('label', '').splitlines():
        target, ours, *peers = line.split('\t')
        seconds, fastest = min((race['seconds of ' + peer], peer) for peer in peers)
        yield (Comparison(name, ours, tuple(peers), race['bytes']),
               Outcome(race['seconds of ' + ours], seconds, fastest, float(target)))


def with_spread(ratios: Sequence[float]) -> str:
    """Rounds to the spread's first digit, and the ends outwards. Two digits always stay."""
    median, least, greatest = statistics.median(ratios), min(ratios), max(ratios)
    if len(ratios) == 1:
        return f'{significant(median, 2)} (one run)'
    # A few runs can agree more closely than the next would.
    spread = max(greatest - least, 0.002 * median)
    place = min(math.floor(math.log10(spread)), math.floor(math.log10(median)) - 1)
    unit = 10.0 ** place
    middle, low, high = (f'{units * unit:.{max(0, -place)}f}' for units in
                         (round(median / unit), math.floor(least / unit), math.ceil(greatest / unit)))
    return f'{middle} ({low} to {high})'


def significant(value: float, digits: int) -> str:
    decimals = digits - 1 - math.floor(math.log10(value))
    return f'{round(value, decimals):.{max(0, decimals)}f}'


def median_time(times: Sequence[float], moved_bytes: float) -> str:
    seconds = statistics.median(times)
    scale, unit = (1e3, 'ms') if seconds >= 1e-3 else (1e6, 'us') if seconds >= 1e-6 else (1e9, 'ns')
    speed = f', {significant(moved_bytes / seconds / 1e9, 3)} GB/s' if moved_bytes else ''
    return f'{significant(seconds * scale, 3)} {unit}{speed}'


def row(comparison: Comparison, outcomes: List[Outcome]) -> List[str]:
    ratios = [outcome.peer_seconds / outcome.our_seconds for outcome in outcomes]
    winners = collections.Counter(outcome.peer for outcome in outcomes).most_common()
    peer = ', '.join(name if len(winners) == 1 else f'{name} ({wins})' for name, wins in winners)
    target = statistics.median(outcome.target for outcome in outcomes)
    verdict = 'met' if statistics.median(ratios) >= target else 'MISSED'
    return [comparison.race,
            comparison.ours, median_time([outcome.our_seconds for outcome in outcomes], comparison.moved_bytes),
            peer + (f'; best of {len(comparison.peers)}' if len(comparison.peers) > 1 else ''),
            median_time([outcome.peer_seconds for outcome in outcomes], comparison.moved_bytes),
            with_spread(ratios), str(len(ratios)), f'{target:.3g} {verdict}' if target else '']


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--runs', type=int, default=3, help='the number of processes (default 3)')
    parser.add_argument('--filter', default='.', help='a regular expression for the names of the races')
    parser.add_argument('benchmark', help='such as build/benchmarks/bench-cuda')
    parser.add_argument('arguments', nargs=argparse.REMAINDER, help='for the benchmark, such as --mesh=FILE')
    options = parser.parse_args()
    if options.runs < 1:
        parser.error('--runs must be at least 1')

    results: Dict[Comparison, List[Outcome]] = collections.OrderedDict()
    failures = 0
    for _ in range(options.runs):
        races, succeeded = run_once([options.benchmark, '--benchmark_filter=' + options.filter] + options.arguments)
        failures += not succeeded
        for race in races:
            for comparison, outcome in outcomes_of(race):
                results.setdefault(comparison, []).append(outcome)

    print('| Race | Ours | Time | Fastest peer | Time | Ratio | Runs | Target |\n' + '|---' * 8 + '|')
    for comparison, outcomes in results.items():
        print('| ' + ' | '.join(row(comparison, outcomes)) + ' |')
    if failures:
        print(f'{failures} of {options.runs} processes failed or had a wrong race', file=sys.stderr)
    return 1 if failures else 0


if __name__ == '__main__':
    sys.exit(main())
