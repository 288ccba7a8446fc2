# One rule for each kind of job that the study's stages plan: fit_block, summarise_simulation,
# calibrate_prior, draw_figure, write_report and so on. `--list-rules` names them.
for name, jobs in STUDY.rules.items():
    first = next(iter(jobs.values()))

    rule:
        name:
            name
        input:
            unpack(of_job(name, "input_paths")),
        output:
            **outputs_of(first),
        log:
            first.log_pattern,
        # The longest jobs start first.
        priority: first.minutes // 60
        group:
            first.group
        conda:
            ENVIRONMENT
        resources:
            mem_mb=growing(name, "megabytes"),
            runtime=growing(name, "minutes"),
        params:
            call=of_job(name, "call"),
        script:
            "../../scripts/run_job.py"
