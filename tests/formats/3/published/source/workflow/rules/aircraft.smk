from priorbench.families.parts.family import reference_to

AIRCRAFT = ["aircraft_damage.csv", "aircraft_textbook.csv"]
CODE_OF_AIRCRAFT = [reference_to("poisson"), *(STUDY_DATA / name for name in AIRCRAFT)]


rule fit_aircraft:
    """The Poisson regression of aircraft damage, and its eight submodels."""
    input:
        tables=[data_file(name) for name in AIRCRAFT],
    output:
        **new_tables(
            "aircraft_posterior",
            "aircraft_dic",
            "aircraft_check",
            "aircraft_counts",
            "aircraft_residuals",
        ),
    log:
        f"{FOLDER}logs/fit_aircraft.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=doubling(3000),
        runtime=doubling(20),
    params:
        settings=section("aircraft"),
        code=code_of("fit_aircraft.py", lambda wildcards: CODE_OF_AIRCRAFT),
    script:
        "../../scripts/fit_aircraft.py"
