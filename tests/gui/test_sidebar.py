"""What a trace says at first sight."""

from waiting import wait_until


def test_the_summary_leads_to_the_worst_item_and_back(launch, fixtures):
    window = launch(fixtures / "psf" / "controller.psf.gz")
    window.press(window.wait_for_text("ADC > Filter > Actuator · 11.45 ms"))
    window.wait_for_view(lambda start, end: 2010e6 < start < end < 2040e6)
    window.wait_for_text("was at Filter: Preempted by Radio")
    window.press("Back to the Summary")
    window.wait_for_text("Stack of Parser · 136 B free")


def test_a_limit_on_a_chain_s_item_is_on_the_chain(launch, controller, tmp_path):
    (rules := tmp_path / "rules.ini").write_text("[trace]\nmax-lost-events = 0\n")
    window = launch(controller, "--rules", rules)
    window.press(window.wait_for_text("ADC > Filter > Actuator · 11.45 ms"))
    window.wait_for_text("was at Filter")
    window.key("l")
    window.answer("2ms")
    wait_until(lambda: "max-latency = 2ms" in rules.read_text(), rules.read_text)


def test_a_dump_opens_at_its_end(launch, fixtures):
    window = launch(fixtures / "psf" / "controller-crash-ram.bin.gz")
    window.wait_for_view(lambda start, end: start > 140e6 and end > 175e6)
    window.wait_for_text("Filter · xQueueReceive(RawQ)")
    assert "ASSERT spi.c:88" in window.wait_for_rows("Events", "ASSERT")[-1]
