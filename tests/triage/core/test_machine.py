import os

import pytest

from triage.core import machine
from triage.core.web import default_processes

GB = 10**9


@pytest.fixture
def limit(tmp_path, monkeypatch):
    """On a machine with eight cores, `limit(groups, files)` gives what is left of them and of the memory."""
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)), raising=False)
    monkeypatch.setattr(os, "sysconf", {"SC_PAGE_SIZE": 1000, "SC_PHYS_PAGES": 16_000_000}.get)
    monkeypatch.setattr(machine, "CONTROL_GROUPS", tmp_path)
    monkeypatch.setattr(machine, "OWN_GROUPS", tmp_path / "own")

    def usable(groups, files):
        for name, text in (files | {"own": groups} if groups else {}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        return machine.usable_cores(), machine.usable_bytes()

    return usable


VERSION_1 = {"cpu/cpu.cfs_period_us": 100000, "memory/memory.limit_in_bytes": 3 * GB}


@pytest.mark.parametrize(
    ("groups", "files", "usable"),
    [
        ("", {}, (8, 16 * GB)),
        ("0::/", {"cpu.max": "max 100000", "memory.max": "max"}, (8, 16 * GB)),
        ("0::/", {"cpu.max": "150000 100000", "memory.max": GB}, (2, GB)),
        ("0::/a/b", {"a/cpu.max": "50000 100000", "a/memory.max": GB, "a/b/memory.max": 2 * GB}, (1, GB)),
        (
            "2:cpu,cpuacct:/docker/1\n1:memory:/docker/1",
            VERSION_1 | {"cpu/cpu.cfs_quota_us": 300000},
            (3, 3 * GB),
        ),
        ("2:cpu:/\n1:memory:/", VERSION_1 | {"cpu/cpu.cfs_quota_us": -1}, (8, 3 * GB)),
    ],
    ids=["no groups", "no limits", "a container", "a unit in a slice", "version 1", "version 1, no quota"],
)
def test_limits_count(limit, groups, files, usable):
    assert limit(groups, files) == usable


@pytest.mark.parametrize(
    ("cores", "gigabytes", "processes"), [(1, 8, 1), (2, 2, 2), (2, 1, 1), (8, 2, 3), (64, 256, 4)]
)
def test_web_processes_follow_the_machine(cores, gigabytes, processes):
    assert default_processes(cores, gigabytes * GB) == processes
