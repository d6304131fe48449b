"""Kernel calls in the words of the API."""

import pytest


@pytest.mark.parametrize("fixture, event, call, outcome", [
    ("psf/controller.psf.gz", "QUEUE_SEND", "xQueueSend(CmdQ)", None),
    ("psf/controller.psf.gz", "QUEUE_SEND_FROMISR", "xQueueSendFromISR(RawQ)", None),
    ("psf/controller.psf.gz", "SEMAPHORE_TAKE_BLOCK", "xSemaphoreTake(SpiBus)", "blocks"),
    ("psf/controller.psf.gz", "TASK_DELAY_UNTIL", "vTaskDelayUntil", "blocks"),
    ("psf/controller.psf.gz", "NEW_TIME", None, None),
    ("psf/controller.psf.gz", "TASK_PRIO_INHERIT", None, None),
    ("psf/damaged-lost-byte.psf", "MESSAGEQUEUE_GET_TIMEOUT", "k_msgq_get(Samples)", "fails"),
    ("psf/zephyr-k-malloc.psf", "KHEAP_SYS_MALLOC_FAILURE", "k_malloc", "fails"),
    ("snapshot/snapshot-4.6.6-lifecycle.bin", "TASK_DELAY", "vTaskDelay", "blocks"),
    ("systemview/freertos11-interrupts.bin", "xQueueReceive", "xQueueReceive(Samples)", "blocks"),
    ("systemview/freertos11-interrupts.bin", "vTaskPlaceOnEventList", None, None),
    ("systemview/zephyr-threads.bin", "k_mutex_unlock", "k_mutex_unlock", None),
    ("zephyr/4.3-inversion.ctf", "k_sleep_enter", "k_sleep", "blocks"),
    ("zephyr/4.3-inversion.ctf", "thread_sched_ready", None, None),
])
def test_an_event_gives_its_call(cli, fixtures, fixture, event, call, outcome):
    rows = cli.rows("events", fixtures / fixture, "--match", event)
    assert (call, outcome) in {(row["call"], row["outcome"]) for row in rows if row["event"] == event}


def test_a_call_that_returns_at_once_does_not_block_whatever_its_event_is_named(cli, fixtures):
    rows = cli.rows("events", fixtures / "psf/zephyr-fifo.psf", "--match", "FIFO_GET_BLOCKING")
    assert [row["outcome"] for row in rows] == [None, None]


def test_both_names_find_a_call(cli, controller):
    found = [cli.rows("events", controller, "--match", text)
             for text in ["QUEUE_SEND_FROMISR", "xqueuesendfromisr", "FromISR(RawQ)"]]
    assert found[0] and found[0] == found[1] == found[2]


def test_people_read_the_call_first(cli, controller):
    line = cli.text("events", controller, "--match", "MUTEX_TAKE_BLOCK").splitlines()[1]
    assert line.index(") blocks") < line.index("MUTEX_TAKE_BLOCK")
