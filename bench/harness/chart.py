"""The README's chart: a panel of bars for each mean, as SVG."""

from html import escape

from . import BenchError, compare
from .plan import BASELINE, PEER, PROGRAM, SUBJECT, WORKLOAD
from .stats import Estimate
from .store import Results

PANEL_WIDTH, LABEL_WIDTH, BAR_WIDTH = 300, 90, 155
TOP, ROW_HEIGHT, BAR_HEIGHT = 56, 26, 18
INK, FAINT_INK, SUBJECT_FILL, PEER_FILL = "#1f2328", "#59636e", "#0969da", "#afb8c1"


def _text(x: float, y: float, content: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(content)}</text>'


def _panel(title: str, caption: str, bars: list[tuple[str, Estimate]], subject: str) -> list[str]:
    unit = BAR_WIDTH / max(estimate.high for _, estimate in bars)
    parts = [_text(12, 22, title, 'font-weight="bold"'),
             _text(12, 40, caption, f'font-size="11" fill="{FAINT_INK}"')]
    for row, (name, estimate) in enumerate(bars):
        y = TOP + row * ROW_HEIGHT
        low, high = (LABEL_WIDTH + unit * each for each in (estimate.low, estimate.high))
        fill = SUBJECT_FILL if name == subject else PEER_FILL
        parts += [
            _text(LABEL_WIDTH - 6, y + 13, name, 'text-anchor="end"'),
            f'<rect x="{LABEL_WIDTH}" y="{y}" width="{unit * estimate.value:.1f}" '
            f'height="{BAR_HEIGHT}" fill="{fill}"/>',
            f'<path d="M{low:.1f} {y + BAR_HEIGHT / 2}H{high:.1f}" stroke="{INK}"/>',
            _text(high + 5, y + 13, f"{estimate.value:.2f}"),
        ]
    return parts


def _panels(results: Results, names: list[str]) -> list[list[str]]:
    plan = results.plan
    panels = []
    for title, group in (("Allocator workloads", WORKLOAD), ("Real programs", PROGRAM)):
        if cases := results.measured(group):
            bars = [(name, compare.speed(results, cases, name, plan.baseline)) for name in names]
            bars.sort(key=lambda bar: -bar[1].value)
            panels.append(_panel(f"{title}: speed", f"{plan.baseline} = 1; higher is better", bars,
                                 plan.subject))
    if cases := results.measured(PROGRAM):
        bars = [(name, compare.ratio(results, cases, "peak_kib", name, plan.baseline))
                for name in names]
        bars.sort(key=lambda bar: bar[1].value)
        panels.append(_panel("Real programs: peak RSS", f"{plan.baseline} = 1; lower is better",
                             bars, plan.subject))
    return panels


def draw(results: Results) -> str:
    if not results.plan.names(SUBJECT) or not results.measured(WORKLOAD, PROGRAM):
        raise BenchError(f"{results.path} has no comparison of speed to draw")
    names = results.plan.names(SUBJECT, BASELINE, PEER)
    panels = _panels(results, names)
    width, height = PANEL_WIDTH * max(2, len(panels)), TOP + ROW_HEIGHT * len(names) + 28
    footer = (f"Geometric means with 95% intervals. {results.machine['processor']}, "
              f"{results.machine['cpus']} CPUs.")
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13" fill="{INK}">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        *(f'<g transform="translate({index * PANEL_WIDTH})">{"".join(panel)}</g>'
          for index, panel in enumerate(panels)),
        _text(12, height - 10, footer, f'font-size="11" fill="{FAINT_INK}"'),
        "</svg>\n",
    ])
