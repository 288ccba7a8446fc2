import os
import sys

from hypothesis import settings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Without bytecode on disk, each new interpreter takes four times as long to import the libraries.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")
