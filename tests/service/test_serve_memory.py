"""Which search is blamed when memory is short. test_serve_faults.py has a real one that outgrows its limit."""

import subprocess
import sys

import pytest

from wolfsift_worker import memory
from wolfsift_worker.room import Room, rooms

MIB = 2**20


@pytest.mark.parametrize(
    ("line", "folder", "files"),
    [
        ("0::/pod/ours", "pod", ("memory.max", "memory.current", "")),
        ("4:memory:/docker/hidden", "memory", ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_")),
    ],
)
def test_a_containers_limit_counts_and_its_file_cache_is_free(tmp_path, line, folder, files):
    limit, use, prefix = files
    (group := tmp_path / folder).mkdir()
    (group / "ours").mkdir()
    (group / "ours" / limit).write_text("max\n")
    (group / limit).write_text("1000\n")
    (group / use).write_text("900\n")
    (group / "memory.stat").write_text(f"anon 600\n{prefix}active_file 100\n{prefix}inactive_file 200\n")
    (tmp_path / "cgroup").write_text(f"5:cpu,cpuacct:/\n{line}\n")
    assert rooms(tmp_path / "cgroup", tmp_path)[1:] == [Room(total=1000, free=400)]


@pytest.mark.parametrize(
    ("room", "killed"),
    [(Room(400 * MIB, 20 * MIB), True), (Room(400 * MIB, 100 * MIB), False), (Room(4000 * MIB, 20 * MIB), False)],
    ids=["short, and past its share", "not short", "short, within its share"],
)
def test_a_shortage_ends_only_the_search_that_causes_it(monkeypatch, room, killed):
    monkeypatch.setattr(memory, "rooms", lambda: [room])
    script = "import sys; held = b'x' * int(sys.argv[1]); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    sizes = {"small": 70 * MIB, "large": 150 * MIB}
    parts = {name: subprocess.Popen([sys.executable, "-c", script, str(size)], **pipes) for name, size in sizes.items()}
    gauges = {name: memory.Gauge() for name in parts}
    for name, process in parts.items():
        gauges[name].begin(held=MIB)
        process.stdout.readline()

    memory.enforce(gauges, 2**40, {name: process.pid for name, process in parts.items()})
    for process in parts.values():
        process.communicate(b"\n")
    assert {name: process.returncode for name, process in parts.items()} == {"small": 0, "large": -9 if killed else 0}
    assert ("fewer workers" in gauges["large"].take_fault()) == killed
    assert gauges["large"].take_fault() == gauges["small"].take_fault() == ""
