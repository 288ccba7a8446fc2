rule fit_aircraft:
    output:
        **tables_from("fit_aircraft"),
    log:
        "logs/fit_aircraft.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(3000),
        runtime=growing(20),
    params:
        spec=settings("aircraft"),
        code=script_digest("fit_aircraft", files=tuple(STUDY_DATA.glob("aircraft*"))),
    script:
        "../../scripts/fit_aircraft.py"
