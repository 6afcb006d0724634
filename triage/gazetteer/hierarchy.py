from triage.gazetteer.models import Place


def places_within(place_id: int) -> list[int]:
    found, level = [], [place_id]
    while level:
        found += level
        inside = Place.objects.filter(parent__in=level).order_by().values_list("pk", flat=True)
        level = list(set(inside) - set(found))
    return found
