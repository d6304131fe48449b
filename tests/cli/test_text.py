"""Text from a trace stays text in every output, and a text file gives the same however it was saved."""

import csv
import io
import json
import re
import subprocess
from xml.etree import ElementTree

import pytest

from hostile import NAMES, write_btf, write_psf

LISTS = ["stats", "events", "intervals", "timing", "findings"]
UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


@pytest.fixture(params=[write_btf, write_psf])
def hostile(request, tmp_path):
    return request.param(tmp_path / "hostile")


def task_names(cli, path):
    return {task["name"] for task in cli.document("stats", path)["tasks"]}


def test_json_gives_each_name_exactly(cli, tmp_path):
    path = write_psf(tmp_path / "hostile")
    assert {name.decode(errors="replace") for name in NAMES} <= task_names(cli, path)
    texts = {row["text"] for row in cli.rows("events", path, "--messages")}
    assert {name.decode(errors="replace") for name in NAMES if b"%" not in name} <= texts


@pytest.mark.parametrize("command", [*LISTS, "info", "rules"])
def test_the_terminal_gets_no_control_characters(cli, hostile, command):
    done = cli.run(command, hostile)
    assert not UNSAFE.search((done.stdout + done.stderr).decode())


def test_an_error_that_quotes_a_name_is_safe_too(cli, hostile):
    assert not UNSAFE.search(cli.refusal("why", hostile, "--task", "\x1b[2J%n\u202e", "--worst", status=2))
    assert not UNSAFE.search(cli.refusal("info", "\x1b[2J%n\udcff"))


@pytest.mark.parametrize("command", LISTS)
def test_json_is_safe_on_a_terminal(cli, hostile, command):
    text = cli.text(command, hostile, "--json")
    assert not UNSAFE.search(text)
    assert [json.loads(line) for line in text.split("\n") if line]


@pytest.mark.parametrize("command", LISTS)
def test_csv_keeps_its_columns_and_runs_no_formula(cli, hostile, command):
    rows = list(csv.reader(io.StringIO(cli.text(command, hostile, "--csv"))))
    assert len({len(row) for row in rows}) == 1
    assert not [cell for row in rows for cell in row if re.match(r"\s*([=+@]|-\D)", cell)]


def test_proposed_rules_pass_and_junit_is_xml(cli, hostile, tmp_path):
    cli.run("rules", hostile, "-o", tmp_path / "rules.ini")
    cli.run("check", hostile, "--rules", tmp_path / "rules.ini", "--junit", tmp_path / "out.xml")
    cases = " ".join(str(case.attrib) for case in ElementTree.parse(tmp_path / "out.xml").iter("testcase"))
    assert "<b>a&amp;" in cases and "שלום" in cases


def test_svg_holds_only_shapes(cli, hostile):
    root = ElementTree.fromstring(cli.text("render", hostile, "-o", "-", "--output-format", "svg"))
    assert not {"b", "script"} & {element.tag.split("}")[1] for element in root.iter()}


def test_btf_keeps_each_task_apart(cli, hostile, tmp_path):
    def running(path):
        return sorted(task["running_ns"] for task in cli.document("stats", path)["tasks"] if task["running_ns"])

    cli.run("export", hostile, "-o", tmp_path / "out.btf")
    assert not UNSAFE.search((tmp_path / "out.btf").read_text())
    assert cli.document("info", tmp_path / "out.btf")["warnings"] == []
    assert running(tmp_path / "out.btf") == running(hostile)


def test_vcd_keeps_each_task_apart(cli, hostile, tmp_path):
    cli.run("export", hostile, "-o", tmp_path / "out.vcd")
    subprocess.run(["vcd2fst", tmp_path / "out.vcd", tmp_path / "out.fst"], check=True, capture_output=True)
    again = subprocess.run(["fst2vcd", tmp_path / "out.fst"], check=True, capture_output=True).stdout
    assert again.count(b"\n$var") == (tmp_path / "out.vcd").read_bytes().count(b"\n$var") >= len(NAMES)


SAVINGS = {
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "western": lambda text: re.sub(r"(?m)(?<=[0-9 ])us$", "µs", text).encode("cp1252"),
    "no last line end": lambda text: text.rstrip().encode(),
    "empty rows": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
    "spaces": lambda text: re.sub("([,=])", r" \1\t", text).replace("\n", "  \n").encode(),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_btf_gives_the_same_however_it_was_saved(cli, fixtures, saving):
    clean = fixtures / "btf" / "plain.btf"
    assert cli.document("stats", "-", input=SAVINGS[saving](clean.read_text())) == cli.document("stats", clean)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_rtfparallella_text_gives_the_same_however_it_was_saved(cli, encoding):
    text = "0 1 256 0 0 1 0 0 0\r\n0 3 256 0 0 1 0 1 0\r\n"
    assert cli.document("stats", "-", input=text.encode(encoding))["tasks"][0]["running_ns"] == 2_000_000
    holed = text + "\0" * 512 + "\n" + text.replace(" 256", "0 256")
    assert b"was skipped" in cli.run("stats", "-", input=holed.encode(encoding)).stderr


def test_btf_from_a_spreadsheet_gives_the_same_or_names_its_commas(cli, fixtures):
    clean = fixtures / "btf" / "plain.btf"
    text = "Monday's run\nTime;Source;Instance;Type;Target;Instance;Event\n" + clean.read_text().replace(",", ";")
    text = text.replace("timeScale us", "TIMESCALE US;;;").replace(";start", ";START") + ";;;;;;\n"
    assert cli.document("stats", "-", input=text.encode())["tasks"] == cli.document("stats", clean)["tasks"]
    assert "times have commas" in cli.refusal("stats", "-", input=re.sub(r"(?m)^(\d)", r"\1,", text).encode())
    assert b"time has a comma" in cli.run("stats", "-", input=text.replace("2280", "2,280").encode()).stderr


@pytest.mark.parametrize("saving", SAVINGS)
def test_rules_give_the_same_however_they_were_saved(cli, fixtures, tmp_path, saving):
    def verdicts(rules):
        text = cli.text("check", fixtures / "psf" / "freertos-4.6.6-nested-isr.psf", "--rules", rules, "--json")
        return re.sub(r'"line": ?\d+', "", text)

    clean = fixtures / "stored" / "rules-1.ini"
    (tmp_path / "rules").write_bytes(SAVINGS[saving](clean.read_text()))
    assert verdicts(tmp_path / "rules") == verdicts(clean)


@pytest.mark.parametrize("language", ["de_DE", "tr_TR"])
def test_results_do_not_depend_on_the_locale(cli, fixtures, locale_env, language, tmp_path):
    (tmp_path / "rules").write_text("[TASK Control]\nDEADLINE = 0.6005MS\nMAX-LOAD = 70.5%\nMAX-EXECUTION = 1.5 MIN\n")
    trace = fixtures / "btf" / "plain.btf"
    runs = [[command, trace, style] for command in LISTS for style in ("--json", "--csv")]
    runs += [["check", trace, "--rules", tmp_path / "rules", "--json"]]
    runs += [["stats", fixtures / "psf" / "damaged-lost-byte.psf", "--json", "--from", "0.5ms"]]
    runs += [["export", trace, "-o", "-", "--output-format", name] for name in ("btf", "vcd", "perfetto")]
    for words in runs:
        assert cli.run(*words, env=locale_env(language)).stdout == cli.run(*words, env={"LC_ALL": "C"}).stdout
