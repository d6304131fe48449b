"""make-manual.py STYLE CMARK SOURCE OUT DEPFILE: turns the README, the changelog and docs/ into HTML.

OUT mirrors the source's folders, so a link changes only its ending. The README is the first page, and its table of the
manual's pages is the menu beside each.
"""

import html
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="stylesheet" href="{style}">
</head>
<body>
<main>
{body}</main>
<nav aria-label="Manual">
{menu}
</nav>
</body>
</html>
"""


def rename(path):
    return re.sub(r"\.md$", ".html", path.replace("README.md", "index.md").replace("LICENSE", "LICENSE.txt"))


def strip_tags(markup):
    return re.sub(r"<[^>]*>", "", markup)


def name_headings(body):
    """Gives each heading the id that GitHub would, since the pages link to each other by those."""
    seen = Counter()

    def name(match):
        slug = re.sub(r"[^\w -]", "", html.unescape(strip_tags(match[2])).lower()).replace(" ", "-")
        seen[slug] += 1
        ending = f"-{seen[slug] - 1}" if seen[slug] > 1 else ""
        return f'<{match[1]} id="{slug}{ending}">{match[2]}</{match[1]}>'

    return re.sub(r"<(h[1-6])>(.*?)</\1>", name, body)


def make_menu(contents, page):
    def link(title, target):
        current = ' aria-current="page"' if target == str(page) else ""
        return f'<a href="{rename(os.path.relpath(target, page.parent))}"{current}>{html.escape(title)}</a>'

    return "\n".join(link(*entry) for entry in contents)


def convert(cmark, source, page, contents, style):
    body = subprocess.run([cmark, "--extension", "table", source / page], check=True, stdout=subprocess.PIPE,
                          encoding="utf-8").stdout
    body = re.sub(r'(?<=<a href=")[^":#]+(?=["#])', lambda match: rename(match[0]), name_headings(body))
    return PAGE.format(title=strip_tags(body.partition("\n")[0]), style=os.path.relpath(style.name, page.parent),
                       body=body, menu=make_menu(contents, page))


def main(style, cmark, source, out, depfile):
    readme = (source / "README.md").read_text("utf-8")
    contents = [("Tracelane", "README.md"), *re.findall(r"^\| \[(.+?)\]\((\S+\.md)\) \|", readme, re.MULTILINE)]
    paths = [source / "README.md", source / "CHANGELOG.md", source / "LICENSE", *sorted(source.glob("docs/**/*"))]
    shutil.rmtree(out, ignore_errors=True)
    for path in filter(Path.is_file, paths):
        page = path.relative_to(source)
        target = out / rename(str(page))
        target.parent.mkdir(parents=True, exist_ok=True)
        if page.suffix == ".md":
            target.write_text(convert(cmark, source, page, contents, style), "utf-8")
        else:
            shutil.copyfile(path, target)
    shutil.copyfile(style, out / style.name)
    inputs = (str(path).replace(" ", "\\ ") for path in [source / "docs", *paths])  # a folder changes with a new page
    depfile.write_text(f"{out}: {' '.join(inputs)}\n", "utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
