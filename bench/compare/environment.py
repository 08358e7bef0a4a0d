"""Installs the peers into a virtual environment, and restarts the command inside it."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PEERS = ("llguidance", "xgrammar", "glrmask", "outlines-core")
# Tokenizer.encode is gone from tokenizers 1.0.
TOOLS = ("matplotlib", "numpy", "tokenizers<1")


def _guideway_is_on_path() -> bool:
    folders = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    return any((Path(folder) / "guideway").is_dir() for folder in folders if folder)


def _install(folder: Path) -> None:
    if not (folder / "bin/pip").exists():
        venv.create(folder, with_pip=True)
    packages = [*PEERS, *TOOLS] + ([] if _guideway_is_on_path() else [str(ROOT)])
    subprocess.run([folder / "bin/pip", "install", "--upgrade", *packages], check=True)


def enter(existing: Path | None) -> None:
    """Returns only inside the environment. An `existing` one is left as it is."""
    folder = (existing or ROOT / "build/peers").resolve()
    if Path(sys.prefix).resolve() == folder:
        return
    python = folder / "bin/python"
    if existing is None:
        _install(folder)
    elif not python.exists():
        sys.exit(f"{existing} is not a virtual environment")
    os.execv(python, [str(python), "-m", "bench.compare", *sys.argv[1:]])
