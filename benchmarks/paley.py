"""The VC dimension of the squares' translates modulo each prime, for as long as a time limit for each allows.

python benchmarks/paley.py [--first 5] [--last N] [--seconds 60] [--misses 3] [--certify]
"""

import argparse
import math
import time
from itertools import count

import dimcheck


def primes(first, last):
    for p in count(max(first, 2)):
        if p > last:
            return
        if all(p % divisor for divisor in range(2, math.isqrt(p) + 1)):
            yield p


def bounds(p, seconds, certify):
    """On one core. With `certify`, the time includes the proof and its check."""
    ask = dimcheck.certify if certify else dimcheck.depth
    try:
        answer = ask(f"paley:p={p}", "vc", timeout=seconds, jobs=1)
        result = answer.result("vc") if certify else answer
    except dimcheck.Undecided as error:
        result = error.result
    return result.lower, result.upper


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--first", type=int, default=5)
    parser.add_argument("--last", type=int, default=math.inf)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--misses", type=int, default=3, help="stop after so many open primes in a row")
    parser.add_argument("--certify", action="store_true")
    options = parser.parse_args()
    print("| p | vc | seconds |\n| --- | --- | --- |")
    misses, began, by_value = 0, time.perf_counter(), {}
    for p in primes(options.first, options.last):
        start = time.perf_counter()
        lower, upper = bounds(p, options.seconds, options.certify)
        value = str(lower) if lower == upper else f"{lower} to {upper}"
        print(f"| {p} | {value} | {time.perf_counter() - start:.1f} |", flush=True)
        by_value.setdefault(value, []).append(p)
        misses = 0 if lower == upper else misses + 1
        if misses == options.misses:
            break
    print("\n| vc | primes |\n| --- | --- |")
    for value, listed in sorted(by_value.items()):
        print(f"| {value} | {', '.join(map(str, listed))} |")
    print(f"\nIn all, {time.perf_counter() - began:.1f} s.")


if __name__ == "__main__":
    main()
