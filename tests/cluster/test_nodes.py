"""What cluster nodes are like: cold caches, no home, a share of the cores."""

import json
import os
import subprocess
import sys

import pytest
from helpers import REFERENCE, cli, command, editable_copy, run_study, slow, small_study

FIT = ("fit", REFERENCE / "tall.csv", "--response", "y", "--json")
CACHES = ("XDG_CACHE_HOME", "NUMBA_CACHE_DIR", "PRIORBENCH_CACHE_DIR")
NO_HOME = {"HOME": "/dev/null/home"} | dict.fromkeys(CACHES, "")


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["numba", "pymc"])
def test_many_jobs_start_with_a_cold_compile_cache(engine, tmp_path):
    fit = (*FIT, "--engine", engine)
    env = os.environ | dict.fromkeys(CACHES, str(tmp_path))
    jobs = [subprocess.Popen(command(*fit), stdout=subprocess.PIPE, env=env) for _ in range(4)]
    results = {job.communicate()[0].decode() for job in jobs}
    assert [job.returncode for job in jobs] == [0] * 4
    assert results == {cli(*fit, env=env).stdout}


@pytest.mark.parametrize("use", ["arviz_bridge", *slow("pymc_bridge as bridge; bridge.pm.Normal")])
@pytest.mark.slow
def test_arviz_and_pymc_import_with_no_home_and_leave_the_environment_alone(use):
    script = f"""
import os
ours = lambda: [os.environ.get(name) for name in ("XDG_CACHE_HOME", "PYTENSOR_FLAGS")]
before = ours()
import priorbench.numerics.{use}
assert ours() == before
"""
    subprocess.run([sys.executable, "-c", script], check=True, env=os.environ | NO_HOME)


@pytest.mark.slow
def test_a_read_only_install_with_no_home(tmp_path):
    install = tmp_path / "install"
    env = editable_copy(install) | NO_HOME | {"PYTHONDONTWRITEBYTECODE": "1"}
    before = set(install.rglob("*"))
    for engine in ("numba", "pymc"):
        done = cli(*FIT, "--prior", "ridge", "--engine", engine, env=env)
        assert json.loads(done.stdout)["converged"]
    run_study(small_study(methods=["ridge"]), tmp_path / "study", env=env)
    # Permissions do not bind root, so check that nothing was written.
    assert set(install.rglob("*")) == before


@pytest.mark.slow
def test_one_core_means_one_busy_thread():
    script = """
import numpy as np, psutil, priorbench
x = np.random.default_rng(0).standard_normal((20000, 150))
priorbench.fit(x[:50, :3], x[:50, 3], prior="lasso", cores=1)
def others():
    process = psutil.Process()
    return sum(t.user_time + t.system_time for t in process.threads() if t.id != process.pid)
before = others()
priorbench.fit(x[:, 1:], x[:, 0], prior="lasso", cores=1)
print(others() - before)
"""
    env = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True, env=env)
    assert float(done.stdout) == 0
