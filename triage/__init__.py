"""The product that staff use: settings, commands and Django apps.

It may use `ingest`, `ranking` and `lexicons`.
"""

import os

# Our arrays are small, so a numerical thread pool in each process only spins and takes memory. This must
# come before NumPy is loaded, whichever way a process starts.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
