"""The commands' contract: keys, statuses, and agreement with each other."""

import csv
import gzip
import io
import random
import struct
import subprocess
import xml.dom.minidom
from collections import Counter

import pytest


@pytest.fixture
def hostile(inversion, tmp_path):
    """The task Medium under a name of the same length that means something to every kind of output."""
    path = tmp_path / "hostile.psf"
    path.write_bytes(inversion.read_bytes().replace(b"Medium", b'=<"\x1b\n\xff'))
    return path


def test_info_is_the_head_of_stats(cli, inversion):
    info = cli.document("info", inversion)
    assert (info["schema"], info["format"], info["events"], info["lost_events"], info["cpus"]) == (1, "psf", 96, 0, 1)
    assert (info["end_ns"] - info["start_ns"], info["warnings"]) == (41_965_880, [])
    assert info.items() <= cli.document("stats", inversion).items()
    assert "41.96588 ms" in cli.text("info", inversion)


@pytest.mark.parametrize("limits", [[], ["--from", "5ms", "--to", "@28000123"]])
def test_stats_are_the_sum_of_the_intervals(cli, inversion, limits):
    stats = cli.document("stats", inversion, *limits)
    sums = Counter()
    for row in cli.rows("intervals", inversion, *limits):
        sums[row["task"], row["state"] + "_ns"] += row["duration_ns"]
    totals = {(task["name"], key): ns for task in stats["tasks"] for key, ns in task.items() if key.endswith("_ns")}
    assert sums == {key: ns for key, ns in totals.items() if ns > 0}
    cpu = stats["cpu_times"][0]
    assert sum(ns for key, ns in cpu.items() if key.endswith("_ns")) == stats["to_ns"] - stats["from_ns"]


def test_switches_are_those_of_the_event_log_if_it_has_any(cli, fixtures):
    trace = fixtures / "psf" / "freertos-4.6.6-periodic.psf"
    switches = Counter(row["object"] for row in cli.rows("events", trace) if row["kind"] == "switch")
    assert {task["name"]: task["switches"] for task in cli.document("stats", trace)["tasks"]} == switches
    threads = cli.document("stats", fixtures / "eztrace" / "otf2-sync")["tasks"]
    assert {(task["switches"], task["migrations"]) for task in threads} == {(None, None)}


@pytest.mark.parametrize("name, key", [("zephyr-4.10.3-smp-64bit.psf", "migrations"),
                                       ("freertos-4.6.6-nested-isr.psf", "switches")])
def test_switches_and_migrations_add_up_over_ranges(cli, fixtures, name, key):
    def count(*limits):
        stats = cli.document("stats", fixtures / "psf" / name, *limits)
        assert sum(task[key] for task in stats["tasks"]) == sum(cpu[key] for cpu in stats["cpu_times"])
        return Counter({task["index"]: task[key] for task in stats["tasks"]})

    whole = count()
    assert whole.total() > 0
    for event in random.Random(1).sample(cli.rows("events", fixtures / "psf" / name)[1:], 12):
        assert count("--to", f"@{event['time_ns'] - 1}") + count("--from", f"@{event['time_ns']}") == whole


def test_cpu_shares_add_up_and_last_states_name_the_holder(cli, fixtures):
    trace = fixtures / "psf" / "freertos-4.11.1-deadlock.psf"
    stats = cli.document("stats", trace, "--list", "cpu_shares")
    assert sum(row["ns"] for row in stats["cpu_shares"]) == stats["duration_ns"]
    tasks = {row["name"]: row for row in cli.document("stats", trace, "--list", "last_states")["last_states"]}
    assert [tasks["Left"][key] for key in ("state", "waits_for", "holder")] == ["blocked", "LockB", "Right"]


@pytest.mark.parametrize(
    "words, released",
    [
        ("stats", "name,id,index,process,priority,unknown_ns,running_ns,syscall_ns,polling_ns,interrupted_ns,"),
        ("stats --list isrs", "name,id,count,running_ns"),
        ("stats --list regions", "name,count,total_ns"),
        ("stats --list counters", "name,owner,samples,last,min,max"),
        ("state --at 1ms", "time_ns,offset_ns,kind,name,id,state,cpu,holder"),
        ("events", "time_ns,offset_ns,cpu,task,event,kind,object,channel,text"),
        ("intervals", "task,id,state,start_ns,offset_ns,end_ns,duration_ns"),
        ("links", "from,to,send_ns,offset_ns,recv_ns,recv_offset_ns,duration_ns,tag,bytes"),
        ("timing", "kind,name,id,index,instances,left_out,metric,count,min_ns,mean_ns,p99_ns,max_ns,min_time_ns,"),
        ("why --task High --worst", "cause,by,on,ns"),
        ("findings", "kind,count,start_ns,offset_ns,end_ns,summary"),
    ],
)
def test_csv_begins_with_the_released_columns(cli, inversion, words, released):
    text = cli.text(*words.split(), inversion, "--csv")
    assert text.startswith(released)
    assert len({len(row) for row in csv.reader(io.StringIO(text))}) == 1


def test_state_tells_who_waits_while_who_runs(cli, inversion):
    inside, after = cli.document("state", inversion, "--at", "15ms", "--at", "1s")["instants"]
    states = {task["name"]: task["state"] for task in inside["tasks"]}
    assert (states["High"], states["Medium"], states["Low"]) == ("blocked", "running", "ready")
    assert inside["cpus"] == [{"name": "CPU 0", "state": "running", "cpu": 0, "holder": "Medium", "label": "CPU 0"}]
    assert inside["offset_ns"] == 15_000_000
    assert {task["state"] for task in after["tasks"]} == {"unknown"}


