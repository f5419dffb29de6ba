"""The HTML report: one file, which loads nothing."""

from importlib import resources

from jinja2 import Environment, StrictUndefined
from plotly.offline import get_plotlyjs

from mlupool.tools.load.reports import charts, tables
from mlupool.tools.load.results import Report


def render(report: Report, baseline: Report | None) -> str:
    source = resources.files("mlupool.tools.load.reports").joinpath("page.html.jinja").read_text("utf-8")
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(source)
    return template.render(
        report=report,
        baseline=baseline,
        tables=tables,
        charts=charts.every(report, baseline),
        library=get_plotlyjs(),
    )
