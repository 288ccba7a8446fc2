import json
import os
import re
import shutil
import subprocess
import sys

import numba
import numpy as np
import pytest
from helpers import REFERENCE, cli, edit, editable_copy, slow

from priorbench.numerics.compile_cache import folder_for
from priorbench.numerics.jit import kernel, large_kernel, own_helpers

FIT = ("fit", REFERENCE / "tall.csv", "--response", "y", "--prior", "lasso")


def test_a_second_process_compiles_nothing():
    cli(*FIT)
    log = cli(*FIT, env={"NUMBA_DEBUG_CACHE": "1"}).stdout
    assert "data loaded" in log
    assert "saved" not in log


@pytest.mark.slow
def test_an_edit_to_the_gaussian_step_changes_the_next_fit(tmp_path):
    env = editable_copy(tmp_path)

    def spread():
        return json.loads(cli(*FIT, "--json", env=env).stdout)["coefficients"]["x2"]["sd"]

    before = spread()
    edit(
        tmp_path / "src/priorbench/inference/gibbs/gaussian.py",
        "multipliers[j, p] + sigma *",
        "multipliers[j, p] + 3.0 * sigma *",
    )
    assert spread() > 2 * before


def test_numbas_settings_are_part_of_the_key(monkeypatch):
    usual = folder_for("kernels")
    monkeypatch.setenv("NUMBA_OPT", "1")
    assert folder_for("kernels") != usual


@pytest.mark.parametrize("suffix", [*slow(".nbi"), ".nbc"])
@pytest.mark.slow
def test_a_damaged_cache_is_rebuilt(tmp_path, suffix):
    cli(*FIT)
    shutil.copytree(folder_for("kernels").parent, tmp_path / "kernels")
    env = {"PRIORBENCH_CACHE_DIR": str(tmp_path), "NUMBA_DEBUG_CACHE": "1"}
    for damage, file in enumerate(tmp_path.rglob(f"lasso.*{suffix}")):
        content = bytearray(file.read_bytes())
        content[len(content) // 2] ^= 1
        file.write_bytes(content[:20] if damage % 2 else content)
    assert "saved" in cli(*FIT, env=env).stdout
    again = cli(*FIT, env=env).stdout
    assert "saved" not in again
    assert again.endswith(cli(*FIT).stdout)


@pytest.mark.slow
def test_of_several_processes_only_one_compiles(tmp_path):
    code = (
        "import numpy as np; from priorbench.numerics.diagnostics import rhat_and_ess;"
        "rhat_and_ess(np.random.default_rng(0).random((1, 2, 50)))"
    )
    env = os.environ | {"PRIORBENCH_CACHE_DIR": str(tmp_path), "NUMBA_DEBUG_CACHE": "1"}
    started = [
        subprocess.Popen([sys.executable, "-c", code], env=env, stdout=subprocess.PIPE, text=True)
        for _ in range(2)
    ]
    logs = [process.communicate()[0] for process in started]
    assert sorted("data saved" in log for log in logs) == [False, True]
    assert sorted("data loaded" in log for log in logs) == [False, True]


def test_what_others_compiled_first_does_not_change_our_arithmetic():
    def strict_products(**options):
        square = numba.njit(**options)(lambda x: x**2)
        square(np.float32(2))
        return len(re.findall("fmul float", square.inspect_llvm(square.signatures[0])))

    assert strict_products()
    assert strict_products(fastmath={"reassoc"})  # Numba has reused the first one's helper
    with own_helpers():
        assert not strict_products(fastmath={"reassoc"})


def test_a_large_kernel_is_compiled_alike_whoever_calls_it_first():
    def is_inlined(caller):
        double = large_kernel(lambda x: 2 * x)
        between = caller(lambda x: double(x))
        assert numba.njit(lambda x: between(x))(1.5) == 3
        return "alwaysinline" in double.inspect_llvm(double.signatures[0])

    assert not is_inlined(kernel)
    assert not is_inlined(large_kernel)
