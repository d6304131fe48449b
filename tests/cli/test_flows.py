"""Chains, flows and critical paths, and the rules on them. In a written trace, events are 10 µs apart."""

import pytest

from firmware import IDLE, OTHER, SLOW, Firmware

SOURCE, MIDDLE, SINK = SLOW, OTHER, 0x20002100
RAW, COOKED = 0x20004000, 0x20004080
READY, SWITCH, DELAY = 0x30, 0x37, 0x7A
SEND, SEND_TO_FRONT, RECEIVE, BLOCK = 0x50, 0xC0, 0x60, 0x66
SEND_FROM_INTERRUPT = 0x59
WORK = (0x91, 0)
US = 1000


def run(task):
    return SWITCH, task, 2


def board(*queues, create=0x11):
    """Middle waits for the first queue, and Sink for the second."""
    made = Firmware().create(SOURCE, "Source").create(MIDDLE, "Middle").create(SINK, "Sink")
    for queue, name in zip(queues, (b"Raw", b"Cooked")):
        made.event(0x03, queue, text=name)
        made.event(create, queue, 64)
    made.play(run(SOURCE), (DELAY, 1), run(IDLE))
    if create == 0x11:
        for task, queue in zip((MIDDLE, SINK), queues):
            made.play(run(task), (BLOCK, queue, 99, 0), run(IDLE))
    return made


def relay(made, n_work=0):
    """One item through both queues, in 120 µs and 10 more for each @n_work of Middle."""
    return made.play((READY, SOURCE), run(SOURCE), (SEND, RAW, 1), (READY, MIDDLE), (DELAY, 1),
                     run(MIDDLE), (RECEIVE, RAW, 99, 0), *[WORK] * n_work, (SEND, COOKED, 1), (READY, SINK),
                     (BLOCK, RAW, 99, 0), run(SINK), (RECEIVE, COOKED, 99, 0), (BLOCK, COOKED, 99, 0), run(IDLE))


@pytest.fixture
def save(tmp_path):
    def save(made, name="trace.psf"):
        (tmp_path / name).write_bytes(made.encode() if isinstance(made, str) else made.run(2).take())
        return tmp_path / name

    return save


def only_chain(cli, trace, *words):
    [chain] = cli.document("chain", trace, *words)["chains"]
    assert sum(part["ns"] for part in chain["worst"]) == chain["latency_max_ns"]
    return chain


def spread(row):
    return row["count"], row["latency_min_ns"] // US, row["latency_max_ns"] // US


def items(cli, trace):
    rows = cli.document("flows", trace)["flows"]
    return {(row["from"], row["to"], row["via"]): spread(row) for row in rows if row["kind"] != "wake-up"}


def test_the_controller_s_chain_is_found_and_explained(cli, controller):
    """The firmware measured 708 µs to 11,443 µs."""
    chain = only_chain(cli, controller)
    assert chain["path"] == ["ADC", "Filter", "Actuator"]
    assert chain["latency_min_ns"] == pytest.approx(708 * US, abs=50 * US)
    assert chain["latency_max_ns"] == pytest.approx(11443 * US, abs=50 * US)
    longest = max(chain["worst"], key=lambda part: part["ns"])
    assert (longest["task"], longest["cause"], longest["by"]) == ("Filter", "preempted", "Radio")
    assert only_chain(cli, controller, "--path", "ADC>Filter>Actuator") == chain
    assert only_chain(cli, controller, "--to", "1.9s")["latency_max_ns"] < 3000 * US


def test_three_stages(cli, save):
    made = board(RAW, COOKED)
    for n_work in 0, 1, 7, 0, 2:
        relay(made, n_work)
    trace = save(made)
    chain = only_chain(cli, trace)
    assert (chain["path"], spread(chain)) == (["Source", "Middle", "Sink"], (5, 120, 190))
    assert items(cli, trace) == {("Source", "Middle", "Raw"): (5, 40, 40), ("Middle", "Sink", "Cooked"): (5, 40, 40)}
    assert spread(only_chain(cli, trace, "--path", "Middle > Sink")) == (5, 80, 150)


