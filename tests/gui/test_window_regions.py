"""Regions in the window, and intervals that are defined there."""


def test_an_interval_is_defined_measured_and_saved(launch, fixtures, tmp_path):
    window = launch(fixtures / "psf" / "freertos-4.11.1-intervals.psf")
    window.view()
    window.key("ctrl+2")
    window.press("Add an Interval…")
    window.focus_dialog()
    for text in ("Lead", "channel=Frame, instance"):
        window.type(text)
        window.key("Tab")
    window.type("channel=Filter, instance")
    window.key("Return")
    window.save_as("Save Rules", tmp_path / "rules.ini")
    window.wait_for_rows("Timing", "Name: Lead; Count: 8; Minimum: 307.5 µs", "Name: Frame; Count: 8")
    window.key("ctrl+8")
    window.wait_for_text("rules.ini · Fail: 0. Cannot tell: 0.")
    assert '[interval Lead]\nfrom = "channel=Frame, instance"\n' in (tmp_path / "rules.ini").read_text()
