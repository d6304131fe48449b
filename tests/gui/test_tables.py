"""The pages under the timeline, and what all their tables can do."""

import re

from waiting import wait_until


def names(rows):
    return [re.match(r"Name: ([^;]*)", row)[1] for row in rows]


def wait_for_order(window, title, first):
    def look():
        rows = window.wait_for_rows(title, "Name: ")
        return rows if names(rows)[0] == first else None

    return wait_until(look, first)


def test_timing_is_worst_first_sorts_filters_and_keeps_its_selection(launch, controller, tmp_path):
    (rules := tmp_path / "rules.ini").write_text("[task Control]\ndeadline = 10ms\n")
    window = launch(controller, "--rules", rules)
    window.wait_for_text("Rules (1)")
    window.key("ctrl+2")
    order = names(wait_for_order(window, "Timing", "Control"))
    assert order[1:3] == ["Logger", "Comms"] and order[-1] == "TzCtrl (overhead)"
    chart = window.find("Chart").description
    wait_until(lambda: re.fullmatch("Control · Response time.* max 11.34 ms · Limit 10 ms", chart()), chart)

    window.key("Down", "Down", "space")
    wait_for_order(window, "Timing", "Actuator")
    window.wait_for_rows("Timing", "Selected: Name: Logger")
    window.key("Right", "Right", "Right", "space")
    wait_for_order(window, "Timing", "Crunch")
    window.key("Return")
    wait_until(lambda: chart().startswith("Logger · Execution time"), chart)
    window.click(window.cell("Timing", "Start delay"))
    wait_for_order(window, "Timing", "TzCtrl (overhead)")

    window.key("ctrl+l")
    window.type("logger radio")
    window.wait_for_text("Filtered by “logger radio”: 2 of 10")
    assert names(window.wait_for_rows("Timing", "Selected: Name: Logger")) == ["Logger", "Radio"]
    window.key("ctrl+3")
    window.wait_for_text("Filtered by “logger radio”")
    assert all(re.search("Logger|Radio", row) for row in window.wait_for_rows("Events", "Logger"))


def test_enlarged_tables_lead_back_to_the_timeline_and_empty_ones_say_why(launch, inversion):
    window = launch(inversion)
    window.wait_for_text("Problems (1)")
    window.key("ctrl+7")
    window.wait_for_rows("Memory", "No ")
    window.key("ctrl+3")
    n_rows = len(window.wait_for_rows("Events", "TRACE_START"))
    window.key("shift+F8")
    wait_until(lambda: len(window.wait_for_rows("Events", "TRACE_START")) > 2 * n_rows, "more rows")
    assert "Timeline" not in window.texts()
    window.key("End", "ctrl+c")
    window.wait_for_text("Copied 96 rows")
    window.key("Return")
    window.find("Timeline")
    window.wait_for_rows("Events", "Selected: Time: 41.965880 ms")


def test_messages_between_ranks_are_listed_under_flows(launch, fixtures, cli):
    trace = fixtures / "eztrace" / "otf2-mpi-ring"
    window = launch(trace)
    window.view()
    window.key("ctrl+j")
    window.press("Messages")
    rows = window.wait_for_rows("Flows", "Sent: ", "Received: ")
    assert len(rows) == len(cli.text("links", trace, "--csv").splitlines()) - 1
