"""Writes a folder that is laid out like a Neuware installation."""

import shlex
import shutil
import subprocess
import sys
import sysconfig
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from mlupool import mluop, variables
from mlupool.errors import CommandError
from mlupool.sdk import headers, shims

_NATIVE = Path(__file__).with_name("native")
_SKELETON = Path(__file__).with_name("skeleton")
# Python's threads and exit hooks must outlive a dlclose.
_OPTIONS = ["-shared", "-fPIC", "-pthread", "-Wl,-z,nodelete"]


def install(folder: Path) -> None:
    """Writes the headers and builds the libraries, which work only at this path and with this Python environment."""
    if sys.platform != "linux":
        raise CommandError("the C libraries need Linux")
    folder, compiler, settings = folder.resolve(), _compiler(), _settings()
    try:
        _check_ours(folder)
        _write_text(folder)
        with TemporaryDirectory() as scratch:
            _build(compiler, settings, Path(scratch), folder)
    except OSError as error:
        raise CommandError(f"cannot write {error.filename or folder}: {error.strerror}") from None


def _compiler() -> list[str]:
    names = [named] if (named := variables.text("CC")) else ["cc", "gcc", "clang"]
    for command in map(shlex.split, names):
        if shutil.which(command[0]):
            return command
    raise CommandError(f"found no C compiler ({', '.join(names)}): install one, or name it in CC")


def _settings() -> str:
    """The text of settings.h, which tells `bridge.c` which Python to start, and where its modules are."""
    config = sysconfig.get_config_var
    names = [config("INSTSONAME"), f"libpython{config('LDVERSION')}.so.1.0"]
    places = [config("LIBDIR"), f"{sys.base_prefix}/lib"]
    paths = [Path(place, name) for place in places for name in names if ".so" in name]
    library = next(filter(Path.exists, paths), None)
    if library is None or not Path(sysconfig.get_path("include"), "Python.h").exists():
        raise CommandError(
            f"{sys.executable} has no {'Python.h' if library else 'shared libpython'}: "
            "install its development package, such as python3-dev, or use a Python built with --enable-shared"
        )
    modules = sys.path if sys.flags.safe_path else sys.path[1:]
    ssl_module = getattr(import_module("_ssl"), "__file__", str(library))  # It may be built in.
    return (
        f"#define PYTHON_SSL_MODULE {shims.literal(ssl_module)}\n"
        f"#define PYTHON_LIBRARY {shims.literal(str(library))}\n"
        f"#define PYTHON_EXECUTABLE {shims.literal(sys.executable)}\n"
        f"#define PYTHON_PATH {', '.join(map(shims.literal, modules))}\n"
    )


def _check_ours(folder: Path) -> None:
    header = folder / "include/cnrt.h"
    if header.exists() and headers.NOTICE.encode() in header.read_bytes():
        return
    for name in ("include/cnrt.h", "include/mlu_op.h", "lib64/libcnrt.so", "lib64/libmluops.so", "bin/cncc"):
        if (folder / name).exists():
            raise CommandError(
                f"{folder / name} is not from `mlupool sdk`, and is left alone: choose another folder"
            )


def _write_text(folder: Path) -> None:
    files = {Path("include", name): text for name, text in headers.render().items()}
    files |= {
        path.relative_to(_SKELETON): path.read_text() for path in _SKELETON.rglob("*") if path.is_file()
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / "bin/cncc").chmod(0o755)


def _build(compiler: list[str], settings: str, scratch: Path, folder: Path) -> None:
    (scratch / "settings.h").write_text(settings)
    includes = [scratch, _NATIVE, folder / "include", sysconfig.get_path("include")]

    def link(name: str, source: str, *inputs: str | Path) -> Path:
        library = folder / f"lib64/lib{name}.so"
        (scratch / f"{name}.c").write_text(source)
        # The soname is the whole path, so a program that is linked against it needs no LD_LIBRARY_PATH.
        options = [*_OPTIONS, "-Xlinker", f"-soname={library}", *(f"-I{path}" for path in includes)]
        command = [*compiler, *options, "-o", library, scratch / f"{name}.c", *inputs]
        if (done := subprocess.run(command, capture_output=True, text=True)).returncode:
            raise CommandError(f"{compiler[0]} could not build {library.name}:\n{done.stderr}")
        return library

    runtime = link("cnrt", shims.render("cnrt"), _NATIVE / "bridge.c", "-ldl")
    library = link("mluops", shims.render("mluops"), runtime)
    link("cndrv", '#include "cn_api.h"\n')
    versioned = library.with_name(f"{library.name}.{mluop.MLUOP_MAJOR}")
    versioned.unlink(missing_ok=True)
    versioned.symlink_to(library.name)
