"""Two runs on different nodes, where each node has its own `flock`."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from priorbench import InputError
from priorbench.study.run import ownership
from priorbench.study.run.folder import LOCK, lock_folder

OWNER = """
import socket, sys
socket.gethostname = lambda: "node7"
from priorbench.study.run import folder, ownership
ownership.HEARTBEAT_SECONDS, ownership.LEASE_SECONDS = 0.1, float(sys.argv[1])
with folder.lock_folder():
    print("owning", flush=True)
    sys.stdin.read()
"""


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(ownership, "HEARTBEAT_SECONDS", 0.1)


@contextmanager
def run_on_another_node(monkeypatch, lease):
    monkeypatch.setattr(ownership, "LEASE_SECONDS", lease)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", OWNER, str(lease)], **pipes) as run:
        assert run.stdout.readline() == b"owning\n"
        LOCK.unlink()  # so that its flock does not reach us
        Path(".snakemake/locks").mkdir()
        Path(".snakemake/locks/0.output.lock").touch()
        yield run


def test_a_second_run_is_turned_away_and_deletes_nothing(monkeypatch):
    with run_on_another_node(monkeypatch, 60.0) as first:
        with pytest.raises(InputError, match=f"process {first.pid} on node7.*Wait for it"):
            lock_folder()
        assert Path(".snakemake/locks/0.output.lock").exists()
        assert LOCK.with_suffix(".owner").exists()
    assert first.returncode == 0
    lock_folder().close()


def test_a_run_that_died_blocks_the_next_only_for_its_lease(monkeypatch, capsys):
    with run_on_another_node(monkeypatch, 1.0) as first:
        first.kill()
    with lock_folder():
        assert not Path(".snakemake/locks/0.output.lock").exists()
    assert "on node7" in capsys.readouterr().err
