"""The `msrun` command, which takes MindSpore's options and hands over to `mpirun`."""

from __future__ import annotations

import argparse
import os
import shutil
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from sporeling.backends.world import launched_rank

_UNUSED = "master_addr master_port node_rank join cluster_time_out bind_core bind_numa rank_table_file tail_worker_log"


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("msrun", description="Run several ranks of a program on this machine, and wait.")
    parser.add_argument("--worker_num", type=int, help="the number of ranks")
    parser.add_argument("--local_worker_num", type=int, help="the same number")
    parser.add_argument("--log_dir", type=Path, help="send each rank's output to a file in this folder")
    parser.add_argument("--worker_log_name", default="worker", help="how the names of those files begin")
    parser.add_argument("--as_rank", action="store_true", help=argparse.SUPPRESS)
    for name in _UNUSED.split():
        parser.add_argument(f"--{name}", help="accepted, and not needed")
    parser.add_argument("command", nargs=argparse.REMAINDER, help="a Python script or a program, and its arguments")
    return parser


def _become_rank(options: argparse.Namespace, count: int) -> NoReturn:
    rank = str(launched_rank())
    os.environ.update(RANK_ID=rank, DEVICE_ID=rank, RANK_SIZE=str(count), MS_WORKER_NUM=str(count))
    if options.log_dir:
        options.log_dir.mkdir(parents=True, exist_ok=True)
        with open(options.log_dir / f"{options.worker_log_name}_{rank}.log", "w") as log:
            for stream in (sys.stdout, sys.stderr):
                os.dup2(log.fileno(), stream.fileno())
    command = [sys.executable, "-u", *options.command] if options.command[0].endswith(".py") else options.command
    os.execvp(command[0], command)


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Replace this process by `mpirun`, which runs this module again for each rank to set its environment."""
    parser, given = _parser(), list(sys.argv[1:] if arguments is None else arguments)
    options = parser.parse_args(given)
    count = options.worker_num or options.local_worker_num or 0
    if count < 1 or not options.command:
        parser.error("give --worker_num and a script")
    if options.local_worker_num not in (None, count):
        parser.error(f"to use several machines, run this once: mpirun -hosts HOST1,HOST2 -n {count} python SCRIPT")
    if options.as_rank:
        _become_rank(options, count)
    mpirun = shutil.which("mpirun", path=sysconfig.get_path("scripts")) or shutil.which("mpirun")
    if mpirun is None:
        parser.error("there is no mpirun: pip install 'sporeling[mpi]'")
    if options.log_dir:
        print(f"msrun: the ranks write their output to {options.log_dir}", flush=True)
    os.execv(mpirun, [mpirun, "-n", str(count), sys.executable, "-m", "sporeling.launcher", "--as_rank", *given])


if __name__ == "__main__":
    main()
