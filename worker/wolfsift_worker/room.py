"""How much memory there is, and how much of it is free."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

_GROUP_FILES = {
    "": ("memory.max", "memory.current", ""),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
}
"""Of versions 2 and 1: the limit, the use, and the prefix of the statistics that include subgroups."""


class Room(NamedTuple):
    total: int
    free: int


def rooms(membership: Path = Path("/proc/self/cgroup"), root: Path = Path("/sys/fs/cgroup")) -> list[Room]:
    """The machine's memory, and that of each control group, such as a container, that this process is in."""
    machine = psutil.virtual_memory()
    found = [Room(machine.total, machine.available)]
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controller, group = line.split(":", 2)
        if names := _GROUP_FILES.get(controller):
            for folder in (Path(group), *Path(group).parents):
                # A container sees only some of these folders, and one without a limit holds "max".
                with suppress(OSError, ValueError):
                    found.append(_group_room(root / controller / folder.relative_to("/"), *names))
    return found


def _group_room(folder: Path, limit: str, use: str, prefix: str) -> Room:
    total, used = (int((folder / name).read_text()) for name in (limit, use))
    statistics = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
    cached = sum(int(statistics.get(f"{prefix}{kind}_file", 0)) for kind in ("active", "inactive"))
    return Room(total, total - used + cached)
