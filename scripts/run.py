"""Set turnjudge up in .venv, with nothing but Python, and run the demo or the tests.

python3 scripts/run.py demo [DIR]
python3 scripts/run.py test [PYTEST OPTIONS]
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PYTEST = ["pytest", "-n", "auto", "--dist", "loadfile", "-m", "not slow"]  # a later -m replaces this one
JOBS = {"demo": (".", ["turnjudge", "demo"]), "test": (".[test]", PYTEST)}


def install(requirement: str) -> None:
    """Skipped if this requirement was installed since pyproject.toml last changed."""
    digest = hashlib.sha256(requirement.encode() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = ENVIRONMENT / f"installed-{digest[:16]}"
    if stamp.exists():
        return
    print(f"Installing turnjudge into {ENVIRONMENT}. The first time takes a minute or two.", flush=True)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", requirement]
    if subprocess.call(pip, cwd=ROOT):
        sys.exit("The installation failed; pip's message is above.")
    stamp.touch()


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("turnjudge needs Python 3.11 or newer.")
    if len(sys.argv) < 2 or sys.argv[1] not in JOBS:
        sys.exit(__doc__)
    requirement, command = JOBS[sys.argv[1]]
    install(requirement)
    return subprocess.call([PYTHON, "-m", *command, *sys.argv[2:]], cwd=ROOT if sys.argv[1] == "test" else None)


if __name__ == "__main__":
    sys.exit(main())
