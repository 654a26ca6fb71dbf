"""Markdown for GitHub. Inside code it reads no markup, mention, reference or formula."""

import re

_FENCE = re.compile(r"`{3,}(?=[^`]*$)")
_CUT = "\n*Cut here for length; the run's log has every case.*\n"


def _ticks(text: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])


def _printable(line: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in line)


def code(text: str) -> str:
    """Any text, within a line that is not a table's."""
    text = _printable(text)
    ticks = _ticks(text, 1)
    return f"`{text}`" if ticks == "`" and text else f"{ticks} {text} {ticks}"


def heading(lane: str) -> str:
    kind, _, name = lane.partition("-")
    return f"## {kind.upper()} cases" + (f": {code(name)}" if name else "")


def block(text: str) -> str:
    """The end of any text, as a block."""
    text = "\n".join(_printable(line) for line in text[-4000:].splitlines())
    return f"{_ticks(text, 3)}text\n{text}\n{_ticks(text, 3)}"


def without_images(text: str) -> str:
    """A report for a place from which its plots cannot be reached."""
    text = re.sub(r"^!\[.*\)\n+| Plots: \[[^`\n]*\)$", "", text, flags=re.MULTILINE)
    return re.sub(r"^<details>.*\n+</details>\n+", "", text, flags=re.MULTILINE)


def size(text: str) -> int:
    """In bytes, which are never fewer than the characters however GitHub counts those."""
    return len(text.encode())


def clipped(text: str, limit: int) -> str:
    """Cuts between lines and closes what is open there, so that quoted text stays quoted."""
    if size(text) <= limit:
        return text
    kept, fence, details, ending = [], "", 0, _CUT
    for line in text.split("\n"):
        found = _FENCE.match(line)
        if fence:
            fence = "" if found and len(found[0]) >= len(fence) else fence
        elif found:
            fence = found[0]
        else:
            details += line.startswith("<details") - line.startswith("</details>")
        closing = fence + "\n" + "\n</details>\n" * details + _CUT
        limit -= size(line) + 1
        if size(closing) > limit:
            break
        kept.append(line + "\n")
        ending = closing
    return "".join(kept) + ending


def joined(sections: list[str], limit: int) -> str:
    """All the sections within `limit`. The short ones stay whole, and the long share the rest."""
    fitted = {}
    for done, place in enumerate(sorted(range(len(sections)), key=lambda k: size(sections[k]))):
        share = limit // (len(sections) - done)
        fitted[place] = clipped(sections[place].strip(), share - 2).rstrip()
        limit -= size(fitted[place]) + 2
    return "\n\n".join(fitted[place] for place in sorted(fitted)) + "\n"
