"""The table that ends a run."""

import math
import operator
import platform
import re
from pathlib import Path

import inputs
from measuring import CPUS, MB, Cost
from threadpoolctl import threadpool_info

import lear_fast as lf
from lear_fast.support.native import chosen_kernels

_FIRST_SECTIONS = ("training", "scaling")
_COLUMNS = ("", "seconds", "peak MB", "ratio", "", "target", "fails if")
_ALIGNMENT = "<>>><<<"
_NOTES = (
    "Times are the best of several calls, after imports and compilation; long cases run once.",
    "Peak is a fresh process's resident memory during the call, with Python, imports and inputs.",
    "A missed target is only shown. A benchmark fails for a wrong output, or past its last column.",
)


class Table:
    def __init__(self) -> None:
        self.rows: dict[str, list[tuple[str, ...]]] = {section: [] for section in _FIRST_SECTIONS}
        self.regressions: list[str] = []

    def add(
        self,
        section: str,
        case: str,
        cost: Cost | None,
        ratio: float = math.nan,
        of: str = "",
        *,
        at_least: float | None = None,
        at_most: float | None = None,
        fail_below: float | None = None,
        fail_above: float | None = None,
    ) -> None:
        """Add a row. `of` says what the ratio compares.

        `at_least` or `at_most` is the target: the table shows the distance to it. `fail_below` or
        `fail_above` is the regression limit, which fails the benchmark. Set it so that a healthy
        build on a noisy machine stays inside it. Neither applies to the sample, which is too
        small for its ratios to mean much.
        """
        seconds, peak = cost or (math.nan, math.nan)
        targets, limits = [], []
        if inputs.PAPER and not math.isnan(ratio):
            for sign, target, met in ((">=", at_least, operator.ge), ("<=", at_most, operator.le)):
                if target is not None:
                    verdict = (
                        "met with {:.0%} to spare" if met(ratio, target) else "missed by {:.0%}"
                    )
                    targets.append(f"{sign} {target:g}, {verdict.format(abs(ratio / target - 1))}")
            for sign, limit, past in (
                ("<", fail_below, operator.lt),
                (">", fail_above, operator.gt),
            ):
                if limit is not None:
                    limits.append(f"{sign} {limit:g}{' FAILED' if past(ratio, limit) else ''}")
                    if past(ratio, limit):
                        self.regressions.append(
                            f"{case.strip()}: {ratio:.3g} {of} {sign} {limit:g}"
                        )
        figures = map(_figure, (seconds, peak / MB, ratio))
        row = (case, *figures, of, "; ".join(targets), "; ".join(limits))
        self.rows.setdefault(section, []).append(row)

    def lines(self) -> list[str]:
        rows: list[tuple[str, ...]] = [_COLUMNS]
        for section, cases in self.rows.items():
            if cases:
                rows.append((section.replace("_", " ").capitalize(), *[""] * (len(_COLUMNS) - 1)))
                rows += [(f"  {case}", *rest) for case, *rest in cases]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        layout = "  ".join(f"{{:{a}{width}}}" for a, width in zip(_ALIGNMENT, widths, strict=True))
        return [*header(), *(layout.format(*row).rstrip() for row in rows), "", *_NOTES]


def header() -> list[str]:
    """Describe the inputs and the machine."""
    return [
        f"lear_fast {lf.__version__} on {inputs.NAME}",
        f"{_processor()}, {CPUS} CPUs, {chosen_kernels()} kernels, {_blas()}",
    ]


def _figure(value: float) -> str:
    if math.isnan(value):
        return ""
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


def _blas() -> str:
    """A BLAS on kernels older than the processor would flatter every ratio."""
    found = (info for info in threadpool_info() if info["user_api"] == "blas")
    return ", ".join({f"{info['internal_api']} {info.get('architecture', '')}" for info in found})


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    names = re.findall(r"model name\s*: (.+)", info.read_text()) if info.exists() else []
    return names[0] if names else platform.processor() or platform.machine()
