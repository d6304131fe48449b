"""Findings, timing, causes, rules and comparisons in the window."""


def test_a_finding_is_listed_on_opening_and_leads_to_its_lanes_and_its_job(launch, inversion):
    window = launch(inversion)
    window.wait_for_rows("Findings", "High waited 24.28 ms for BusLock, held by Low, while Medium ran for 20.13 ms.")
    window.key("ctrl+1", "Down")
    for text in ("High · Blocked", "High took 25.42 ms", "Blocked on BusLock, held by Low", "Medium ran meanwhile"):
        window.wait_for_text(text)
    window.wait_for_view(lambda start, end: 0 < start < 5_971_440 and 30_247_800 < end < 40_000_000)
    window.click(window.point(0.5, 106))
    window.wait_for_text("A lock that is held")


def test_the_table_the_key_and_the_chart_lead_to_jobs(launch, fixtures):
    window = launch(fixtures / "psf" / "freertos-4.6.6-periodic.psf")
    window.view()
    window.key("ctrl+2")
    window.wait_for_rows("Timing", "Name: Mid; Count: 11; Response: 2.621 ms; Execution: ")
    window.choose("What to Measure", 1)
    window.wait_for_rows("Timing", "Name: Mid; Count: 11; Minimum: 2.607 ms; Mean: 2.612 ms; 99th: 2.621 ms")
    window.wait_for_text("From being due to finishing the job")
    window.click(window.cell("Timing", "Mid"))
    window.key("n")
    for text in ("No. 1 of 11", "2.62136 ms", "42.4006 ms"):
        window.wait_for_text(text)
    window.key("n")
    window.wait_for_text("No. 2 of 11")
    window.key("shift+n", "shift+n")
    window.wait_for_text("No. 11 of 11")
    chart = window.box("Chart")
    window.click((chart.x + chart.width - 20, chart.y + 52))  # the histogram's top bar
    window.wait_for_text("No. 1 of 11")


def test_rules_are_proposed_then_edited_and_their_misses_found(launch, fixtures, tmp_path):
    window = launch(fixtures / "psf" / "freertos-4.6.6-periodic.psf")
    window.view()
    window.key("ctrl+8")
    window.press("Save Rules from This Trace…")
    rules = window.save_as("Save Rules", tmp_path / "rules.ini")
    window.wait_for_text("Fail: 0. Cannot tell: 0.")
    rules.write_text("[task Mid]\ndedline = 1s\n")
    window.wait_for_rows("Rules", "Line 2: The key “dedline” is unknown")
    rules.write_text("[task Mid]\ndeadline = 2.61ms\n")
    window.wait_for_rows("Rules", "Fail; Name: Mid; Rule: deadline; Value: 2.62136 ms; Limit: 2.61 ms", "Misses: 8")
    window.key("ctrl+8", "Down")
    window.wait_for_text("No. 1 of 11")


def test_an_earlier_trace_is_compared(launch, inversion, fixtures):
    window = launch(inversion)
    window.view()
    window.key("ctrl+9")
    window.press("Choose an Earlier Trace…")
    window.open_from("Choose the Earlier", fixtures / "psf" / "zephyr-4.6.6-inheritance.psf", "Before is")
    rows = window.wait_for_rows("Compare", "Measure: Priority inversion; Before: 0; Now: 1")
    assert rows[1].startswith("Name: High; Measure: Response time, maximum;") and rows[1].endswith("Result: Worse")


def test_a_rule_is_missed_while_recording(launch, tmp_path):
    rules = tmp_path / "rules.ini"
    rules.write_text("[task Filter]\nmax-execution = 1ns\n")
    window = launch("--rules", rules)
    window.press("Try a Simulated Board")
    window.wait_for_rows("Rules", "Result: Fail; Name: Filter; Rule: max-execution")
    window.wait_for_text("events/s · line")
    window.key("ctrl+r")
    window.wait_for_text("Saved in ~/Tracelane")


def test_the_controllers_faults_are_told(launch, fixtures, tmp_path):
    rules = tmp_path / "rules.ini"
    rules.write_text("[task Comms]\ndeadline = 5ms\n")
    window = launch(fixtures / "psf" / "controller.psf.gz", "--rules", rules)
    window.view()
    window.key("ctrl+8")
    window.wait_for_rows("Rules", "Fail; Name: Comms; Rule: deadline; Value: 22.08328 ms")
    window.key("ctrl+1")
    window.wait_for_rows("Findings", "Logger held the scheduler or interrupts for at least 8.099 ms")
    window.key("ctrl+2")
    window.wait_for_rows("Timing", "Name: Radio; Count: 1; Response: 12.23 ms")


def test_bounds_and_partial_loads_are_marked(launch, fixtures):
    window = launch(fixtures / "psf" / "controller-slow-uart.psf.gz")
    window.view()
    window.key("ctrl+2")
    window.wait_for_rows("Timing", "≥ 115.2 ms")
    window.key("ctrl+5")
    window.wait_for_rows("Statistics", "Name: Control; Share: 10.1%")
    window.wait_for_text("For 81.6% of the time, the trace does not show")


def test_the_worst_item_of_a_chain_leads_hop_by_hop_to_its_source(launch, controller):
    window = launch(controller)
    window.view()
    window.key("ctrl+j")
    window.wait_for_rows("Flows", "Chain: ADC > Filter > Actuator", "11.45 ms", "Filter · Preempted by Radio")
    window.key("Down")
    window.wait_for_view(lambda start, end: 2e9 < start < 2_019_741_320 and 2_031_187_080 < end < 2.05e9)
    window.wait_for_text("was at Filter: Preempted by Radio")
    window.key("t", "bracketleft")
    window.wait_for_text("Filter · Running")
    window.key("bracketleft")
    window.wait_for_text("ADC · ")
