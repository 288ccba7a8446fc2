"""Random streams named by what they are for, so that the order of work changes nothing."""

import hashlib
import json

import numpy as np


def named_seed(*names: object) -> int:
    return int(hashlib.sha256(json.dumps(names, sort_keys=True).encode()).hexdigest()[:16], 16)


def named_rng(*names: object) -> np.random.Generator:
    return np.random.Generator(np.random.SFC64(named_seed(*names)))
