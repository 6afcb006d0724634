"""The polls' figures for the weekly report and the tidy tables, with their small counts hidden."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from triage.analysis.reports.districts import DistrictSplit
from triage.analysis.reports.polls import PollQuery
from triage.categories.access.masking import mask_numbers
from triage.fields.disclosure import SMALLEST_SHOWN
from triage.outreach.polls.asking import people_reached
from triage.outreach.polls.models import Poll
from triage.outreach.polls.turnout import Turnout, rate, rows_of


def figures_of_polls(query: PollQuery) -> Iterator[dict[str, Any]]:
    """The latest first. `triage/analysis/reports/polls.py` describes them."""
    census, (start, end) = query.census, query.period.span
    polls = Poll.objects.filter(opens_at__lt=end, closes_at__gt=start)
    for poll in polls[: query.most_polls]:
        turnout = Turnout(poll, census.matrix, census.readable, end)
        # Nobody's clearance counts here, so that the same figures can be given to anyone.
        asked = people_reached(None, poll) if poll.audience else None
        unsettled = len(turnout.unsettled)
        if query.place:
            inside = {site.id for site in census.atlas.within(query.place)}
            turnout.people = [each for each in turnout.people if turnout.place_of(each) in inside]
            asked = len(turnout.people) if turnout.knows_who_was_asked else None
            unsettled = sum(turnout.place_of(each) in inside for each in turnout.unsettled)
        answered = turnout.answered
        counts = Counter(each.choice for each in answered)
        is_shown = len(answered) >= SMALLEST_SHOWN
        districts = DistrictSplit(census, rows_of(answered, by_place=True), query.most_districts)
        tables = [
            turnout.table(split, by_place=split is districts)
            for split in (districts, *query.splits)
            if is_shown and split.is_used
        ]
        yield {
            "id": poll.pk,
            "question": mask_numbers(poll.question),
            "opens_at": poll.opens_at.isoformat(),
            "closes_at": poll.closes_at.isoformat(),
            "asked": asked,
            "people": len(answered),
            "response_rate": rate(len(answered), asked or 0),
            "unsettled": unsettled,
            "choices": [
                {"name": "" if at is None else poll.choices[at], "people": counts[at] if is_shown else None}
                for at in (turnout.options if is_shown else range(len(poll.choices)))
            ],
            "breakdowns": [
                {
                    "by": table.field.slug,
                    "is_by_place": table.field is districts.field,
                    "groups": table.values,
                    "people": table.total,
                    "response_rates": rates,
                    "rows": table.rows,
                }
                for table, rates in tables
            ],
        }
