"""Names that the user gives, and the ELF file: both are kept for the trace."""

import subprocess

from waiting import wait_until

HIGH_Y = 110
NAME = "Brake <b>&"


def wait_for_name(window, name):
    """Selects the long wait of the task High, again if the trace is read anew meanwhile."""
    wait_until(lambda: window.click(window.point(0.3, HIGH_Y)) or f"{name} · Blocked" in window.texts(), name)


def stored_views(home, part):
    return [path for path in home.glob(".local/share/tracelane/views/*.ini") if part in path.read_text()]


def test_a_new_name_shows_everywhere_and_comes_back(launch, inversion):
    window = launch(inversion)
    wait_for_name(window, "High")
    window.key("F2")
    window.answer(NAME)
    window.wait_for_text(f"{NAME} · Blocked")
    window.wait_for_text(f"{NAME} took")
    window.close()

    window = launch(inversion)
    wait_for_name(window, NAME)
    window.key("F2")
    window.answer(" ")
    window.wait_for_text("High · Blocked")


def test_an_elf_file_is_used_again_until_it_changes(launch, inversion, tmp_path):
    def link(name):
        (tmp_path / "firmware.c").write_text(f"char _k_thread_obj_{name}[64] = {{ 1 }};")
        subprocess.run(["cc", "-nostdlib", "-static", "-Wl,-Tdata=0x20000280,-e0", "firmware.c", "-o", "firmware.elf"],
                       cwd=tmp_path, check=True)

    (tmp_path / "trace").write_bytes(inversion.read_bytes().replace(b"High", bytes(4)))
    link("urgent")
    window = launch(tmp_path / "trace")
    window.press("Choose the ELF File…")
    window.type_path("Firmware", "ctrl+l", tmp_path / "firmware.elf")
    wait_until(lambda: window.desktop.xdotool("sleep", 0.5, "key", "Return") or stored_views(tmp_path, "sha256="),
               "the ELF file in the view")
    window.close()

    window = launch(tmp_path / "trace")
    wait_for_name(window, "urgent")
    link("another")
    window.key("F5")
    window.wait_for_text("has changed since it was chosen")
    wait_for_name(window, "0x20000280")
    (tmp_path / "firmware.elf").unlink()
    window.key("F5")
    window.wait_for_text("can no longer be read")
