"""Setting limits, and opening the manual."""

from waiting import wait_until


def open_limits(window, text):
    window.key("l")
    window.focus_dialog()
    window.wait_for_text(text)


def test_a_limit_is_set_and_removed_by_keyboard(launch, inversion, tmp_path):
    window = launch(inversion)
    window.view()
    window.key("ctrl+l")
    window.type("High")
    window.desktop.xdotool("sleep", 0.5)  # the filter waits for the typing to end
    window.key("Return", "Down", "Down", "Down", "Down")
    window.wait_for_text("High · ")
    open_limits(window, "Worst: ")
    window.type("1,5")
    window.key("Return")
    window.wait_for_text("is not a length of time")
    window.type(" ms")
    window.wait_for_text("beyond the limit")
    window.key("Return")
    rules = window.save_as("Save Rules", tmp_path / "rules.ini")
    window.wait_for_text("rules.ini · Fail: 1. Cannot tell: 0. Pass: 0.")
    assert rules.read_text() == "[task High]\ndeadline = 1.5ms\n"

    open_limits(window, "beyond the limit")
    rules.write_text("# Mine\n[task High]\ndeadline = 1.5ms\n\n[task Low]\nmax-load = 100% # by hand\n")
    window.key("BackSpace", "Return")
    window.wait_for_text("rules.ini · Fail: 0. Cannot tell: 0. Pass: 1.")
    assert rules.read_text() == "# Mine\n\n[task Low]\nmax-load = 100% # by hand\n"
    window.desktop.xdotool("windowfocus", "--sync", window.id)


def test_help_and_the_record_dialog_open_the_manual_in_the_browser(launch, build, tmp_path):
    opened, entries = tmp_path / "opened", tmp_path / ".local/share/applications"
    entries.mkdir(parents=True)
    (tmp_path / "browser.sh").write_text(f'echo "$1" >>"{opened}"\n')
    (entries / "browser.desktop").write_text(
        f'[Desktop Entry]\nType=Application\nName=Browser\nExec=sh "{tmp_path}/browser.sh" %f\nMimeType=text/html;\n')
    (entries / "mimeapps.list").write_text("[Default Applications]\ntext/html=browser.desktop\n")
    opened.touch()
    window = launch(XDG_DATA_HOME=str(entries.parent))
    window.wait_for_text("See What Every Task Did")
    window.key("F1")
    wait_until(opened.read_text, "the browser")
    window.press("Record a Board…")
    window.press("How to Prepare the Firmware")
    pages = [str(build / "data/manual/html" / name) for name in ("index.html", "docs/firmware.html")]
    wait_until(lambda: opened.read_text().splitlines() == pages, opened.read_text)
    window.press("Cancel")
