import compileall
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed import (
    against_peers,
    every_command,
    fetching,
    large_grid,
    large_table,
    long_record,
    many_sites,
    store_growth,
)

PARTS = {
    part.__name__.rpartition(".")[2]: part
    for part in (against_peers, every_command, long_record, many_sites, fetching, store_growth, large_table, large_grid)
}

if unknown := set(sys.argv[1:]) - PARTS.keys():
    sys.exit(f"There is no part {unknown.pop()}. Choose from: {', '.join(PARTS)}.")
# An installed package has its byte code, and an edited checkout may not.
for package in ("tempcast", "plugins"):
    compileall.compile_dir(Path(__file__).parents[2] / package, quiet=1)
with TemporaryDirectory() as folder:
    for name in sys.argv[1:] or PARTS:
        print(f"## {name}\n", *PARTS[name].tables(Path(folder)), sep="\n", flush=True)
