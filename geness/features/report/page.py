"""A report as one HTML page, with no script and nothing to fetch."""

import re
from typing import TYPE_CHECKING

from geness.features.report.graph import graph
from geness.features.report.picture import SIZES, picture
from geness.features.report.review import LOOKS, Board, Review
from geness.model.speech import retold, spoken_language, tr
from geness.model.wording import counted, shortened

if TYPE_CHECKING:
    from jinja2 import Template


def review_page(review: Review) -> str:
    drawn = graph(review)
    pictures = [picture(drawn, size) for size in SIZES] if drawn.edges else []
    anchors = {file.path: f"f{at}" for at, file in enumerate(review.files)}
    anchors |= {criterion.id: f"c{at}" for at, criterion in enumerate(review.criteria)}
    return _template("review.html").render(review=review, graph=drawn, pictures=pictures, anchors=anchors)


def board_page(board: Board) -> str:
    return _template("board.html").render(board=board, anchors={})


def _template(name: str) -> "Template":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("geness.features.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"looks": LOOKS, "tr": tr, "language": spoken_language()}
    # Of the pieces that `spans` gives, every second one stood between backticks.
    environment.filters |= {
        "counted": counted,
        "retold": retold,
        "shortened": shortened,
        "spans": re.compile("`([^`\n]+)`").split,
    }
    return environment.get_template(name)
