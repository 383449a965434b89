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
_COLUMNS = ("", "seconds", "peak MB", "ratio", "", "target")
_ALIGNMENT = "<>>><<"
_NOTES = (
    "Times are the best of several calls, after imports and compilation; long cases run once.",
    "Peak is a fresh process's resident memory during the call, with Python, imports and inputs.",
)


class Table:
    def __init__(self) -> None:
        self.rows: dict[str, list[tuple[str, ...]]] = {section: [] for section in _FIRST_SECTIONS}
        self.missed: list[str] = []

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
    ) -> None:
        """`of` says what the ratio compares. Targets hold on the paper workload alone."""
        seconds, peak = cost or (math.nan, math.nan)
        verdicts = []
        for sign, bound, holds in ((">=", at_least, operator.ge), ("<=", at_most, operator.le)):
            if bound is None or not inputs.PAPER or math.isnan(ratio):
                continue
            met = holds(ratio, bound)
            verdicts.append(f"{sign} {bound:g} {'met' if met else 'MISSED'}")
            if not met:
                self.missed.append(f"{case.strip()}: {ratio:.3g} {of}, not {sign} {bound:g}")
        figures = map(_figure, (seconds, peak / MB, ratio))
        self.rows.setdefault(section, []).append((case, *figures, of, ", ".join(verdicts)))

    def lines(self) -> list[str]:
        rows: list[tuple[str, ...]] = [_COLUMNS]
        for section, cases in self.rows.items():
            if cases:
                rows.append((section.capitalize(), *[""] * 5))
                rows += [(f"  {case}", *rest) for case, *rest in cases]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        layout = "  ".join(f"{{:{a}{width}}}" for a, width in zip(_ALIGNMENT, widths, strict=True))
        return [
            f"lear_fast {lf.__version__} on {inputs.NAME}",
            f"{_processor()}, {CPUS} CPUs, {chosen_kernels()} kernels, {_blas()}",
            *(layout.format(*row).rstrip() for row in rows),
            "",
            *_NOTES,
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
