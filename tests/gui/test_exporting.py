"""Exporting from the window."""

HIGH_Y = 138
NOTE = 'late, "again"'


def test_the_selection_is_exported_with_its_bookmark(launch, cli, inversion, tmp_path):
    window = launch(inversion)
    window.click(window.point(0.3, HIGH_Y))
    window.wait_for_text("High · Blocked")
    window.key("shift+m")
    window.answer(NOTE)
    window.key("ctrl+e")
    window.wait_for_text("The selection (24.28 ms)")
    window.focus_dialog()
    window.key("Return")
    path = window.save_as("Export As", tmp_path / "part.btf")

    stats = cli.document("stats", path)
    high = next(task for task in stats["tasks"] if task["name"] == "High")
    assert stats["duration_ns"] == high["blocked_ns"] == 24_276_360
    notes = [row for row in cli.rows("events", path, "--messages") if row["channel"] == "Bookmark"]
    assert [(row["offset_ns"], row["text"]) for row in notes] == [(0, NOTE)]


def export_as(window, path):
    """The name's extension chooses the format."""
    window.key("ctrl+e")
    window.wait_for_text("A report for a review")
    window.focus_dialog()
    window.key("Return")
    return window.save_as("Export As", path)


def test_the_own_format_and_a_report_keep_the_finding_and_the_bookmark(launch, cli, inversion, tmp_path):
    window = launch(inversion)
    window.click(window.point(0.3, HIGH_Y))
    window.wait_for_text("High · Blocked")
    window.key("shift+m")
    window.answer("<late>")
    part = export_as(window, tmp_path / "part.psf")
    assert part.stat().st_size < inversion.stat().st_size

    page = export_as(window, tmp_path / "review.html").read_text()
    assert "Priority inversion: High waited 24.28 ms" in page and "<td>&lt;late&gt;</td>" in page

    page = cli.text("report", part, "-o", "-", env={"HOME": str(tmp_path)})
    assert "Priority inversion: High waited 24.28 ms" in page and "<td>&lt;late&gt;</td>" in page