def test_state_refuses_the_name_of_an_interrupt(cli, fixtures):
    words = ["state", fixtures / "psf" / "freertos-4.6.6-nested-isr.psf", "--at", "1ms", "--task", "Handler"]
    assert [task["name"] for task in cli.document(*words)["instants"][0]["tasks"]] == ["Handler"]
    assert "is an interrupt" in cli.refusal(*words, "--task", "Adc", status=2)


def test_events_are_all_there_and_can_be_filtered(cli, inversion):
    events = cli.rows("events", inversion)
    assert len(events) == 96
    waits = cli.rows("events", inversion, "--task", "High", "--match", "buslock", "--from", "5ms", "--to", "7ms")
    assert [(row["event"], row["kind"], row["object"]) for row in waits] == [
        ("SEMAPHORE_TAKE_BLOCKING", "wait", "BusLock")
    ]
    assert cli.text("events", inversion, "--messages", "--match", "absent", "--csv").startswith("time_ns,offset_ns,")


def test_a_task_is_named_by_id_or_by_number_when_names_or_ids_repeat(cli, fixtures):
    trace = fixtures / "psf" / "freertos-4.6.6-lifecycle.psf"
    tasks = {task["name"]: task for task in cli.document("stats", trace)["tasks"]}
    assert {row["task"] for row in cli.rows("intervals", trace, "--task", int(tasks["Boss"]["id"], 16))} == {"Boss"}
    message = cli.refusal("intervals", trace, "--task", tasks["Second"]["id"], status=2)
    assert "OneShot" in message and f"#{tasks['Second']['index']} (Second" in message
    assert {row["task"] for row in cli.rows("intervals", trace, "--task", f"#{tasks['Second']['index']}")} == {"Second"}


def test_standard_input_and_gzip_give_the_same(cli, inversion):
    assert cli.document("stats", "-", input=gzip.compress(inversion.read_bytes())) == cli.document("stats", inversion)


def test_text_from_a_trace_stays_text(cli, hostile, tmp_path):
    assert '=<"\x1b\n\ufffd' in [task["name"] for task in cli.document("stats", hostile)["tasks"]]
    assert '=<"␛␊\ufffd' in cli.text("stats", hostile)
    assert "\x1b" not in cli.text("events", hostile) + cli.text("events", hostile, "--json")
    assert "'=<\"␛␊\ufffd" in [row["name"] for row in csv.DictReader(io.StringIO(cli.text("stats", hostile, "--csv")))]
    assert '=<"␛␊\ufffd' in cli.text("stats", hostile, "--list", "last_states")
    cli.run("render", hostile, "-o", tmp_path / "out.svg")
    assert xml.dom.minidom.parse(str(tmp_path / "out.svg")).documentElement.getAttribute("width") == "1600px"


def test_render_writes_the_size_and_the_lanes_asked_for(cli, inversion, tmp_path):
    def size(*options):
        return struct.unpack(">II", cli.run("render", inversion, "-o", "-", *options).stdout[16:24])

    width, height = size("--width", 900)
    assert width == 900
    two = size("--width", 900, "--task", "High", "--task", "Low", "--theme", "dark")
    assert two[0] == 900 and two[1] < height and size("--width", 900, "--task", "High") == (900, two[1] - 24)
    cli.run("render", inversion, "-o", tmp_path / "out.PDF", "--from", "5ms", "--to", "6ms")
    assert (tmp_path / "out.PDF").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    "words, status, part",
    [
        (["nonsense"], 2, "not a command"),
        (["stats"], 2, "Name the trace"),
        (["stats", "TRACE", "--bogus"], 2, "--bogus"),
        (["stats", "TRACE", "--from", "5"], 2, "not a time"),
        (["stats", "TRACE", "--from", "9ms", "--to", "1ms"], 2, "later than"),
        (["stats", "TRACE", "--from", "1s"], 2, "outside the trace"),
        (["stats", "TRACE", "--input-format", "jpeg"], 2, "psf"),
        (["stats", "TRACE", "--json", "--csv"], 2, "either"),
        (["state", "TRACE"], 2, "--at"),
        (["events", "TRACE", "--task", "Nobody"], 2, "Nobody"),
        (["render", "TRACE", "-o", "out.gif"], 2, "png, svg or pdf"),
        (["render", "TRACE", "-o", "absent/out.png"], 3, "absent/out.png"),
        (["info", "absent.psf"], 3, "No such file"),
        (["info", "."], 3, "no OTF2 anchor"),
        (["info", "/dev/null"], 3, "empty"),
        (["info", __file__], 3, "not recognised"),
    ],
)
def test_each_failure_has_its_status_and_says_why(cli, inversion, tmp_path, words, status, part):
    assert part in cli.refusal(*[inversion if word == "TRACE" else word for word in words], status=status, cwd=tmp_path)


def test_a_full_disk_is_an_error(cli, inversion):
    with open("/dev/full", "wb") as full:
        done = subprocess.run([cli.path, "events", inversion], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 3 and "No space left" in done.stderr


def test_warnings_go_to_standard_error_and_into_json(cli, fixtures):
    done = cli.run("info", fixtures / "psf" / "damaged-lost-byte.psf")
    warning = cli.document("info", fixtures / "psf" / "damaged-lost-byte.psf")["warnings"][0]
    assert f"{warning['message']} (at byte {warning['first_byte']})" in done.stderr.decode()


def test_the_command_line_links_no_gtk(cli):
    libraries = subprocess.check_output(["ldd", cli.path], text=True)
    assert "libcairo" in libraries and "libgtk" not in libraries