@pytest.mark.parametrize("send, waits", [(SEND, (2, 1030, 2020)), (SEND_TO_FRONT, (2, 1020, 2030))])
def test_an_item_queues_behind_others(cli, save, send, waits):
    """Source sends at 30 µs into two periods of 1 ms, and Middle takes both in the third."""
    made = board(RAW)
    made.play((READY, SOURCE), run(SOURCE), (SEND, RAW, 1), (READY, MIDDLE), (DELAY, 1), run(IDLE))
    made.now_us -= 60
    made.play((READY, SOURCE), run(SOURCE), (send, RAW, 2), (DELAY, 1), run(IDLE))
    made.now_us -= 50
    made.play(run(MIDDLE), WORK, WORK, WORK, (RECEIVE, RAW, 99, 1), (RECEIVE, RAW, 99, 0), (BLOCK, RAW, 99, 0),
              run(IDLE))
    assert items(cli, save(made)) == {("Source", "Middle", "Raw"): waits}


def test_nothing_is_paired_across_a_loss(cli, save):
    made = relay(board(RAW, COOKED))
    made.play((READY, SOURCE), run(SOURCE), (SEND, RAW, 1), (READY, MIDDLE), (DELAY, 1), run(IDLE)).drop(20)
    made.play(run(MIDDLE), (RECEIVE, RAW, 99, 0), (BLOCK, RAW, 99, 0), run(IDLE))
    trace = save(relay(relay(made)))
    assert items(cli, trace)["Source", "Middle", "Raw"] == (3, 40, 40)
    assert cli.results(trace, "[chain C]\npath = Source > Middle\nmax-latency = 1s\n") == ["cannot-tell"]


def test_notifications(cli, save):
    made = board().play(run(MIDDLE), (0xCB, MIDDLE, 99), run(IDLE))
    for _ in range(3):
        made.play((READY, SOURCE), run(SOURCE), (0xC9, MIDDLE), (READY, MIDDLE), (DELAY, 1),
                  run(MIDDLE), (0xCA, MIDDLE, 99), (0xCB, MIDDLE, 99), run(IDLE))
    chain = only_chain(cli, save(made))
    assert (chain["path"], spread(chain)) == (["Source", "Middle"], (3, 70, 70))


def test_bytes_of_a_stream_buffer_arrive_with_their_last(cli, save):
    """Sends of 8 and 4 bytes are read as 5 and 7, so both are whole at the second receive."""
    made = board(RAW, create=0x18).play(run(MIDDLE), (0xD7, RAW), run(IDLE))
    made.play((READY, SOURCE), run(SOURCE), (0xD3, RAW, 8), (READY, MIDDLE), (0xD3, RAW, 12), (DELAY, 1),
              run(MIDDLE), (0xD6, RAW, 7), (0xD6, RAW, 0), (0xD7, RAW), run(IDLE))
    assert items(cli, save(made)) == {("Source", "Middle", "Raw"): (2, 40, 60)}


def test_a_chain_s_rule(cli, save):
    made = relay(relay(relay(board(RAW, COOKED)), 7))
    rule = "[chain All]\npath = Source > Middle > Sink\nmax-latency = {}\n"
    trace = save(made)
    assert cli.results(trace, rule.format("190us")) == ["pass"]
    [verdict] = cli.verdicts(trace, rule.format("189us"))
    assert (verdict["result"], verdict["value"], verdict["misses"]) == ("fail", 190 * US, 1)
    assert cli.results(trace, "[chain C]\npath = Sink > Source\nmax-latency = 1s\n") == ["cannot-tell"]
    assert cli.results(trace, "[chain C]\npath = Source > Nobody\nmax-latency = 1s\n") == ["cannot-tell"]


