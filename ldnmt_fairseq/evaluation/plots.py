"""Plots for `ldnmt study` and `ldnmt report`. The file extension selects the image format."""

import base64
import io
import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.utils.cache import get_cache_directory, override_environment

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The Okabe-Ito palette, which is distinguishable with color vision deficiency.
COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
_RC_PARAMETERS = {
    "text.parse_math": False,  # labels contain directory names, which may contain "$"
    "svg.fonttype": "none",
    "svg.hashsalt": "",  # deterministic element ids
}


def plot_lines_to_data_url(
    x_label: str, y_label: str, series: Sequence[Mapping[Any, float]]
) -> str:
    """Return a line plot as an SVG data URL. It has no legend: `series[i]` has `COLORS[i]`."""
    with _write_figure(image := io.BytesIO(), x_label, y_label) as axes:
        for points, color in zip(series, cycle(COLORS), strict=False):
            axes.plot(list(points), list(points.values()), marker="o", markersize=3, color=color)
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()


def plot_lines(
    path: Path, x_label: str, y_label: str, series: Mapping[str, Mapping[float, float]]
) -> None:
    """Write a line plot. `series` maps each legend label to its points, as `{x: y}`."""
    with _write_figure(path, x_label, y_label) as axes:
        for label, points in series.items():
            axes.plot(list(points), list(points.values()), marker="o", label=label)
        axes.legend()


def plot_histograms(
    path: Path, x_label: str, y_label: str, samples: Mapping[str, Sequence[float]]
) -> None:
    """Write grouped histograms. `samples` maps each legend label to its values."""
    with _write_figure(path, x_label, y_label) as axes:
        axes.hist(list(samples.values()), bins=20, label=list(samples))
        axes.legend()


def plot_bars(path: Path, x_label: str, values: Mapping[str, float]) -> None:
    """Write a horizontal bar chart with one bar per key of `values`, from top to bottom."""
    with _write_figure(path, x_label, "") as axes:
        axes.bar_label(axes.barh(list(values), list(values.values())), fmt="%.1f", padding=2)
        axes.invert_yaxis()


@contextmanager
def _write_figure(output: Path | io.BytesIO, x_label: str, y_label: str) -> Iterator[Axes]:
    """Yield the axes of a new figure, and save the figure to `output` on exit."""
    matplotlib = import_matplotlib()
    with matplotlib.rc_context(_RC_PARAMETERS):
        figure = matplotlib.figure.Figure(figsize=(5.5, 3.2), layout="constrained")
        axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
        axes.spines[["top", "right"]].set_visible(False)
        yield axes
        try:
            figure.savefig(output, format=None if isinstance(output, Path) else "svg")
        except ValueError as error:
            raise InputError(f"{output}: {error}") from None


def import_matplotlib() -> ModuleType:
    """Import matplotlib with its configuration and font cache in our cache directory."""
    # If that directory is not writable, matplotlib uses a temporary one. Its warning about this
    # advises setting MPLCONFIGDIR, which has no effect here.
    logger = logging.getLogger("matplotlib")
    previous_level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        # The plots use matplotlib's bundled font, so it need not index the system's fonts.
        directory = get_cache_directory() / "matplotlib"
        with override_environment(MPLCONFIGDIR=str(directory), MPL_IGNORE_SYSTEM_FONTS="1"):
            import matplotlib.figure
    finally:
        logger.setLevel(previous_level)
    return matplotlib
