"""Builds the self-contained wheel into a folder. `scripts/wheel` installs what this needs."""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
#: The C and C++ runtimes, which are all that the wheel takes from the system.
RUNTIMES = re.compile(r"lib(c|m|dl|pthread|rt|gcc_s|stdc\+\+)\.so\.|ld-linux")


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def run_module(*arguments: str | Path) -> None:
    run(sys.executable, "-m", *arguments)


def only(paths: Iterator[Path]) -> Path:
    (path,) = paths
    return path


def system_libraries(library: Path) -> list[Path]:
    """All that the library loads, directly or not, beyond the runtimes."""
    found = re.findall(r"(\S+) => (/\S+)", run("ldd", library))
    return [Path(path) for name, path in found if not RUNTIMES.match(name)]


def add_licences(folder: Path, libraries: list[Path]) -> None:
    """Debian's notice for each library, the texts that those cite, and the notices of our data."""
    for library in libraries:
        package = run("dpkg-query", "--search", f"*/{library.resolve().name}").split(":")[0]
        notice = Path("/usr/share/doc", package, "copyright")
        cited = re.findall(r"/usr/share/common-licenses/[\w.+-]*\w", notice.read_text())
        (folder / package).mkdir(parents=True, exist_ok=True)
        for source in {notice, *filter(Path.exists, map(Path, cited))}:
            shutil.copyfile(source, folder / package / source.name)
    for notice in (ROOT / "cpp").rglob("*LICEN[CS]E*"):
        (folder / notice.parent.name).mkdir(exist_ok=True)
        shutil.copyfile(notice, folder / notice.parent.name / notice.name)


def build(work: Path, destination: Path) -> Path:
    plain, repaired, packed = work / "plain", work / "repaired", work / "packed"
    run_module("pip", "wheel", "--quiet", "--no-deps", "--no-build-isolation", "-w", plain, ROOT)
    run_module("wheel", "unpack", only(plain.iterdir()), "--dest", work / "before")
    libraries = system_libraries(only((work / "before").glob("*/ortops/libortops.so")))

    run_module("auditwheel", "repair", "-w", repaired, *plain.iterdir())
    run_module("wheel", "unpack", only(repaired.iterdir()), "--dest", work / "after")
    tree = only((work / "after").iterdir())
    add_licences(only(tree.glob("*.dist-info")) / "licenses", libraries)

    packed.mkdir()
    run_module("wheel", "pack", tree, "--dest-dir", packed)
    destination.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(only(packed.iterdir()), destination))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        print(build(Path(work), Path(sys.argv[1])))
