"""Fetches and builds the project outside the checkout, as a user would, without compiling it all again."""

import os
import shlex
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# With these, a build has the flags of build/ and finds its objects in ccache. Build only once in a folder:
# the launcher's lists of headers are of no use to Ninja.
CACHED_BUILD = [
    f"-DCMAKE_CXX_COMPILER_LAUNCHER={ROOT / 'tests/support/cached-compiler'}",
    "-DCMAKE_BUILD_TYPE=Release",
    "-DCMAKE_CXX_FLAGS_RELEASE=-O2 -DNDEBUG",
    f"-DSEMCEP_WERROR={os.environ.get('SEMCEP_WERROR', 'ON')}",
]
# The same for pip, whose builder reads $CMAKE_ARGS.
CMAKE_ARGS = shlex.join(CACHED_BUILD)


def output_of(*command: str | Path, folder: Path | None = None, **variables: str | Path) -> str:
    """Runs a command with these further environment variables. A failure shows all that it printed."""
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        shown = shlex.join(map(str, command))
        raise AssertionError(f"{shown} ended with status {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def git_url(folder: Path) -> str:
    """Commits the checkout as it is now to the branch `main` of a new repository in the folder."""
    repository = folder / "semcep.git"
    plain = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    output_of("git", "init", "--bare", "--initial-branch=main", repository, **plain)
    git = ["git", "--git-dir", repository, "--work-tree", ROOT, "-c", "user.name=test", "-c", "user.email="]
    output_of(*git, "add", "--all", folder=ROOT, **plain)
    output_of(*git, "commit", "--message", "The checkout", folder=ROOT, **plain)
    return repository.as_uri()
