"""Random streams named by what they are for, so that the order of work changes nothing."""

import numpy as np

from priorbench.files.digests import value_digest


def named_seed(*names: object) -> int:
    return int(value_digest(names), 16)


def named_rng(*names: object) -> np.random.Generator:
    return np.random.Generator(np.random.SFC64(named_seed(*names)))
