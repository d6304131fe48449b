"""Builds from what is handed out, installs, deletes the source, and uses what is left."""

import os
import re
import shutil
import signal
import subprocess
import tarfile

import pytest

from command_line import CommandLine
from waiting import stop, wait_until
from window import APP_ID, Window

SUBTITLE = "Zephyr · 1 CPU · 41.97 ms"


def run(*words, **options):
    done = subprocess.run(list(map(str, words)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    assert done.returncode == 0, done.stdout
    return done.stdout


def install(source, prefix, *options):
    run("meson", "setup", source / "build", source, "--prefix", prefix, "--buildtype=plain", "-Dtests=false", *options)
    run("meson", "install", "-C", source / "build")
    shutil.rmtree(source)
    return prefix


@pytest.fixture(scope="module")
def from_tarball(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tarball")
    run("meson", "dist", "-C", build, "--no-tests", "--allow-dirty", "--formats", "gztar")
    with tarfile.open(max(build.glob("meson-dist/*.tar.gz"), key=os.path.getmtime)) as tarball:
        tarball.extractall(folder)
    return install(next(folder.iterdir()), folder / "any prefix")


@pytest.fixture(scope="module")
def from_clone(fixtures, tmp_path_factory):
    """The command line alone."""
    folder = tmp_path_factory.mktemp("clone")
    run("git", "clone", fixtures.parent.parent.as_uri(), folder / "source")
    return install(folder / "source", folder / "prefix", "-Dgui=false")


@pytest.fixture(params=["from_tarball", "from_clone"])
def prefix(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def installed_cli(prefix):
    return CommandLine(prefix / "bin" / "tracelane-cli")


@pytest.fixture
def env(desktop, bench, from_tarball, tmp_path):
    return {**desktop.env, **bench.env, "HOME": str(tmp_path), "XDG_DATA_DIRS": f"{from_tarball}/share:/usr/share"}


def test_it_reads_the_samples_and_what_needs_the_reader(installed_cli, prefix, fixtures):
    traces = [*sorted(prefix.glob("share/tracelane/samples/*")), fixtures / "eztrace/otf2-sync",
              fixtures / "ctf/kernel-corners"]
    assert [installed_cli.document("info", trace)["format"] for trace in traces] == ["psf", "otf2", "ctf"]


def test_it_captures_from_the_virtual_board(installed_cli, inversion, tmp_path):
    sample, link, out = inversion, tmp_path / "board", tmp_path / "out"
    board = subprocess.Popen([installed_cli.path, "replay", sample, "--link", link])
    wait_until(link.exists, "the board")
    capture = subprocess.Popen([installed_cli.path, "capture", "--port", link, "-o", out])
    try:
        wait_until(lambda: out.exists() and out.read_bytes() == sample.read_bytes(), "the whole sample")
        capture.send_signal(signal.SIGINT)
        assert capture.wait(20) == 0
    finally:
        stop(capture)
        stop(board)


def test_the_manual_is_installed_where_the_window_looks(from_tarball):
    folder = from_tarball / "share/doc/tracelane/html"
    assert (folder / "index.html").exists() and list(folder.glob("docs/images/*.png"))
    assert bytes(folder) + b"\0" in (from_tarball / "bin" / "tracelane").read_bytes()


def test_the_command_line_installs_alone(from_clone):
    assert [path.name for path in (from_clone / "bin").iterdir()] == ["tracelane-cli"]
    assert not (from_clone / "share" / "applications").exists()


def test_the_window_opens_its_samples_in_german(from_tarball, desktop, bench, locale_env, tmp_path):
    window = Window(desktop, from_tarball / "bin" / "tracelane", tmp_path, env={**bench.env, **locale_env("de_DE")})
    try:
        window.wait_for_text("Öffnen")
        window.activate("open-sample", path="/window/1")
        window.wait_for_text("FreeRTOS · 1 CPU · 6.405 s")
        window.activate("simulate", path="/window/1")
        window.wait_for_text("simulated-")
    finally:
        window.close()


@pytest.mark.parametrize("verb", ["launch", "open"])
def test_the_desktop_starts_it_on_a_trace(from_tarball, desktop, env, inversion, tmp_path, verb):
    entry = [from_tarball / "share" / "applications" / f"{APP_ID}.desktop"] if verb == "launch" else []
    trace = shutil.copy(inversion, tmp_path / "a trace")
    subprocess.run(["gio", verb, *entry, trace], env=env, check=True, timeout=20)
    window = desktop.find_window("--name", "^a trace$")
    pid = int(desktop.xdotool("getwindowpid", window))
    try:
        wait_until(lambda: SUBTITLE in [node.name for node in desktop.accessibility.walk(pid)], "the trace")
    finally:
        desktop.xdotool("windowfocus", "--sync", window, "key", "ctrl+q")
        wait_until(lambda: not desktop.accessibility.find_applications(pid), "it to quit")


def test_it_starts_under_wayland(from_tarball, desktop, env, inversion):
    command = "weston --backend=headless-backend.so --socket=wayland-test --no-config --idle-time=0".split()
    weston = subprocess.Popen(command, env=desktop.env, stderr=subprocess.DEVNULL)
    wait_until(lambda: os.path.exists(f"{env['XDG_RUNTIME_DIR']}/wayland-test"), "the compositor")
    env.update(GDK_BACKEND="wayland", WAYLAND_DISPLAY="wayland-test", DISPLAY="", G_DEBUG="fatal-warnings")
    program = subprocess.Popen([from_tarball / "bin" / "tracelane", inversion], env=env)

    def is_drawn():
        return any(node.description().startswith("Showing 0 ns") and node.box().width > 300
                   for node in desktop.accessibility.walk(program.pid) if node.name == "Timeline")

    try:
        wait_until(is_drawn, "the timeline")
    finally:
        stop(program)
        stop(weston)


def test_the_settings_schema_is_installed_and_compiled(from_tarball):
    env = {"PATH": os.environ["PATH"], "GSETTINGS_BACKEND": "memory", "XDG_DATA_DIRS": f"{from_tarball}/share"}
    assert run("gsettings", "get", APP_ID, "rotate-megabytes", env=env) == "0\n"


def list_commands(program):
    return re.findall(r"^  ([a-z]+) ", run(program, "--help"), re.MULTILINE)


@pytest.mark.parametrize("name", ["tracelane", "tracelane-cli"])
def test_the_man_page_has_every_command_and_option(from_tarball, name):
    program = from_tarball / "bin" / name
    commands = list_commands(program) if name.endswith("cli") else []
    helps = "".join(run(program, *words, "--help") for words in [[], *([command] for command in commands)])
    options = {option for option in re.findall(r" (--[a-z-]+)", helps) if not option.startswith("--help-")}
    page = run("man", "--warnings", "--no-hyphenation", "-l", from_tarball / f"share/man/man1/{name}.1")
    assert len(options) > 10 and options | set(commands) <= set(re.findall(r"[-a-z]+", page))
    assert "troff:" not in page


@pytest.mark.parametrize(
    "line, expected",
    [("tracelane-cli st", "stats state"), ("tracelane-cli why x --w", "--worst"), ("tracelane --po", "--port"),
     ("tracelane-cli render x --output-format p", "png pdf"), ("tracelane-cli render x --theme = d", "dark"),
     ("tracelane-cli info x", "")],
)
def test_bash_completes(from_tarball, line, expected):
    script = """. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _tracelane "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    path = from_tarball / "share/bash-completion/completions" / line.split()[0]
    env = {"PATH": f"{from_tarball}/bin:/usr/bin:/bin"}
    assert run("bash", "-c", script, path, *line.split(), env=env).strip() == expected
