"""The command "report", and the graph that "flows" draws."""

import base64
import struct
from html.parser import HTMLParser

import pytest

TAGS = {"html", "head", "meta", "title", "style", "body", "h1", "h2", "h3", "p", "nav", "a", "div", "table", "thead",
        "tbody", "tr", "th", "td", "figure", "figcaption", "img"}


class Page(HTMLParser):
    """The rows and the pictures of each section. It refuses whatever would run, or be fetched."""

    def __init__(self, text):
        super().__init__()
        self.rows, self.pictures, self.texts, self.section, self.tag = {}, {}, [], None, None
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        values, self.tag = dict(attrs), tag
        assert tag in TAGS and not any(name.startswith("on") for name in values)
        assert values.get("href", "#").startswith("#")
        if tag == "img":
            png = base64.b64decode(values["src"].removeprefix("data:image/png;base64,"), validate=True)
            assert png.startswith(b"\x89PNG")
            self.pictures[self.section].append(values["alt"])
        elif tag == "tr":
            self.rows[self.section].append([])

    def handle_endtag(self, tag):
        self.tag = None

    def handle_data(self, data):
        self.texts.append(data)
        if self.tag == "h2":
            self.section, self.rows[data], self.pictures[data] = data, [], []
        elif self.tag == "td":
            self.rows[self.section][-1].append(data)


def report(cli, *words):
    return Page(cli.text("report", *words, "-o", "-"))


def write_ring(path, names, steps=(1,)):
    """Each task activates those that come so many steps after it."""
    lines, time = ["#timeScale ns"], 0
    for job, step in enumerate(steps):
        for i, name in enumerate(names):
            other = names[(i + step) % len(names)]
            lines += [f"{time},Core_0,0,T,{name},-1,resume", f"{time + 1},{name},-1,T,{other},{job},activate",
                      f"{time + 2},Core_0,0,T,{name},-1,terminate", f"{time + 3},Core_0,0,T,{other},{job},start",
                      f"{time + 9},Core_0,0,T,{other},{job},terminate"]
            time += 10
    path.write_text("\n".join(lines) + "\n")
    return path


def test_a_report_has_verdicts_findings_chains_and_their_pictures(cli, controller, tmp_path):
    rules = tmp_path / "rules.ini"
    rules.write_text("[task Filter]\ndeadline = 1s\n[task Control]\ndeadline = 5ms\n")
    page = report(cli, controller, "--rules", rules)
    assert [row[:2] for row in page.rows["Rules"][1:]] == [["Fail", "Control"], ["Pass", "Filter"]]
    findings = cli.document("findings", controller)["findings"]
    assert [row[-1] for row in page.rows["Findings"][1:]] == [finding["summary"] for finding in findings]
    assert ["ADC > Filter > Actuator", "956"] in [row[:2] for row in page.rows["Flows"]]
    moments = page.pictures["Worst Moments"]
    assert "Control" in moments[0] and moments[1] == "Priority inversion: " + findings[0]["summary"]
    assert any(caption.startswith("ADC > Filter > Actuator: ") for caption in moments)
    assert "Filter · Response time" in page.pictures["Timing"] and len(page.pictures["Flows"]) == 1
    assert any("No slots left in Stack Monitor" in text for text in page.texts)
    assert page.rows["Objects"] and page.rows["Memory"] and "Changes" not in page.rows

    receipt = cli.document("report", controller, "--rules", rules, "-o", tmp_path / "out.html")
    assert (receipt["output"], receipt["result"]) == (str(tmp_path / "out.html"), "fail")


def test_a_report_compares_with_a_baseline_and_never_replaces_it(cli, fixtures, inversion, tmp_path):
    before = tmp_path / "before.psf"
    before.write_bytes((fixtures / "psf" / "zephyr-4.6.6-inheritance.psf").read_bytes())
    changes = report(cli, inversion, "--baseline", before).rows["Changes"]
    assert changes[1] == ["Findings", "Priority inversion", "0", "1", "Worse"]
    cli.refusal("report", inversion, "--baseline", before, "-o", before, status=2)
    assert "with -o" in cli.refusal("report", inversion, status=2)


def test_text_from_a_trace_stays_text(cli, tmp_path):
    names = ["<script>alert(1)</script>", "x' onload='y", '"a"" onerror=""b"', "</style>&amp;\x1b"]
    page = report(cli, write_ring(tmp_path / "<b>.btf", names, (1, 1, 1)))
    assert {"<b>.btf", *names[:2], 'a" onerror="b', "</style>&amp;␛"} <= set(page.texts)


def test_a_report_of_many_tasks_is_bounded_and_says_so(cli, tmp_path):
    text = cli.text("report", write_ring(tmp_path / "many.btf", [f"T{i}" for i in range(3000)]), "-o", "-")
    assert len(text) < 4_000_000 and "Rows shown: 300 of 3000." in text and "Only the busiest are shown." in text


@pytest.mark.parametrize("extension, start", [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_the_graph_is_written_beside_the_table(cli, controller, tmp_path, extension, start):
    path = tmp_path / f"graph.{extension}"
    assert cli.document("flows", controller, "-o", path) == cli.document("flows", controller)
    assert path.read_bytes().startswith(start)


def test_a_pipeline_is_drawn_as_arrows_and_a_tangle_as_a_matrix(cli, build, controller, tmp_path):
    def caption(trace):
        return report(cli, trace).pictures["Flows"][0]

    names = [f"Rank{i}" for i in range(12)]
    assert caption(write_ring(tmp_path / "all.btf", names, range(1, 12))).startswith("Rows send")
    if not (build / "widgets" / "graphviz" / "tracelane-layout").exists():
        pytest.skip("Graphviz is not part of this build")
    assert caption(write_ring(tmp_path / "ring.btf", names)).startswith("An arrow")
    sizes = []
    for words in ([], ["--task", "Filter"]):
        cli.run("flows", controller, "-o", tmp_path / "graph.png", *words)
        sizes.append(struct.unpack(">II", (tmp_path / "graph.png").read_bytes()[16:24]))
    assert sizes[1][1] < sizes[0][1] / 2 and sizes[1][0] > 5 * sizes[1][1]


def test_a_report_of_a_range_judges_that_range(cli, controller, tmp_path):
    (tmp_path / "rules.ini").write_text("[task Comms]\ndeadline = 5ms\n")
    words = "report", controller, "--rules", tmp_path / "rules.ini", "-o", tmp_path / "page.html"
    assert cli.document(*words)["result"] == "fail"
    assert cli.document(*words, "--from", "1.4s", "--to", "1.9s")["result"] == "pass"
    assert "about the whole trace" not in (tmp_path / "page.html").read_text()
