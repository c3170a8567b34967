"""Run the tests in fresh environments: with the lowest declared versions, and on the newest supported Python.

python scripts/compatibility.py [lowest] [newest]

It needs uv, which the `lint` extra brings. uv takes each Python from the PATH, or else downloads it.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
EXTRAS = ("neural", "dask", "s3")
UV = [sys.executable, "-m", "uv"]


def supported_pythons(project: dict) -> list[str]:
    versions = [name.rpartition(" ")[2] for name in project["classifiers"] if ":: Python :: 3." in name]
    return sorted(versions, key=lambda version: int(version.partition(".")[2]))


def passes(python: str, resolution: str) -> bool:
    with tempfile.TemporaryDirectory(prefix="turnjudge-") as folder:
        program = Path(folder, "Scripts" if os.name == "nt" else "bin", "python")
        install = [*UV, "pip", "install", "--quiet", "--python", program]
        extras = [f"--extra={extra}" for extra in EXTRAS]
        steps = (
            [*UV, "venv", "--quiet", "--python", python, folder],
            [*install, f"--resolution={resolution}", "--only-binary=:all:", "--requirements=pyproject.toml", *extras],
            [*install, "--editable", ".[test]"],  # which leaves those versions, and adds the newest test tools
            [program, "-m", "pytest", "-q", "-n", "auto", "--dist", "loadfile", "-p", "no:cacheprovider"],
        )
        # Kernels that another version of numba compiled are of no use, and must not displace those of the usual one.
        environment = {**os.environ, "NUMBA_CACHE_DIR": str(Path(folder, "kernels"))}
        return all(subprocess.call(step, cwd=ROOT, env=environment) == 0 for step in steps)


def main() -> int:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    pythons = supported_pythons(project)
    runs = {"lowest": (pythons[0], "lowest-direct"), "newest": (pythons[-1], "highest")}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("runs", nargs="*", metavar="RUN", help="lowest or newest; both by default")
    if unknown := set(names := parser.parse_args().runs or runs) - set(runs):
        parser.error(f"no such run: {', '.join(unknown)}")
    results = {name: passes(*runs[name]) for name in names}
    for name, passed in results.items():
        print(f"{name} (Python {runs[name][0]}): {'passed' if passed else 'FAILED'}")
    return not all(results.values())


if __name__ == "__main__":
    sys.exit(main())
