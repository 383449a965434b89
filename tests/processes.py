"""Child interpreters that find the same lear_fast as this one."""

import os
import subprocess
import sys

PATIENCE = 180  # seconds: it only tells a hang from a busy machine


def environment(*first):
    paths = [*map(str, first), *map(os.path.abspath, sys.path)]
    return os.environ | {"PYTHONPATH": os.pathsep.join(paths)}


def python(*arguments, cwd, first=()):
    """`first` are folders to search before the others."""
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env=environment(*first),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
