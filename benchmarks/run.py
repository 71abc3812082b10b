"""Reruns the benchmarks, and prints their tables. docs/performance.md has the method.

python benchmarks/run.py --peers FOLDER --release PROGRAM [--only GROUP]...
"""

from __future__ import annotations

import argparse
import compileall
import os
import platform
import re
import tempfile
from pathlib import Path

import alone
import cases
import formulas
import kinds
import online
import peers
import releases
import searches

GROUPS = (
    "vc",
    "plain",
    "indifferent",
    "backends",
    "certify",
    "structured",
    "formulas",
    "kinds",
    "find",
    "start",
    "cores",
    "commands",
    "cluster",
)


def hardware() -> str:
    details = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    processor = named[1] if named else platform.machine()
    return f"{processor}, {os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, required=True, help="the folder with baselines/ and data/")
    parser.add_argument("--release", type=Path, help="the dimcheck command of the release to compare with")
    parser.add_argument("--only", choices=GROUPS, action="append")
    parser.add_argument("--limit", type=float, default=60, help="seconds before a peer is stopped")
    options = parser.parse_args()
    groups, limit = options.only or GROUPS, options.limit
    # An installed package has its bytecode. Without it, every timed process would compile the source again.
    compileall.compile_dir(Path(__file__).parent.parent / "dimcheck", quiet=1)
    alone.compile_kernels()
    print(f"Hardware: {hardware()}.\n")
    with tempfile.TemporaryDirectory() as scratch:
        inputs, races = cases.Inputs(options.peers, Path(scratch)), []
        if "vc" in groups:
            graphs = peers.race_graphs(inputs, cases.GRAPHS, limit)
            peers.report("VC dimension of graphs", "vc.cc", graphs)
            peers.report("Other graphs", "vc.cc", peers.race_graphs(inputs, cases.OTHER_GRAPHS, limit))
            peers.report("Easy real graphs", "vc.cc", peers.race_graphs(inputs, cases.GRAPH_DATA, limit))
            races += graphs
        if "plain" in groups:
            plain = peers.race_tables(inputs, "plain_search.py", cases.PLAIN, limit)
            peers.report("Plain trees", "plain_search.py", plain)
            for title, named in (("Other tables", cases.OTHER_PLAIN), ("Easy real tables", cases.TABLE_DATA)):
                peers.report(
                    title, "plain_search.py", peers.race_tables(inputs, "plain_search.py", named, limit)
                )
            races += plain
        if "indifferent" in groups:
            named = cases.INDIFFERENT + cases.OTHER_INDIFFERENT
            indifferent = peers.race_tables(inputs, "plain_sat.py", named, limit)
            peers.report("Indifferent trees", "plain_sat.py", indifferent)
            if "backends" in groups:
                peers.report_sat(indifferent, limit)
            races += indifferent
        if races and "backends" in groups:
            peers.report_backends(races)
        if options.release and {"certify", "structured"} & {*groups}:
            (comparison := releases.Comparison(options.release, inputs)).warm_up()
            if "certify" in groups:
                comparison.report_certificates()
            if "structured" in groups:
                comparison.report_structured()
        if "formulas" in groups:
            formulas.report_depths(inputs.scratch)
            formulas.report_universal()
        if "kinds" in groups:
            kinds.report_kinds(inputs)
        if "find" in groups:
            searches.report_races(inputs)
            searches.report_proofs(inputs)
        if "start" in groups:
            alone.report_start_up()
        if "cores" in groups:
            alone.report_cores(inputs)
        if "commands" in groups:
            alone.report_commands()
            online.report_weight()
            online.report_regret()
        if "cluster" in groups:
            alone.report_task_sizes()


if __name__ == "__main__":
    main()
