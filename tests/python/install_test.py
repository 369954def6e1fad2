"""Outside the checkout and in a fresh virtual environment, the package does the main job."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

from harness import SEMCEP
from outside import CMAKE_ARGS, ROOT, git_url, output_of

JOB = """
import csv, importlib.metadata, importlib.util, sys, semcep
assert semcep.__file__.startswith(sys.prefix), semcep.__file__
assert semcep.__version__ == importlib.metadata.version("semcep")
assert not importlib.util.find_spec("pyarrow")
program = semcep.load("shock.cep", knowledge="companies.ttl")
program.run_to_file("ticks.csv", "found.jsonl")
result = program.run(csv.DictReader(open("ticks.csv")))
print(len(result))
try:
    result.to_arrow()
except ModuleNotFoundError as error:
    print(error)
"""
# The build's own requirements come from the pinned packages, so that no network is needed.
OFFLINE = [
    "--disable-pip-version-check",
    "--no-cache-dir",
    "--no-index",
    "--find-links",
    f"{sys.prefix}/wheels",
]
BUILD_WHEEL = [sys.executable, "-m", "pip", "wheel", *OFFLINE, "--no-build-isolation"]
del os.environ["PYTHONPATH"]


class Installing(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.url = git_url(Path(cls.enterClassContext(tempfile.TemporaryDirectory())))

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def clone(self):
        output_of("git", "clone", "--quiet", self.url, self.folder / "clone")
        return self.folder / "clone"

    def assert_main_job_runs(self, requirement, **variables):
        output_of(sys.executable, "-m", "venv", "--without-pip", self.folder / "venv")
        python = self.folder / "venv/bin/python"
        output_of(
            sys.executable, "-m", "pip", "--python", python, "install", *OFFLINE, requirement, **variables
        )
        job = shutil.copytree(ROOT / "examples/supply-chain", self.folder / "job")
        expected = output_of(SEMCEP, "run", "shock.cep", "--input", "ticks.csv", folder=job)
        self.assertIn('"event":"Shock"', expected)
        printed = output_of(python, "-c", JOB, folder=job)
        self.assertEqual((job / "found.jsonl").read_text(), expected)
        self.assertRegex(printed, rf"^{len(expected.splitlines())}\nthis needs pyarrow.*semcep\[arrow\]")

    def test_from_a_wheel(self):
        clone = self.clone()
        output_of(*BUILD_WHEEL, clone, folder=self.folder, CMAKE_ARGS=CMAKE_ARGS)
        shutil.rmtree(clone)
        [wheel] = self.folder.glob("semcep-*.whl")
        with zipfile.ZipFile(wheel) as archive:
            names = {name for name in archive.namelist() if ".dist-info/" not in name}
        self.assertLess({"semcep/py.typed", "semcep/_native.pyi"}, names)
        self.assertEqual({name.partition("/")[0] for name in names}, {"semcep"})
        self.assert_main_job_runs(wheel)

    def test_from_a_git_url(self):
        self.assert_main_job_runs(f"git+{self.url}", CMAKE_ARGS=CMAKE_ARGS)

    def test_a_missing_library_is_named_with_what_to_install(self):
        hidden = os.environ | {"PKG_CONFIG_LIBDIR": str(self.folder), "PKG_CONFIG_PATH": ""}
        done = subprocess.run(
            [*BUILD_WHEEL, self.clone()], cwd=self.folder, env=hidden, capture_output=True, text=True
        )
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("libzstd", done.stderr)
        self.assertIn("scripts/setup build", done.stderr)


if __name__ == "__main__":
    unittest.main()
