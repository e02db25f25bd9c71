"""Install the peers by package name. Run alone, it prints the folder of KenLM's programs."""

import importlib.util
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import platformdirs

KENLM = "kenlm==0.3.0"
PROGRAMS = ("lmplz", "build_binary", "query", "kenlm_benchmark")
DEBIAN_PACKAGES = (
    "cmake",
    "g++",
    "libboost-program-options-dev",
    "libboost-system-dev",
    "libboost-test-dev",
    "libboost-thread-dev",
    "zlib1g-dev",
)


def _run(*command: str | Path) -> None:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    if done.returncode:
        sys.exit(f"{done.stdout.decode(errors='replace')}\n{command[0]} failed.")


def install_debian_packages(*names: str) -> None:
    """Install them where this user can; elsewhere the next step says what is missing."""
    if not shutil.which("apt-get") or os.geteuid() != 0:
        return
    if subprocess.run(["dpkg", "--status", *names], capture_output=True, check=False).returncode:
        _run("apt-get", "update")
        _run("env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "--yes", *names)


def kenlm_programs() -> Path:
    """FOREWORD_KENLM_BIN, or a cached build of KenLM's source distribution."""
    if given := os.environ.get("FOREWORD_KENLM_BIN"):
        return Path(given)
    folder = platformdirs.user_cache_path("foreword-peers", False) / KENLM.replace("==", "-")
    if not all((folder / name).exists() for name in PROGRAMS):
        print(f"Building {KENLM}, which needs {', '.join(DEBIAN_PACKAGES)}.", file=sys.stderr)
        install_debian_packages(*DEBIAN_PACKAGES)
        with tempfile.TemporaryDirectory() as scratch:
            _build_kenlm(Path(scratch), folder)
    return folder


def _build_kenlm(scratch: Path, folder: Path) -> None:
    download = ("download", "--no-deps", "--no-binary", "kenlm", "--dest", scratch, KENLM)
    _run(sys.executable, "-m", "pip", *download)
    with tarfile.open(next(scratch.glob("*.tar.gz"))) as archive:
        archive.extractall(scratch / "source", filter="data")
    source, build = next((scratch / "source").iterdir()), scratch / "build"
    _run("cmake", "-S", source, "-B", build, "-DCMAKE_BUILD_TYPE=Release")
    _run("cmake", "--build", build, "--parallel", str(os.cpu_count()), "--target", *PROGRAMS)
    folder.mkdir(parents=True, exist_ok=True)
    for name in PROGRAMS:
        shutil.move(build / "bin" / name, folder / name)


def install_module(module: str, package: str) -> None:
    if not importlib.util.find_spec(module):
        _run(sys.executable, "-m", "pip", "install", package)
        importlib.invalidate_caches()


if __name__ == "__main__":
    print(kenlm_programs())
