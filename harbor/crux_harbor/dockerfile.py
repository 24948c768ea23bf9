"""The part of the Dockerfile language that can be followed with no image and no engine."""

import re
from pathlib import Path
from typing import NamedTuple

FOLLOWED = {"WORKDIR", "ENV", "ARG", "COPY", "RUN"}
# Harbor replaces an image's command with its own, and the others only describe the image.
IGNORED = {"FROM", "CMD", "EXPOSE", "LABEL", "MAINTAINER", "VOLUME", "STOPSIGNAL", "HEALTHCHECK"}
ADVICE = "Run this task in Docker or another of Harbor's environments."


class Instruction(NamedTuple):
    place: str
    keyword: str
    argument: str


def read_dockerfile(path: Path) -> list[Instruction]:
    """The instructions to follow. Raises ValueError for one that would need a real image builder."""
    instructions = []
    for number, line in _logical_lines(path.read_text(encoding="utf-8-sig")):
        keyword, *argument = line.split(maxsplit=1)
        instructions.append(Instruction(f"{path}:{number}", keyword.upper(), "".join(argument)))

    for later_stage in [one for one in instructions if one.keyword == "FROM"][1:]:
        raise ValueError(f"{later_stage.place}: bubblewrap cannot build in several stages. {ADVICE}")
    for place, keyword, text in instructions:
        if keyword not in FOLLOWED | IGNORED:
            raise ValueError(f"{place}: bubblewrap cannot follow {keyword}. {ADVICE}")
        if keyword in FOLLOWED and (form := re.search(r"^--[\w-]+|<<-?['\"]?\w+", text)):
            raise ValueError(f"{place}: bubblewrap cannot follow {keyword} with {form[0]}. {ADVICE}")
    return [one for one in instructions if one.keyword in FOLLOWED]


def _logical_lines(text: str) -> list[tuple[int, str]]:
    """Each instruction with the number of its first line: comments dropped, continued lines joined."""
    lines: list[tuple[int, str]] = []
    continues = False
    for number, line in enumerate(text.splitlines(), start=1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        first, start = lines.pop() if continues else (number, "")
        continues = line.rstrip().endswith("\\")
        lines.append((first, start + line.rstrip().removesuffix("\\")))
    return lines


def expand(text: str, variables: dict[str, str]) -> str:
    """Replaces `$NAME`, `${NAME}` and `${NAME:-default}`."""
    pattern = r"\$(\w+)|\$\{(\w+)(?::-([^}]*))?\}"
    return re.sub(pattern, lambda found: variables.get(found[1] or found[2]) or found[3] or "", text)
