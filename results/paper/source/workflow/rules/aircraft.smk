from priorbench.families.parts.family import Family
from priorbench.methods.registry import make_method

AIRCRAFT = ["aircraft_damage.csv", "aircraft_textbook.csv"]
AIRCRAFT_METHOD = make_method("normal", family=Family.named("poisson"))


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
        code=code_of(
            "fit_aircraft.py",
            lambda wildcards: [*AIRCRAFT_METHOD.code, *(STUDY_DATA / name for name in AIRCRAFT)],
        ),
    script:
        "../../scripts/fit_aircraft.py"
