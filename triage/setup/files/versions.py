"""Tells a new version of an earlier file from another file.

A row with no id and no exact time, such as `no water`, can stand in two files and be two messages. So such a
row is known only within its series: one file, as it was sorted, mended, cut or added to.
"""

from collections.abc import Mapping, Sequence
from heapq import nsmallest

from ingest.bulk import ids_by
from ingest.crypto import keyed_hash
from ingest.models import Message
from triage.setup.files.models import FileVersion

SAMPLE_ROWS = 100
SHARE_KEPT = 0.8  # of an earlier version's rows
# Two people seldom write one long text. So these many, and this share of a sample, come from the same file.
LONG_TEXT, FEWEST_LONG_TEXTS, SHARE_OF_LONG_TEXTS = 30, 3, 0.1


def fingerprint(series: str, key: str) -> str:
    return keyed_hash(series, key)


def find_series(keys: Mapping[int, str], texts: Sequence[str]) -> str:
    """`keys` are the keyed hashes of those rows. A file that is like no earlier one names a new series."""
    own, versions = set(keys.values()), list(FileVersion.objects.order_by("pk"))
    sample = _sample(keys)
    for version in versions:
        if version.sample == sample:
            return version.series
    shared = {each: len(own.intersection(each.sample)) for each in versions}
    if grown := [each for each in versions if shared[each] >= SHARE_KEPT * len(each.sample)]:
        return max(grown, key=shared.__getitem__).series
    long = nsmallest(
        SAMPLE_ROWS, {texts[at]: key for at, key in keys.items() if len(texts[at]) >= LONG_TEXT}.values()
    )
    for series in dict.fromkeys(each.series for each in versions) if long else ():
        found = ids_by(Message, "fingerprint", [fingerprint(series, key) for key in long])
        if len(found) >= max(FEWEST_LONG_TEXTS, SHARE_OF_LONG_TEXTS * len(long)):
            return series
    return keyed_hash(*sample)


def remember(series: str, keys: Mapping[int, str]) -> None:
    sample = _sample(keys)
    if sample and sample not in FileVersion.objects.filter(series=series).values_list("sample", flat=True):
        FileVersion.objects.create(series=series, sample=sample)


def _sample(keys: Mapping[int, str]) -> list[str]:
    """The smallest hashes are a fair sample, whatever the order of the rows."""
    return nsmallest(SAMPLE_ROWS, keys.values())
