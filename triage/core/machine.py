"""How much of the machine this process may use. A container or a systemd unit may set limits."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

CONTROL_GROUPS = Path("/sys/fs/cgroup")
OWN_GROUPS = Path("/proc/self/cgroup")


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quotas = [*_limits("", "cpu.max"), *_limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    return min([cores, *(math.ceil(quota / period) for quota, period in quotas)])


def usable_bytes() -> int:
    limits = [*_limits("", "memory.max"), *_limits("memory", "memory.limit_in_bytes")]
    return min([os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"), *(size for (size,) in limits)])


def _limits(controller: str, *names: str) -> Iterator[list[int]]:
    """The numbers in these files, for our control group and each above it. Version 2 names no controller."""
    for folder in _groups(controller):
        with suppress(OSError):
            words = " ".join((folder / name).read_text() for name in names).split()
            if all(map(str.isdecimal, words)):  # No limit is written as `max` or -1.
                yield [*map(int, words)]


def _groups(controller: str) -> Iterator[Path]:
    with suppress(OSError):
        for line in OWN_GROUPS.read_text().splitlines():
            _number, controllers, path = line.split(":", 2)
            if controller in controllers.split(","):
                own = Path(path.lstrip("/"))
                yield from (CONTROL_GROUPS / controller / each for each in (own, *own.parents))
