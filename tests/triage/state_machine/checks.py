"""The promises that must hold after every step. `rows` is the director's export, by message id."""

from functools import cache, partial

from tests.triage.state_machine.installation import EXPORTERS, STAFF

PLACES_TO_WAIT = [{"state": "likely"}, {"lane": "unsorted"}, {"lane": "unsure"}, {"lane": "screen"}]


def names_in(cell):
    return set(filter(None, cell.split(";")))


def holders(row):
    return names_in(row["restricted_in"])


def may_see(who, row):
    return not holders(row) or bool(holders(row) & STAFF[who][1])


def no_message_is_lost_or_brought_back(model, rows):
    expected = {message.id: (message.text, message.translation) for message in model.stored}
    assert {pk: (row["text"], row["translation"]) for pk, row in rows.items()} == expected


def reports_and_follow_ups_are_held(model, rows):
    for message in model.stored:
        assert model.holds(message) <= holders(rows[message.id]), f"“{message.text}” is not held"


def staff_see_only_what_they_are_cleared_for(site, model, rows):
    for who in STAFF.keys() - {"director"}:
        hidden = [message for message in model.stored if not may_see(who, rows[message.id])]
        assert site.listed(who) == rows.keys() - {message.id for message in hidden}, who
        if not hidden:
            continue
        # Every tag starts with these letters.
        shown = str(site.results(who, "messages/", q="zqx*"))
        if who in EXPORTERS:
            shown += site.export(who).decode()
        if STAFF[who][1]:
            shown += str(site.results(who, "screen/suspects/"))
        for message in hidden:
            assert not message.tag or message.tag not in shown, f"{who} finds “{message.text}”"
            assert not site.call(who, "get", f"messages/{message.id}/", may_refuse=[404]), who


def the_partner_sees_just_what_is_referred(site, model, rows):
    """A referral that was made without consent is hidden while its message is held."""
    expected = [
        (message.text, category)
        for message in model.stored
        for category, has_consent in message.referrals.items()
        if has_consent or not holders(rows[message.id])
    ]
    received = [(each["text"], each["category"]) for each in site.results("partner", "referrals/")]
    assert sorted(received) == sorted(expected)


def cases_are_whole(model, rows):
    for message in model.stored:
        outcomes = dict(each.split(": ") for each in names_in(rows[message.id]["outcomes"]))
        found = {name: "resolved" if outcome == "resolved" else "open" for name, outcome in outcomes.items()}
        assert found == {name: each.case for name, each in message.standings.items() if each.case}
        for name in (name for name, outcome in outcomes.items() if outcome == "referred"):
            assert name in message.referrals, f"“{message.text}” is called referred, but no partner has it"


def every_message_waits_for_someone(site, model, rows):
    """A queue lists every undecided message in the end, so only those that it asks for count here."""
    listed = cache(partial(site.listed, "director"))
    for message in model.stored:
        row = rows[message.id]
        if row["outcomes"]:
            ours = [name for name, each in message.standings.items() if each.case == "open"]
            is_with_partner = set(ours) <= message.referrals.keys()
            assert is_with_partner or message.id in listed(state="to_do"), f"“{message.text}” is not due"
        elif row["state"] == "open":
            assert any(message.id in listed(**each) for each in PLACES_TO_WAIT), (
                f"“{message.text}” is in no queue or lane"
            )
        else:
            assert message.set_aside_by, f"“{message.text}” is set aside, but by nobody who may do so"
