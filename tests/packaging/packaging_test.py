"""Outside the checkout, the supply-chain example gives its matches by each way of installing."""

import gzip
import json
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import SEMCEP
from outside import CACHED_BUILD, ROOT, git_url, output_of

BUILD = SEMCEP.parent
EXAMPLES = "share/doc/semcep/examples"
EXPECTED = (ROOT / "examples/supply-chain/shock.case").read_text().partition("-- expected --\n")[2]
OPTIONAL_LIBRARIES = "rdkafka|mosquitto|httplib"


def needed_by(binary: Path) -> list[str]:
    return re.findall(r"\(NEEDED\).*\[(.+)\]", output_of("readelf", "--dynamic", binary, LC_ALL="C"))


def cache_of(build: Path) -> dict[str, str]:
    return dict(re.findall(r"(?m)^(\w+):\w+=(.*)", (build / "CMakeCache.txt").read_text()))


class Outside(unittest.TestCase):
    """A test case whose tests share a folder."""

    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))

    def assert_program_finds_the_matches(self, prefix: Path) -> None:
        job = prefix / EXAMPLES / "supply-chain"
        found = output_of(prefix / "bin/semcep", "run", "shock.cep", "--input", "ticks.csv", folder=job)
        self.assertIn('"event":"Shock"', found)
        self.assertEqual(found, EXPECTED)

    def assert_watch_finds_the_matches(self, watch: Path, examples: Path) -> None:
        def run(program: str, ticks: str) -> subprocess.CompletedProcess[str]:
            job = examples / "supply-chain"
            return subprocess.run([watch, program], cwd=job, input=ticks, capture_output=True, text=True)

        done = run("shock.cep", (examples / "supply-chain/ticks.csv").read_text())
        self.assertEqual((done.returncode, done.stdout), (0, EXPECTED), done.stderr)
        # The library's exceptions are caught by their base class.
        done = run("shock.cep", "time,symbol,price\n2024-03-04T09:30:00Z,LITH,dear\n")
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertIn("dear", done.stderr)

    def assert_find_package_works(self, prefix: Path) -> None:
        build = self.folder / "watch"
        source = prefix / EXAMPLES / "embedding"
        output_of("cmake", "-S", source, "-B", build, "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.assertTrue(Path(cache_of(build)["semcep_DIR"]).is_relative_to(prefix))
        output_of("cmake", "--build", build)
        self.assert_watch_finds_the_matches(build / "watch", prefix / EXAMPLES)


class Installed(Outside):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        output_of("cmake", "--install", BUILD, "--prefix", cls.folder / "first")
        cls.prefix = (cls.folder / "first").rename(cls.folder / "moved")
        [cls.library] = cls.prefix.glob("lib*/**/libsemcep.so.1")

    def test_program(self) -> None:
        self.assert_program_finds_the_matches(self.prefix)

    def test_find_package(self) -> None:
        self.assert_find_package_works(self.prefix)

    def test_pkg_config(self) -> None:
        libraries, watch = self.library.parent, self.folder / "watch-by-pkg-config"
        flags = output_of(
            "pkg-config", "--cflags", "--libs", "semcep", PKG_CONFIG_LIBDIR=libraries / "pkgconfig"
        )
        source = self.prefix / EXAMPLES / "embedding/watch.cpp"
        output_of("c++", "-std=c++20", source, *flags.split(), f"-Wl,-rpath,{libraries}", "-o", watch)
        self.assert_watch_finds_the_matches(watch, self.prefix / EXAMPLES)

    def test_the_example_of_the_manual(self) -> None:
        blocks = dict(re.findall(r"(?ms)^```\w+ (\S+)\n(.*?)^```$", (ROOT / "docs/library.md").read_text()))
        source, program = self.folder / "rise.cpp", self.folder / "rise"
        source.write_text(blocks["rise.cpp"])
        output_of("c++", "-std=c++20", f"-I{self.prefix}/include", source, self.library, "-o", program)
        self.assertEqual(output_of(program, LD_LIBRARY_PATH=self.library.parent), blocks["rise.txt"])

    def test_users_see_one_header_and_no_other_package(self) -> None:
        headers = [path.relative_to(self.prefix) for path in self.prefix.glob("include/**/*.*")]
        self.assertEqual(headers, [Path("include/semcep/semcep.h")])
        self.assertEqual(re.findall(r"#include .*[./].*", (self.prefix / headers[0]).read_text()), [])
        package = "".join(path.read_text() for path in self.library.parent.glob("cmake/semcep/*"))
        self.assertIn("semcep::semcep", package)
        self.assertNotRegex(package, f"LINK_LIBRARIES|find_dependency|{re.escape(str(ROOT))}")

    def test_the_library_exports_its_interface_alone(self) -> None:
        listed = output_of("nm", "--dynamic", "--defined-only", "--demangle", "--just-symbols", self.library)
        names = listed.splitlines()
        self.assertIn("typeinfo for semcep::v1::DataError", names)
        self.assertEqual([name for name in names if not re.match(r"([a-z ]+ for )?semcep::v1::", name)], [])

    def test_the_links_of_the_manual_lead_somewhere(self) -> None:
        pages = list((self.prefix / "share/doc/semcep").rglob("*.md"))
        self.assertGreater(len(pages), 10)
        for page in pages:
            for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text()):
                if link.endswith((".md", ".png", ".svg")):
                    self.assertTrue((page.parent / link).exists(), f"{page.name} links to {link}")


@unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "it needs Debian's tools")
class DebianPackage(Outside):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        quickly = "CPACK_DEBIAN_COMPRESSION_TYPE=zstd"
        output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", cls.folder, "-D", quickly)
        [cls.package] = cls.folder.glob("semcep_*.deb")
        output_of("dpkg-deb", "--extract", cls.package, cls.folder / "root")
        cls.prefix = cls.folder / "root/usr"

    def packages_in(self, field: str) -> set[str]:
        return set(re.findall(r"(?:^|, )([^ ,\n]+)", output_of("dpkg-deb", "--field", self.package, field)))

    def test_program(self) -> None:
        self.assert_program_finds_the_matches(self.prefix)

    def test_find_package(self) -> None:
        self.assert_find_package_works(self.prefix)

    def test_it_depends_on_what_it_loads(self) -> None:
        [library] = self.prefix.glob("lib/**/libsemcep.so.1")
        patterns = [f"*/{name}" for name in needed_by(self.prefix / "bin/semcep") + needed_by(library)]
        machine = output_of("dpkg", "--print-architecture").strip()
        owners = re.findall(rf"(?m)^([^:]+):{machine}: ", output_of("dpkg-query", "--search", *patterns))
        self.assertIn("liblmdb0", owners)
        self.assertEqual(self.packages_in("Depends"), {*owners, "tzdata"})
        self.assertIn("gringo", self.packages_in("Recommends"))

    def test_the_manual_is_where_debian_looks(self) -> None:
        share = self.prefix / "share"
        self.assertIn(b".TH SEMCEP", gzip.decompress((share / "man/man1/semcep.1.gz").read_bytes()))
        for name in (
            "bash-completion/completions/semcep",
            "zsh/vendor-completions/_semcep",
            "fish/vendor_completions.d/semcep.fish",
        ):
            self.assertIn("close-windows", (share / name).read_text())
        self.assertIn("Apache", (share / "doc/semcep/copyright").read_text())


