"""The report's page, as headless Chromium lays it out."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest
from harness import Repo, contract, criterion, manual, skip_unless, step

pytestmark = pytest.mark.browser
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --hide-scrollbars"
).split()
MARKUP = "</title></text></svg></pre><img src=x><script>document.title = 'ran'</script>"
# The page runs no script, so a frame around it does the measuring.
MEASURE = """
function measure(frame) {
  const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
  const style = element => frame.contentWindow.getComputedStyle(element);
  const isShown = element => element.checkVisibility() && element.getBoundingClientRect().width > 0;
  const folded = all(".diff").filter(isShown).length;
  all(".row > summary").filter(summary => !summary.parentNode.open).forEach(summary => summary.click());
  const [picture, ...others] = all("section > svg").filter(isShown);
  const boxes = [...picture.querySelectorAll("a > rect:last-of-type")].map(box => box.getBoundingClientRect());
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  return {
    diffs: [folded, all(".diff").filter(isShown).length],
    sideways: page.documentElement.scrollWidth - frame.clientWidth,
    pictures: 1 + others.length,
    labels: [...picture.querySelectorAll("a")].map(node => [...node.querySelectorAll("text")].map(t => t.textContent)),
    overlaps: boxes.filter(a => boxes.some(b => a !== b && meet(a, b))).length,
    clipped: [...picture.querySelectorAll("svg svg text")].filter(text => text.parentNode !== picture
      && text.getBBox().x + text.getBBox().width > text.parentNode.width.baseVal.value).map(text => text.textContent),
    font: parseFloat(style(picture.querySelector(".label")).fontSize) * picture.getScreenCTM().a,
    dead: all("a").map(link => link.getAttribute("href")).filter(target => !page.getElementById(target.slice(1))),
    foreign: all("script, img, link, iframe, [src]").length
      + frame.contentWindow.performance.getEntriesByType("resource").length,
    colours: [style(page.body).color, style(page.body).backgroundColor],
    heading: page.querySelector("h1").textContent,
  };
}
onload = () => document.body.textContent = JSON.stringify([...document.querySelectorAll("iframe")].map(measure));
"""


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """A hundred criteria, in Korean, under four decisions and five steps."""
    skip_unless(shutil.which("chromium"), "Chromium is not installed")
    repo = Repo.create(tmp_path_factory.mktemp("page"))
    outcome = "제목에 한글이 있으면 슬러그에도 그대로 남고 공백은 하이픈으로 바뀐다"
    criteria = [criterion(command="cat src/app.txt; grep -q fixed src/app.txt")]
    criteria += [manual(f"AC-{at}", outcome=outcome, source_refs=[f"D-{at % 4}"]) for at in range(2, 101)]
    decisions = [{"id": f"D-{at}", "statement": MARKUP if at else outcome, "source_refs": ["R"]} for at in range(4)]
    steps = [
        step(f"S-{at}", f"src/{at}", ac_refs=[item["id"] for item in criteria[at * 20 : at * 20 + 20]])
        for at in range(5)
    ]
    repo.start({**contract(*criteria), "decisions": decisions}, steps, request=f"한글 {MARKUP}")
    repo.write("src/app.txt", f"fixed {MARKUP} {'W' * 300}\n")
    for at in range(15):
        repo.write(f"src/{at % 5}/a_rather_long_name_for_a_file_{at}.txt", f"{outcome}\n")
    repo.geness("verify")
    repo.clear("report", "--output", repo.base / "report.html")
    return repo.base / "report.html"


def measured(page, widths, *, dark):
    source = html.escape(page.read_text())
    frames = "".join(f'<iframe width="{width}" height="800" srcdoc="{source}"></iframe>' for width in widths)
    around = page.with_name("around.html")
    around.write_text(f'<!doctype html><meta charset="utf-8"><script>{MEASURE}</script><body>{frames}')
    options = [
        f"--user-data-dir={page.parent}/profile-{dark}",
        f"--blink-settings=preferredColorScheme={int(not dark)}",
    ]
    options += ["--host-resolver-rules=MAP * ~NOTFOUND", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    ran = subprocess.run(
        ["chromium", *FLAGS, *options, "--dump-dom", around.as_uri()],
        env={"PATH": os.environ["PATH"], "HOME": str(page.parent)},
        capture_output=True,
        text=True,
        timeout=180,
    )
    found = re.search(r"<body>(\[.*\])</body>", ran.stdout)
    assert found, ran.stderr
    return json.loads(html.unescape(found[1]))


@pytest.mark.parametrize("dark", [False, True], ids=["light", "dark"])
def test_a_hundred_korean_criteria_stay_legible_on_a_desk_and_on_a_phone(page, dark):
    for seen in measured(page, [1280, 830, 360], dark=dark):
        assert seen["heading"] == f"한글 {MARKUP}"
        assert (seen["sideways"], seen["overlaps"], seen["foreign"], seen["pictures"]) == (0, 0, 0, 1)
        assert (seen["clipped"], seen["dead"], seen["diffs"]) == ([], [], [0, 16])
        assert seen["font"] >= 10
        ink, paper = (sum(map(int, re.findall(r"\d+", colour))) / 3 for colour in seen["colours"])
        assert (ink - paper if dark else paper - ink) > 180
        # Each box stands for one criterion, and for as many more as it says.
        criteria = [" ".join(lines) for lines in seen["labels"] if "AC-" in lines[0]]
        assert len(criteria) < 30
        assert sum(1 + sum(map(int, re.findall(r"\+(\d+)", text))) for text in criteria) == 100
