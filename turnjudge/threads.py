"""How turnjudge sets up the processes that are its own."""

# Work is spread over processes; threads inside each would only fight for the cores.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# New objects between two searches for cycles, in a worker's first task. Python's own 700 makes imports and compiling a
# sixth slower.
COLLECT_AFTER = 500_000
