"""What an installation gives the desktop."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

# By elements/sdk-platform.bst of gnome-build-meta, and elements/platform.bst of freedesktop-sdk, which that includes.
IN_GNOME_RUNTIME = {"glib-2.0", "gio-unix-2.0", "gtk4", "libadwaita-1", "pangocairo", "cairo-pdf", "cairo-svg",
                    "libpng", "libarchive", "liblzma", "libseccomp", "libzstd"}
WITH_COMPILER = {"m", "supc++"}
MODULE_NAMES = {"libelf": "elfutils", "libgvc": "graphviz"}  # where they are not the library's


@pytest.fixture(scope="module")
def share(build, tmp_path_factory):
    root = tmp_path_factory.mktemp("root")
    subprocess.run(["meson", "install", "-C", build, "--no-rebuild", "--quiet", "--destdir", root], check=True)
    folder = next(root.rglob("applications")).parent
    subprocess.run(["update-mime-database", folder / "mime"], check=True, capture_output=True)
    return folder


def content_type(share, path):
    env = {**os.environ, "XDG_DATA_HOME": str(share), "XDG_DATA_DIRS": "/usr/share"}
    command = ["gio", "info", "-a", "standard::content-type", path]
    return subprocess.check_output(command, env=env, text=True).split()[-1]


def test_the_entry_has_its_program_and_its_icon(share):
    entry = (share / "applications" / "app.tracelane.Tracelane.desktop").read_text()
    assert "/bin/tracelane %F" in entry and "application/x-percepio-psf" in entry
    assert (share.parent / "bin" / "tracelane").exists()
    assert (share / "icons/hicolor/scalable/apps/app.tracelane.Tracelane.svg").exists()
    assert (share / "tracelane/samples/controller.psf").exists()


@pytest.mark.parametrize("name", ["trace.psf", "trace"])
def test_a_trace_is_known_by_its_content(share, inversion, tmp_path, name):
    (tmp_path / name).write_bytes(inversion.read_bytes())
    assert content_type(share, tmp_path / name) == "application/x-percepio-psf"


@pytest.mark.parametrize("magic", [b"\x36\x04", b"\x72\xb5\x4a\x86"])
def test_a_console_font_stays_a_font(share, tmp_path, magic):
    (tmp_path / "font.psf").write_bytes(magic + bytes(100))
    assert content_type(share, tmp_path / "font.psf") == "application/x-font-linux-psf"


@pytest.mark.parametrize(
    "source, expected",
    [("btf/plain.btf", "text/x-best-trace-format"), ("eztrace/otf2-sync/eztrace_log.otf2", "application/x-otf2"),
     ("ftrace/lost.dat", "application/x-trace-cmd"), ("ftrace/markers-tgid.txt", "text/x-ftrace")],
)
def test_the_other_formats_are_known_without_their_names(share, fixtures, tmp_path, source, expected):
    (tmp_path / "trace").write_bytes((fixtures / source).read_bytes())
    assert content_type(share, tmp_path / "trace") == expected


def test_a_shader_is_no_trace(share, tmp_path):
    (tmp_path / "shader").write_text("#version 150\nvoid main() {}\n")
    assert content_type(share, tmp_path / "shader") == "text/plain"


@pytest.fixture
def manifest():
    return json.loads((ROOT / "flatpak/app.tracelane.Tracelane.json").read_text())


def list_libraries(folder):
    """Those that a build without the tests asks for."""
    text = (folder / "meson.build").read_text()
    libraries = set(re.findall(r"\b(?:dependency|find_library)\(\s*'([^']+)'", text))
    for name in set(re.findall(r"\bsubdir\('([^']+)'", text)) - {"tests"}:
        libraries |= list_libraries(folder / name)
    return libraries


def test_the_flatpak_builds_each_library_that_its_runtime_lacks(manifest):
    libraries = list_libraries(ROOT)
    assert libraries > IN_GNOME_RUNTIME, "the walk has missed some build files, or the list is stale"
    *earlier, own = [module["name"] for module in manifest["modules"]]
    needed = {MODULE_NAMES.get(name, name) for name in libraries - IN_GNOME_RUNTIME - WITH_COMPILER}
    assert (own, needed - set(earlier)) == ("tracelane", set())


def test_the_flatpak_may_ask_logind_to_stay_awake(manifest):
    assert "--system-talk-name=org.freedesktop.login1" in manifest["finish-args"]
