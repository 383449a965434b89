"""Text that a spreadsheet would run as a formula, and the apostrophe that keeps it text."""

import re

# Apostrophes that are there already count too, so that the one we add can be told from them.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[-=+@\uff0d\uff1d\uff0b\uff20])")


def guard(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
