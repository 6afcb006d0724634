"""The gazetteer in memory, without its boundaries."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from django.utils.translation import gettext as _

from lexicons.errors import InputError
from lexicons.words import split_words
from triage.detection.places.models import Edition
from triage.gazetteer.models import Place, PlaceName

if TYPE_CHECKING:
    from lexicons.places import PlaceFinder

# The first level with this many places is the one that maps and spikes use.
ENOUGH_DISTRICTS = 20
PCODE_IN_LABEL = re.compile(r"\(([^()]+)\)$")


class Site(NamedTuple):
    """A place without its boundary."""

    id: int
    name: str
    pcode: str
    level: int
    parent_id: int | None
    added_by_staff: bool


class Atlas:
    def __init__(self, sites: Iterable[Site] = ()) -> None:
        self.sites = {site.id: site for site in sites}
        self.children: dict[int | None, list[Site]] = defaultdict(list)
        for site in self.sites.values():
            self.children[site.parent_id].append(site)
        self._by_pcode = {site.pcode.upper(): site for site in self.sites.values()}

    def within(self, site: Site | None) -> list[Site]:
        """A place and all that lies inside it. None is everywhere."""
        if site is None:
            return list(self.sites.values())
        found = [site]
        for inner in found:
            found += self.children.get(inner.id, ())
        return found

    def around(self, place_ids: Iterable[int]) -> set[int]:
        """These places and all that they lie in."""
        found = list(place_ids)
        for place_id in found:
            if (site := self.sites.get(place_id)) and site.parent_id:
                found.append(site.parent_id)
        return set(found)

    def districts(self, site: Site | None = None) -> list[Site]:
        """Returns the areas by which to count inside a place, or the place itself if it has none."""
        inner = [other for other in self.within(site) if other != site]
        official = [other for other in inner if not other.added_by_staff] or inner
        sizes = Counter(other.level for other in official)
        if not sizes:
            return [site] if site else []
        enough = [level for level, size in sizes.items() if size >= ENOUGH_DISTRICTS]
        level = min(enough) if enough else sizes.most_common(1)[0][0]
        return [other for other in official if other.level == level]

    def label(self, site: Site) -> str:
        """The label distinguishes places with the same name. `resolve` accepts it."""
        parent = f", {self.sites[site.parent_id].name}" if site.parent_id else ""
        return f"{site.name}{parent} ({site.pcode})"

    def with_pcode(self, text: str) -> Site | None:
        return self._by_pcode.get(text.strip().upper())

    def resolve(self, text: str) -> Site:
        """The place that a person means by a p-code, a label or a spelling."""
        labelled = PCODE_IN_LABEL.search(text)
        if site := self.with_pcode(text) or (labelled and self.with_pcode(labelled[1])):
            return site
        sites = self._by_spelling.get(" ".join(split_words(text)), [])
        if len(sites) == 1:
            return sites[0]
        if sites:
            choices = "; ".join(map(self.label, sites[:5]))
            raise InputError(_("Several places have this name. Give one's p-code: %s.") % choices)
        raise InputError(_("No place is called “%s”.") % text[:100])

    def resolve_optional(self, text: str) -> Site | None:
        return self.resolve(text) if text else None

    def search(self, text: str) -> list[Site]:
        """Finds places with a word that starts with `text`. Those whose name starts with it come first."""
        if site := self.with_pcode(text):
            return [site]
        start = " ".join(split_words(text))
        found = [
            (not spelling.startswith(start), site.level, spelling, site.id)
            for spelling, sites in self._by_spelling.items()
            if f" {start}" in f" {spelling}"
            for site in sites
        ]
        return list(dict.fromkeys(self.sites[match[-1]] for match in sorted(found)))

    @cached_property
    def finder(self) -> "PlaceFinder":
        """Only workers should use it, since it loads lists of common words."""
        from lexicons.places import PlaceFinder, Spelling

        spellings = [Spelling(*row) for row in self._spellings()]
        return PlaceFinder(spellings, {site.id: site.parent_id for site in self.sites.values()})

    @cached_property
    def _by_spelling(self) -> dict[str, list[Site]]:
        found: dict[str, dict[Site, None]] = defaultdict(dict)
        for place_id, name, _use in self._spellings():
            found[" ".join(split_words(name))][self.sites[place_id]] = None
        return {spelling: list(sites) for spelling, sites in found.items()}

    def _spellings(self) -> list[tuple[int, str, str]]:
        return [row for row in PlaceName.objects.values_list("place", "name", "use") if row[0] in self.sites]


def current_atlas() -> Atlas:
    return _atlas(Edition.objects.values_list("token", flat=True).first())


@lru_cache(maxsize=1)
def _atlas(token: object) -> Atlas:
    return Atlas(map(Site._make, Place.objects.values_list(*Site._fields)) if token else ())
