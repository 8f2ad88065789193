"""`python -m benchmarks [NAME ...]` times the named cases, or all of them; it exits 1 if a goal is missed."""

import compileall
import sys
from pathlib import Path

import offdiag
from benchmarks import cases, class_scores, linkage, regions, scale, sklearn_functions, slices  # noqa: F401 (importing registers them)
from benchmarks.timing import CASES, run

if __name__ == "__main__":  # Dask's workers import this module again
    if unknown := set(sys.argv[1:]) - set(CASES):
        sys.exit(f"There is no case {', '.join(unknown)}. The cases are {', '.join(CASES)}.")
    compileall.compile_dir(Path(offdiag.__file__).parent, quiet=1)  # as pip does for an installed package
    sys.exit(0 if run(sys.argv[1:] or CASES) else 1)
