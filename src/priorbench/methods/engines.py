"""What fits a method, and what that requires of the data.

Samplers are named and not imported, so that choosing a method compiles nothing, and a fit's digest
covers only the sampler that it runs.
"""

from typing import NamedTuple

from priorbench.families.parts.family import Family


class Engine(NamedTuple):
    families: tuple[str, ...] | None = ("normal",)  # None is any family
    takes_clusters: bool = False
    name: str | None = None  # by which a user chooses it; an exact or classical fit has none
    sampler: str = ""  # module:function, which takes (problem, prior, sampling, seed)
    prior_part: str = ""  # what it takes from a built-in prior's file

    @property
    def is_general(self) -> bool:
        return self.families is None

    def can_fit(self, family: Family, clustered: bool = False) -> bool:
        if clustered:
            return self.takes_clusters
        if self.name == "pymc" and not family.has_intercept:  # its rows must be independent
            return False
        return self.families is None or family.name in self.families


def _linear(name: str, sampler: str, prior_part: str = "") -> Engine:
    """Its problem is a `Regression`."""
    return Engine(name=name, sampler=f"priorbench.inference.{sampler}", prior_part=prior_part)


def _general(name: str, sampler: str, prior_part: str = "") -> Engine:
    """Its problem is a `Problem`. Only the compiled ones have moves for random intercepts."""
    engine = _linear(name, sampler, prior_part)
    return engine._replace(families=None, takes_clusters=name == "numba")


LEAST_SQUARES = Engine()
PENALISED_LIKELIHOOD = Engine(families=("normal", "binomial", "poisson"))
GIBBS = _linear("numba", "gibbs.sampler:sample", "SAMPLER")
# Of each of these lists, the first that can fit the data is the default.
FOR_SHRINKAGE = (
    GIBBS,
    _linear("pymc", "nuts.shrinkage:sample", "in_pymc"),
    _general("numba", "glm.sampler:sample_shrunk", "SAMPLER"),
    _general("pymc", "nuts.glm:sample_built_in", "in_pymc"),
)
FOR_ADAPTIVE = (
    _linear("numba", "adaptive.linear:sample", "PRIOR"),
    _general("numba", "adaptive.glm:sample", "PRIOR"),
)
FOR_OWN_PRIOR = (
    _linear("pymc", "nuts.shrinkage:sample_own"),
    _general("pymc", "nuts.glm:sample_own"),
)
FOR_INDEPENDENT = (
    _general("numba", "glm.sampler:sample_independent"),
    _general("pymc", "nuts.glm:sample_independent"),
)
