"""run.py [NAME...]: runs the named benchmarks, or all of them, in a scratch folder."""

import os
import sys
import tempfile

import bench_building
import bench_gate
import bench_gcov
import bench_llvm
import bench_outputs
import bench_report
import bench_run
import bench_rust
import bench_sets
import bench_threads
import bench_tools
import bench_unwind
from measure import ROOT

MODULES = (bench_llvm, bench_threads, bench_sets, bench_unwind, bench_gcov, bench_rust, bench_tools, bench_run, bench_report,
           bench_outputs, bench_gate, bench_building)
BENCHMARKS = {function.__name__: function for module in MODULES for function in module.BENCHMARKS}


def main(names: list[str]) -> None:
    unknown = set(names) - set(BENCHMARKS)
    if unknown:
        sys.exit(f"unknown benchmark {', '.join(unknown)}; allowed: {', '.join(BENCHMARKS)}")
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as folder:
        os.environ["PROFCC_CACHE_DIR"] = f"{folder}/cache"
        for name in names or BENCHMARKS:
            os.chdir(tempfile.mkdtemp(dir=folder))
            print(f"\n## {name}: {BENCHMARKS[name].__doc__}", flush=True)
            BENCHMARKS[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
