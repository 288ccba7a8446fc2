"""A broken run, run again, gives the tables of an unbroken one."""

import os
import signal
import subprocess
import time

import pytest
from helpers import (
    cli,
    command,
    contents,
    fits_computed,
    fragile_method,
    run_study,
    small_study,
    write_config,
)

pytestmark = pytest.mark.slow
CONFIG = small_study(replicates=6, block_size=3)
RESULTS = ("tables/*", "figures/*", "report.html")


def run_unbroken(tmp_path_factory, **keywords):
    folder = tmp_path_factory.mktemp("unbroken")
    run_study(CONFIG, folder, **keywords)
    return contents(folder / "out", *RESULTS)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return run_unbroken(tmp_path_factory)


def start_and_await(folder, pattern, stderr=subprocess.DEVNULL):
    arguments = command("run", write_config(CONFIG, folder), "--out", folder / "out")
    run = subprocess.Popen(arguments, start_new_session=True, stderr=stderr)
    while not any((folder / "out").glob(pattern)):
        assert run.poll() is None, f"the run ended before {pattern} appeared"
        time.sleep(0.002)
    return run


def finish(folder, unbroken, **keywords):
    run_study(CONFIG, folder, **keywords)
    assert contents(folder / "out", *RESULTS) == unbroken
    cli("verify", folder / "out")


def test_sigkill_at_each_stage(tmp_path, unbroken):
    for pattern in (
        ".snakemake/locks/*",
        "fits/*/*/[0-9]*",
        "tables/pmse.csv",
        "figures/.partial-*",
    ):
        run = start_and_await(tmp_path, pattern)
        os.killpg(run.pid, signal.SIGKILL)
        run.wait()
    finish(tmp_path, unbroken)


def test_a_second_run_is_turned_away(tmp_path, unbroken):
    first = start_and_await(tmp_path, ".snakemake/locks/*")
    first.send_signal(signal.SIGSTOP)
    _, log = run_study(CONFIG | {"seed": 6}, tmp_path, code=2)
    first.send_signal(signal.SIGCONT)
    assert "Another run is using" in log
    assert first.wait() == 0
    assert contents(tmp_path / "out", *RESULTS) == unbroken


def test_ctrl_c_says_how_to_resume(tmp_path, unbroken):
    run = start_and_await(tmp_path, "fits/*/*/[0-9]*", stderr=subprocess.PIPE)
    os.killpg(run.pid, signal.SIGINT)
    said = run.communicate()[1].decode()
    assert run.returncode == 130
    assert "Stopped" in said and "resume" in said
    assert "Traceback" not in said and "Error" not in said
    finish(tmp_path, unbroken)


def test_a_failed_block_costs_only_itself(tmp_path):
    config = small_study(methods=[fragile_method(tmp_path), "ridge"], replicates=6, block_size=3)
    (tmp_path / "fail").touch()
    assert "lost node" in run_study(config, tmp_path, code=1)[1]
    assert len(list(tmp_path.glob("out/fits/*/*/*.parquet"))) == 2 and fits_computed(tmp_path) == 6
    (tmp_path / "fail").unlink()
    run_study(config, tmp_path)
    assert fits_computed(tmp_path) == 6
    cli("verify", tmp_path / "out")


@pytest.mark.parametrize("size", ["80k", "300k"])
def test_a_full_disk(tmp_path, unbroken, size):
    disk = tmp_path / "out"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "small", disk]).returncode:
        pytest.skip("mounting a small disk needs root")
    try:
        arguments = command("run", write_config(CONFIG, tmp_path), "--out", disk)
        full = subprocess.run(arguments, capture_output=True, text=True, timeout=300)
        assert full.returncode != 0
        assert "No space left" in full.stdout + full.stderr
        subprocess.run(["mount", "-o", "remount,size=50m", disk], check=True)
        finish(tmp_path, unbroken)
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)
