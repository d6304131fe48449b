"""What an installation gives the desktop."""

import os
import subprocess

import pytest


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
