"""A wheel keeps the workflow inside the package, where a clone keeps it outside."""

import io
import json
import os
import subprocess
import sys
import zipfile

from helpers import ROOT, small_study

from priorbench.study.run.source import build_wheel

PLAN = """
import json, sys
import priorbench
from priorbench.study.config.resolve import resolve_config
from priorbench.study.simulation.fitting.plan import plan_blocks

blocks = plan_blocks(resolve_config(json.loads(sys.argv[1])))
print(json.dumps([priorbench.__file__, sorted({block.order.series.code for block in blocks})]))
"""


def digests_of_fits(study, source):
    command = [sys.executable, "-c", PLAN, json.dumps(study)]
    env = os.environ | {"PYTHONPATH": str(source)}
    done = subprocess.run(command, env=env, stdout=subprocess.PIPE, check=True)
    file, digests = json.loads(done.stdout)
    assert file.startswith(str(source))
    return digests


def test_a_fit_is_by_the_same_code_in_a_wheel_as_in_a_clone(tmp_path):
    with zipfile.ZipFile(io.BytesIO(build_wheel())) as wheel:
        wheel.extractall(tmp_path)
    study = small_study(methods=["ridge", {"name": "whole", "fit": {}}])
    in_clone = digests_of_fits(study, ROOT / "src")
    assert len(in_clone) == 2
    assert digests_of_fits(study, tmp_path) == in_clone
