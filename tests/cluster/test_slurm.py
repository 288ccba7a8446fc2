"""Run by `make slurm-check`, inside the cluster that with_slurm.sh starts."""

import shutil

import yaml
from helpers import ROOT, cli, contents, edit, editable_copy, fragile_method, run_study, small_study
from slurm_helpers import IN_THE_CLUSTER, SLURM, jobs

import priorbench

pytestmark = IN_THE_CLUSTER


def test_the_smoke_study_gives_the_tables_of_a_local_run(tmp_path):
    cli("run", "smoke", "--out", tmp_path / "cluster", *SLURM)
    assert len(jobs()) > 5
    assert all(cpus == "1" and limit != "UNLIMITED" for cpus, _, limit, _ in jobs().values())
    cli("run", "smoke", "--out", tmp_path / "local")
    assert contents(tmp_path / "cluster", "tables/*") == contents(tmp_path / "local", "tables/*")
    cli("verify", tmp_path / "cluster", "--recompute", 3)


def test_a_thousand_cells_with_an_own_method_take_few_jobs(tmp_path):
    config, before = yaml.safe_load((ROOT / "benchmarks/grid.yaml").read_text()), jobs()
    shutil.copy(ROOT / "workflow/studies/template_parts.py", tmp_path / "mine.py")
    own = {"name": "own", "function": "mine.py:threshold", "options": {"cut": 2}}
    config["simulation"] |= {"replicates": 6, "methods": ["least_squares", own]}
    _, said = run_study(config, tmp_path, *SLURM)
    assert len(said.splitlines()) <= 40 and len(jobs()) - len(before) < 15
    assert len(priorbench.load_study(tmp_path / "out").fits) == 12_000
    cli("verify", tmp_path / "out", "--recompute", 20, "--trust")


def one_job_a_block(copy):
    edit(copy / "src/priorbench/study/simulation/fitting/plan.py", "(20.0, 120.0)", "(0.0, 0.0)")


def test_under_a_users_profile_a_group_takes_one_core_and_keeps_its_finished_blocks(tmp_path):
    env, before, profile = editable_copy(tmp_path), jobs(), tmp_path / "profile"
    one_job_a_block(tmp_path)
    profile.mkdir()
    (profile / "config.yaml").write_text("executor: slurm\njobs: 10\ncores: 8\n")
    (tmp_path / "fail").touch()
    options = ("tables/pmse.csv", "--max-jobs", 2, "--profile", profile, *SLURM[2:])
    methods = ["least_squares", fragile_method(tmp_path)]
    config = small_study(methods=methods, replicates=6, block_size=2)
    _, said = run_study(config, tmp_path, *options, env=env, code=1)
    assert "Rule fit_block failed" in said and "lost node" in said
    assert [job.cpus for job in jobs(besides=before).values()] == ["1", "1"]
    finished = {path: path.stat().st_mtime for path in tmp_path.glob("out/fits/*/*/*.parquet")}
    assert len(finished) >= 3
    (tmp_path / "fail").unlink()
    run_study(config, tmp_path, *options, env=env)
    assert len(list(tmp_path.glob("out/fits/*/*/*.parquet"))) == 6
    assert finished == {path: path.stat().st_mtime for path in finished}


def test_a_job_that_ran_out_of_memory_gets_more_memory_and_no_more_time(tmp_path):
    env, before = editable_copy(tmp_path), jobs()
    start = "with Job(snakemake) as job:\n"
    starved = (
        "    import subprocess\n"
        "    if int(subprocess.getoutput('squeue -h -j $SLURM_JOB_ID -o %m')[:-1]) < 2500:\n"
        "        raise MemoryError\n"
    )
    edit(tmp_path / "scripts/fit_block.py", start, start + starved)
    config = small_study(methods=["least_squares"], reference="least_squares")
    run_study(config, tmp_path, "tables/pmse.csv", *SLURM, env=env)
    first, second, _ = jobs(besides=before).values()
    assert (first.state, second.state) == ("FAILED", "COMPLETED")
    assert int(second.memory.rstrip("M")) == 2 * int(first.memory.rstrip("M"))
    assert second.limit == first.limit


def test_cells_grow_in_jobs_within_the_limit(tmp_path):
    config = small_study(methods=["least_squares"], block_size=4, precision=1e-3, max_replicates=12)
    before = jobs()
    run_study(config, tmp_path / "cluster", "tables/pmse.csv", *SLURM, "--max-runtime", "0:05:00")
    assert [job.limit for job in jobs(besides=before).values()] == ["5:00"] * 3
    run_study(config, tmp_path / "local", "tables/pmse.csv")
    tables = [contents(tmp_path / place / "out", "tables/*") for place in ("cluster", "local")]
    assert tables[0] == tables[1]
