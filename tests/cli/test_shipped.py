"""What the build makes besides the programs: the sample, and the manual as HTML."""

import re
from urllib.parse import urlsplit

import pytest


def test_the_sample_tells_its_story_without_a_warning(cli, build):
    sample = build / "data/samples/controller.psf"
    assert cli.document("info", sample)["warnings"] == []
    findings = {each["kind"]: each for each in cli.document("findings", sample)["findings"]}
    assert findings["priority-inversion"]["summary"].startswith("Comms waited 21.7 ms for SpiBus, held by Logger")
    assert findings["priority-inversion"]["offset_ns"] == 1_006_055_200
    assert findings["heap-growth"]["summary"].endswith("Net may be leaking.")


def test_every_link_and_picture_of_the_manual_leads_somewhere(build, fixtures):
    if not (build / "app/gui").exists():
        pytest.skip("only the window has the manual as HTML")
    manual = build / "data/manual/html"
    pages = {path: path.read_text() for path in manual.rglob("*.html")}
    assert len(pages) == len(list(fixtures.parent.parent.glob("docs/**/*.md"))) + 2  # the README and the changelog
    for path, text in pages.items():
        assert "raw HTML omitted" not in text, path
        for link in map(urlsplit, re.findall(r'<[^>]* (?:href|src)="([^"]*)"', text)):
            target = (path.parent / link.path).resolve() if link.path else path
            assert link.scheme or (target.is_file() and manual in target.parents), (path, link)
            assert link.scheme or not link.fragment or f' id="{link.fragment}"' in pages[target], (path, link)