class Fetched(Outside):
    """The project of docs/install.md, with a local URL."""

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        [project] = re.findall(
            r"(?ms)^```cmake CMakeLists.txt\n(.*?)^```", (ROOT / "docs/install.md").read_text()
        )
        cls.source = cls.folder / "source"
        cls.source.mkdir()
        shutil.copy(ROOT / "examples/embedding/watch.cpp", cls.source)
        project = project.replace("GIT_REPOSITORY URL", f"GIT_REPOSITORY {git_url(cls.folder)}")
        # Names that the project uses when it stands alone.
        theirs = "".join(f"add_custom_target({name})\n" for name in ("semcep", "floor", "model_tests"))
        (cls.source / "CMakeLists.txt").write_text(project + theirs + "enable_testing()\n")

    def test_watch(self) -> None:
        build = self.folder / "build"
        output_of("cmake", "-S", self.source, "-B", build, "-GNinja", *CACHED_BUILD)
        output_of("cmake", "--build", build, "--parallel", "2")
        self.assert_watch_finds_the_matches(build / "watch", build / "_deps/semcep-src/examples")

    def test_the_parent_keeps_its_own_settings(self) -> None:
        build, alone = self.folder / "plain", self.folder / "alone"
        output_of("cmake", "-S", self.source, "-B", build, "-GNinja")
        alone.mkdir()
        (alone / "CMakeLists.txt").write_text("cmake_minimum_required(VERSION 3.25)\nproject(watch CXX)\n")
        output_of("cmake", "-S", alone, "-B", alone, "-GNinja")
        for name, value in cache_of(alone).items():
            if re.match(r"CMAKE_(BUILD_TYPE|CXX_|EXPORT_|INSTALL_|\w+_LINKER_FLAGS)", name):
                self.assertEqual(cache_of(build)[name], value, name)

        compiled = json.loads(output_of("ninja", "-C", build, "-t", "compdb"))
        commands = {Path(each["file"]).name: each["command"] for each in compiled}
        self.assertIn("-Wall", commands["session.cpp"])
        self.assertNotRegex(commands["session.cpp"], "-Werror|ccache")
        self.assertNotRegex(commands["watch.cpp"], r" -[WfD]")
        self.assertEqual(re.findall(r" -I\S*semcep-src(\S*)", commands["watch.cpp"]), ["/engine/include"])
        self.assertIn("Total Tests: 0", output_of("ctest", "--show-only", folder=build))
        output_of("cmake", "--install", build, "--prefix", self.folder / "nothing")
        self.assertFalse((self.folder / "nothing").exists())


class Edge(Outside):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        build, cls.prefix = cls.folder / "build", cls.folder / "prefix"
        cls.configured = output_of("cmake", "--preset", "edge", "-B", build, *CACHED_BUILD, folder=ROOT)
        output_of("cmake", "--build", build, "--parallel", "2")
        output_of("cmake", "--install", build, "--prefix", cls.prefix)

    def test_program(self) -> None:
        self.assert_program_finds_the_matches(self.prefix)

    def test_find_package(self) -> None:
        self.assert_find_package_works(self.prefix)

    def test_the_optional_libraries_are_neither_sought_nor_linked(self) -> None:
        self.assertIn("lmdb", self.configured)
        self.assertNotRegex(self.configured, f"{OPTIONAL_LIBRARIES}|Catch2")
        self.assertRegex(" ".join(needed_by(SEMCEP)), OPTIONAL_LIBRARIES)
        for binary in (self.prefix / "bin/semcep", *self.prefix.glob("lib*/**/libsemcep.so.1")):
            self.assertNotRegex(" ".join(needed_by(binary)), OPTIONAL_LIBRARIES)

    def test_what_is_left_out_says_so(self) -> None:
        for arguments, part, option in (
            ("run shock.cep --input kafka://127.0.0.1:1/ticks", "Kafka", "KAFKA"),
            ("run shock.cep --input ticks.csv --output kafka://127.0.0.1:1/shocks", "Kafka", "KAFKA"),
            ("run shock.cep --input mqtt://127.0.0.1:1/ticks", "MQTT", "MQTT"),
            ("run shock.cep --input ticks.csv --output mqtts://127.0.0.1:1/shocks", "MQTT", "MQTT"),
            ("serve", "the server", "SERVER"),
            ("serve shock.cep --demo --listen 0", "the server", "SERVER"),
        ):
            command = [self.prefix / "bin/semcep", *arguments.split()]
            job = self.prefix / EXAMPLES / "supply-chain"
            done = subprocess.run(command, cwd=job, capture_output=True, text=True, timeout=60)
            self.assertEqual(done.returncode, 2, done.stderr)
            self.assertIn(f"built without {part}\nhint: build it with -DSEMCEP_{option}=ON", done.stderr)


if __name__ == "__main__":
    unittest.main()