def test_an_item_that_never_arrives_does_not_pass(cli, save):
    made = relay(relay(board(RAW, COOKED)))
    made.play((READY, SOURCE), run(SOURCE), (SEND, RAW, 1), (READY, MIDDLE), (DELAY, 1), run(IDLE))
    [result] = cli.results(save(made), "[chain All]\npath = Source > Middle > Sink\nmax-latency = 500us\n")
    assert result != "pass"


def test_a_wrong_path_is_refused(cli, controller):
    assert "Nobody" in cli.refusal("chain", controller, "--path", "ADC > Nobody", status=2)
    assert ">" in cli.refusal("chain", controller, "--path", "ADC", status=2)


def test_a_wait_unfolds_through_its_wakers(cli, save):
    made = relay(board(RAW, COOKED))
    began_us = made.now_us
    trace = save(relay(made, 3))
    why = cli.document("why", trace, "--task", "Sink", "--at", f"{began_us + 1050}us")
    assert why["in_job"] is False
    path = why["path"]
    assert all(step["start_ns"] + step["ns"] == after["start_ns"] for step, after in zip(path, path[1:]))
    assert [(step["task"], step["state"], step["ns"] // US) for step in path[-4:]] == [
        ("Source", "ready", 10), ("Source", "running", 20), ("Middle", "ready", 20), ("Middle", "running", 60)]


def btf_job(task, job, start, end, *inside):
    yield start, f"S,0,T,{task},{job},activate"
    yield start, f"Core_{task},0,T,{task},{job},start"
    yield from ((start + 1, line.format(source=f"{task},{job}")) for line in inside)
    yield end, f"Core_{task},0,T,{task},{job},terminate"


def btf(events):
    return "#timeScale us\n" + "".join(f"{time},{rest}\n" for time, rest in sorted(events, key=lambda event: event[0]))


def test_signals_have_a_reaction_time_and_an_age(cli, save):
    """Writer runs each 10 ms. Reader runs for 500 µs at 2 ms and 7 ms after it, so it reads each value twice."""
    events = [event for job in range(5)
              for event in btf_job("Writer", job, job * 10000, job * 10000 + 100, "{source},SIG,Speed,0,write,1")]
    events += [event for job in range(10)
               for event in btf_job("Reader", job, job * 5000 + 2000, job * 5000 + 2500, "{source},SIG,Speed,0,read,1")]
    chain = only_chain(cli, save(btf(events), "trace.btf"))
    assert (chain["path"], spread(chain)) == (["Writer", "Reader"], (5, 2500, 2500))
    assert (chain["age_max_ns"], chain["reaction_max_ns"]) == (7500 * US, 12500 * US)


def test_an_activation_by_a_task_is_a_flow(cli, save):
    events = []
    for job in range(4):
        time = job * 10000
        events += btf_job("First", job, time, time + 100, "{source},T,Second,%d,activate" % job)
        events += [(time + 300 + job, f"Core_1,0,T,Second,{job},start"),
                   (time + 900, f"Core_1,0,T,Second,{job},terminate")]
    trace = save(btf(events), "trace.btf")
    assert items(cli, trace) == {("First", "Second", None): (4, 299, 302)}
    assert spread(only_chain(cli, trace)) == (4, 900, 900)


def test_messages_between_ranks_are_flows(cli, fixtures):
    trace = next((fixtures / "eztrace" / "otf2-mpi-ring").glob("*.otf2"))
    flows = cli.document("flows", trace)["flows"]
    assert len(flows) > 1 and sorted(flow["from"] for flow in flows) == sorted(flow["to"] for flow in flows)


@pytest.mark.parametrize("rules, results", [
    ("[queue RawQ]\nmax-level = 4\n[queue RawQ]\nmax-level = 1\n", ["pass", "fail"]),
    ("[queue *Q]\nmax-level = 100\n[queue Nothing*]\nmax-level = 1\n", ["pass", "cannot-tell"]),
    ("[cpu *]\nmax-load = 90%\n[cpu *]\nmax-load = 10%\n", ["pass", "fail"]),
    ("[heap *]\nmax-used = 100%\n[heap *]\nmax-used = 1KiB\n", ["pass", "fail"]),
    ("[heap *]\nmax-used = 20%\n", ["cannot-tell"]),  # the header says 0, and a dump of that firmware 45%
    ("[task Filter]\nmin-free-stack = 16B\n[task Filter]\nmin-free-stack = 1MiB\n", ["pass", "fail"]),
])
def test_rules_on_levels(cli, controller, rules, results):
    assert cli.results(controller, rules) == results


def test_zephyr_s_queue_is_followed_from_its_interrupt(cli, streams):
    """Zephyr records a send after the wake-up that it causes, and version 4.3 nothing of a FIFO."""
    rows = [row for row in cli.document("flows", streams["zephyr"])["flows"] if row["from"] == "ISR"]
    assert [row["kind"] for row in rows if row["to"] == "acquire"] == ["item"]
    chain = only_chain(cli, streams["zephyr"])
    assert chain["path"] == ["ISR", "acquire", "store"] and "only seen to be woken" in chain["note"]


def test_systemview_s_notifications_and_queues_make_a_chain(cli, fixtures):
    chain = only_chain(cli, fixtures / "systemview/freertos11-interrupts.bin")
    assert (chain["path"], chain["count"], chain["note"]) == (["Adc", "Handler", "Consumer"], 49, None)


CHAIN_RULE = "[chain All]\npath = Source > Middle > Sink\nmax-latency = {}\n"
FEED = (READY, SOURCE), run(SOURCE), (SEND, RAW, 1), (READY, MIDDLE), (DELAY, 1), run(MIDDLE), (RECEIVE, RAW, 99, 0)
PASS_ON = (SEND, COOKED, 1), (READY, SINK), (BLOCK, RAW, 99, 0), run(SINK), (RECEIVE, COOKED, 99, 0)
REST = (BLOCK, COOKED, 99, 0), run(IDLE)


@pytest.mark.parametrize("wait", [(DELAY, 1), (BLOCK, 0x20004100, 99, 0), (0x56, COOKED, 64)])
def test_a_stage_that_waits_before_it_sends_keeps_its_item(cli, save, wait):
    made = relay(relay(board(RAW, COOKED))).play(*FEED, wait, run(IDLE))
    trace = save(made.play((READY, MIDDLE), run(MIDDLE), *PASS_ON, *REST))
    assert spread(only_chain(cli, trace, "--path", "Source > Middle > Sink")) == (3, 120, 1160)
    assert cli.results(trace, CHAIN_RULE.format("1159us") + CHAIN_RULE.format("1160us")) == ["fail", "pass"]


def test_a_send_after_a_time_out_may_be_an_old_item(cli, save):
    made = relay(relay(relay(board(RAW, COOKED)))).play(*FEED, (BLOCK, RAW, 1, 0), run(IDLE))
    trace = save(relay(made.play((READY, MIDDLE), run(MIDDLE), (0x63, RAW, 1, 0), *PASS_ON, *REST)))
    chain = only_chain(cli, trace)
    assert spread(chain) == (4, 120, 120) and "may have taken longer" in chain["note"]
    assert cli.results(trace, CHAIN_RULE.format("1ms") + CHAIN_RULE.format("2ms")) == ["cannot-tell", "pass"]


def test_items_that_are_taken_together_count_from_the_oldest(cli, save):
    made = relay(board(RAW, COOKED)).play(*FEED[:5], run(IDLE))
    made.play((READY, SOURCE), run(SOURCE), (SEND, RAW, 2), (DELAY, 1), run(MIDDLE), (RECEIVE, RAW, 99, 1),
              (RECEIVE, RAW, 99, 0), *PASS_ON, *REST)
    assert cli.results(save(made), CHAIN_RULE.format("1ms") + CHAIN_RULE.format("2ms")) == ["cannot-tell", "pass"]


def test_a_last_stage_that_waits_for_something_else_may_still_be_at_work(cli, save):
    made = relay(board(RAW, COOKED)).play(*FEED, *PASS_ON, (BLOCK, 0x20004100, 99, 0), run(IDLE))
    trace = save(made.play((READY, SINK), run(SINK), *REST))
    assert cli.results(trace, CHAIN_RULE.format("1ms") + CHAIN_RULE.format("2ms")) == ["cannot-tell", "pass"]


def test_a_level_that_lasts_no_time_counts(cli, save):
    made = board(RAW).play(run(SOURCE), (SEND, RAW, 1))
    made.event(SEND, RAW, 2, after_us=5)
    made.event(RECEIVE, RAW, 0, 1, after_us=5)
    trace = save(made.play((DELAY, 1), run(IDLE)))
    assert [row["level_max"] for row in cli.document("objects", trace)["objects"] if row["name"] == "Raw"] == [2]
    assert cli.results(trace, "[queue Raw]\nmax-level = 1\n[queue Raw]\nmax-level = 2\n") == ["fail", "pass"]


def test_no_level_passes_before_the_trace_shows_it(cli, save):
    trace = save(Firmware().run(5).play(run(SOURCE), (RECEIVE, RAW, 0, 7), (DELAY, 1), run(IDLE)))
    assert cli.results(trace, "[queue *]\nmax-level = 2\n", "--to", "3ms") == ["cannot-tell"]


def test_a_stack_s_low_may_lie_before_the_sample_that_shows_it(cli, save):
    made = board().play((0xEB, SOURCE, 100)).run(5).play((0xEB, SOURCE, 40))
    rules = "[task Source]\nmin-free-stack = 161B\n[task Source]\nmin-free-stack = 160B\n"
    assert cli.results(save(made), rules, "--to", f"{made.now_us - 4000}us") == ["cannot-tell", "pass"]


def relay_from_interrupt(made, before_run=(), before_send=()):
    """An interrupt that is not recorded comes while Source runs. The item takes 110 µs, and what is put in."""
    return made.play((READY, SOURCE), run(SOURCE), (SEND_FROM_INTERRUPT, RAW, 1), (READY, MIDDLE), *before_run,
                     (DELAY, 1), run(MIDDLE), (RECEIVE, RAW, 99, 0), *before_send, (SEND, COOKED, 1), (READY, SINK),
                     (BLOCK, RAW, 99, 0), run(SINK), (RECEIVE, COOKED, 99, 0), (BLOCK, COOKED, 99, 0), run(IDLE))


def test_an_item_of_an_unrecorded_interrupt_that_never_arrives_does_not_pass(cli, save):
    made = board(RAW, COOKED)
    for _ in range(3):
        relay_from_interrupt(made)
    made.play((READY, SOURCE), run(SOURCE), (SEND_FROM_INTERRUPT, RAW, 1), (READY, MIDDLE), *[WORK] * 50)
    assert cli.results(save(made), "[chain Middle > Sink]\nmax-latency = 200us\n") == ["cannot-tell"]


@pytest.mark.parametrize("delay", [{"before_run": [WORK] * 5},
                                   {"before_send": [(DELAY, 1), run(IDLE), WORK, (READY, MIDDLE), run(MIDDLE)]}])
def test_a_chain_begins_where_an_unrecorded_interrupt_sends(cli, save, delay):
    made = relay_from_interrupt(relay_from_interrupt(relay_from_interrupt(board(RAW, COOKED)), **delay))
    chain = only_chain(cli, save(made))
    assert (chain["path"], spread(chain)) == (["Middle", "Sink"], (3, 110, 160))
