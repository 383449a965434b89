"""A PostgreSQL server of the test's own, on a socket in a private folder."""

import os
import pwd
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from processes import PATIENCE


def _programs():
    """The folder of the first PostgreSQL on the PATH that has pgvector."""
    for folder in os.get_exec_path():
        if (config := shutil.which("pg_config", path=folder)) and Path(folder, "initdb").exists():
            shared = subprocess.check_output([config, "--sharedir"], text=True).strip()
            if Path(shared, "extension", "vector.control").exists():
                return Path(folder).absolute()
    pytest.skip(
        "needs PostgreSQL with pgvector: run `micromamba create -p DIR -c conda-forge "
        "postgresql pgvector`, and put DIR/bin on the PATH"
    )


@contextmanager
def server():
    """Gives the connection string."""
    programs = _programs()
    with tempfile.TemporaryDirectory() as folder:  # pytest's are too deep for a socket's name
        account = {}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            nobody = pwd.getpwnam("nobody")
            account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            done = subprocess.run(
                command, cwd=folder, capture_output=True, text=True, timeout=PATIENCE, **account
            )
            assert done.returncode == 0, done.stderr

        run("initdb", "--no-sync", "--no-locale", "-E", "UTF8", "-U", "test", "-A", "trust")
        options = f"-F -p 5432 -k {folder} -c listen_addresses=''"
        run("pg_ctl", "start", "--wait", "-l", "log", "-o", options)
        try:
            yield f"host={folder} port=5432 user=test dbname=postgres"
        finally:
            run("pg_ctl", "stop", "--wait", "-m", "immediate")
