"""Text in a CSV cell, such that a spreadsheet does not run it."""

import re

# A formula, and what would look like a protected one.
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")


def protected(text: str) -> str:
    """The cell, quoted if need be, with an apostrophe before a formula."""
    text = "'" + text if _FORMULA.match(text) else text
    # Spreadsheets in many countries split at semicolons, which could start a formula mid-cell.
    return '"' + text.replace('"', '""') + '"' if re.search(r'[,;"\t\r\n]', text) else text


def unprotected(cell: str) -> str:
    """A cell as a CSV reader gives it, without that apostrophe."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell
