"""Checks Guideway's masks against lists of all the valid outputs of random tiny constraints."""

import argparse
import faulthandler
import functools
import itertools
import random
import sys
import time
from collections import Counter

from oracle.cases import make_case
from oracle.checks import VISITS, check_case
from oracle.runner import allow_deep_recursion, describe, reports

say = functools.partial(print, flush=True)


def replay(args):
    allow_deep_recursion()
    faulthandler.enable()
    say(make_case(args.case))
    report = check_case(args.case, args.visits, say if args.trace else None)
    say(describe(report) or "no fault")
    return bool(report.faults)


def search(args):
    first = random.randrange(10**9) if args.seed is None else args.seed
    say(f"from seed {first}")
    start, counts, faults, found = time.monotonic(), Counter(), Counter(), {}
    for report in reports(itertools.count(first), args.visits):
        seconds = time.monotonic() - start
        counts += report.counts + Counter(cases=1)
        faults.update(report.faults.keys())
        for kind in report.faults:
            found.setdefault(kind, f"first in case {report.seed}, at {seconds:.0f} s")
        if any(faults[kind] <= args.show for kind in report.faults):
            say(describe(report))
        if seconds >= args.seconds:
            break
    say()
    for name, count in sorted(counts.items()):
        say(f"{count:9} {name}")
    say(f"{faults.total():9} faults")
    for kind, count in faults.most_common():
        say(f"{count:9}   {kind} ({found[kind]})")
    return bool(faults)


def main():
    parser = argparse.ArgumentParser("python -m oracle", description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="how long to search")
    parser.add_argument("--seed", type=int, help="the first case; by default, a random one")
    parser.add_argument("--show", type=int, default=sys.maxsize, help="print so many of each kind")
    parser.add_argument("--visits", type=int, default=VISITS, help="the most masks in one walk")
    parser.add_argument("--case", type=int, help="print one case, and check it in this process")
    parser.add_argument("--trace", action="store_true", help="with --case, print every prefix")
    args = parser.parse_args()
    return search(args) if args.case is None else replay(args)


if __name__ == "__main__":
    sys.exit(main())
