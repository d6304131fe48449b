"""The window keeps a trace in the cache, and Preferences clear it and turn it off."""

from waiting import wait_until


def test_a_trace_is_kept_reopened_and_cleared(launch, inversion, tmp_path):
    folder = tmp_path / ".cache/tracelane/traces"
    window = launch(inversion, TRACELANE_CACHE="always")
    window.wait_for_text("Priority inversion")
    wait_until(lambda: len(list(folder.glob("*.head"))) == 4, "the trace and its analysis in the cache")
    index = next(folder.glob("*.index"))
    window.close()
    window = launch(inversion)
    window.wait_for_text("Priority inversion")
    with open(f"/proc/{window.process.pid}/maps") as maps:
        assert str(index) in maps.read()

    window.activate("preferences")
    window.wait_for_text("1 trace, ")
    window.press("Clear")
    window.wait_for_text("Nothing")
    assert list(folder.iterdir()) == []
    window.focus_dialog()
    window.find("Keep large traces", "check box", "toggle button", "switch").press()
    settings = tmp_path / ".config/tracelane/cache.ini"
    wait_until(lambda: settings.exists() and "on=false" in settings.read_text(), "the setting")
