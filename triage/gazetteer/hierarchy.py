from collections.abc import Iterable

from triage.gazetteer.models import Place


def places_within(place_id: int) -> list[int]:
    found, level = [], [place_id]
    while level:
        found += level
        inside = Place.objects.filter(parent__in=level).order_by().values_list("pk", flat=True)
        level = list(set(inside) - set(found))
    return found


def places_around(place_ids: Iterable[int]) -> dict[int, set[int]]:
    """For each place, itself and the larger ones that it lies in."""
    found = {pk: {pk} for pk in place_ids}
    reached = {pk: pk for pk in found}
    while reached:
        parents = dict(Place.objects.filter(pk__in=set(reached.values())).values_list("pk", "parent"))
        reached = {pk: up for pk, at in reached.items() if (up := parents.get(at)) and up not in found[pk]}
        for pk, up in reached.items():
            found[pk].add(up)
    return found
