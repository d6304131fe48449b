"""Exporting from the window, and the graph of flows."""

HIGH_Y = 110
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


def test_a_click_in_the_graph_selects(launch, tmp_path):
    trace = tmp_path / "pair.btf"
    trace.write_text("#timeScale us\n0,Core_0,0,T,Producer,0,resume\n1,Producer,0,T,Consumer,0,activate\n"
                     "2,Core_0,0,T,Producer,0,terminate\n3,Core_0,0,T,Consumer,0,start\n"
                     "9,Core_0,0,T,Consumer,0,terminate\n")
    window = launch(trace)
    page = window.box("Flows")
    window.click((page.x + page.width // 2, page.y + page.height // 2))
    window.press("Graph")
    window.wait_for_text("An arrow gives the count")
    assert "List Its Events" not in window.texts()
    graph = window.box("Graph of Flows")
    window.click((graph.x + 40, graph.y + 28))
    window.wait_for_text("List Its Events")
    assert "Producer" in window.description()
