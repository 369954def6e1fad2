"""Runs programs for the benchmarks. One that fails ends the benchmark with its message."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def run(
    command: list[str | Path], output: int | None = None, source: int | None = None
) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(
        command, stdin=source, stdout=output, stderr=subprocess.PIPE, text=True, check=False
    )
    if done.returncode != 0:
        sys.exit(f"{done.stderr}bench: this failed: {' '.join(map(str, command))}")
    return done


def output_of(command: list[str | Path]) -> str:
    return run(command, subprocess.PIPE).stdout


def built(build: Path | None, *targets: str) -> Path:
    """The given build, or else build/ with these targets brought up to date."""
    if build is None:
        run([ROOT / "scripts" / "setup", "build", "test"], sys.stderr.fileno())
        run([ROOT / "scripts" / "build", *targets], sys.stderr.fileno())
    return (build or ROOT / "build").resolve()
