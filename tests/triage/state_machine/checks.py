"""The promises that must hold after every step.

`rows` is the director's export, by message id. Each row also has the message's `case` and its `holds`.
"""

from functools import cache, partial

from tests.triage.state_machine.installation import EXPORTERS, STAFF

PLACES_TO_WAIT = [{"state": "likely"}, {"lane": "unsorted"}, {"lane": "unsure"}, {"lane": "screen"}]


def names_in(cell):
    return set(filter(None, cell.split(";")))


def holders(row):
    return names_in(row["restricted_in"])


def may_see(who, row):
    return not holders(row) or bool(holders(row) & STAFF[who][1])


def needs_in(row):
    return dict(each.split(": ") for each in names_in(row["outcomes"]))


def case_mates(model, rows, message):
    case = rows[message.id]["case"]
    return model.with_ids(case["messages"]) if case else [message]


def referred_in(model, rows, message):
    return {name for each in case_mates(model, rows, message) for name in each.referrals}


def no_message_is_lost_or_brought_back(model, rows):
    expected = {message.id: (message.text, message.translation) for message in model.stored}
    assert {pk: (row["text"], row["translation"]) for pk, row in rows.items()} == expected


def reports_and_follow_ups_are_held(model, rows):
    for message in model.stored:
        row = rows[message.id]
        assert model.holds(message) <= row["holds"].keys(), f"“{message.text}” is not held"
        # A follow-up's hold does not open a message that has a hold of its own.
        own = {name for name, cause in row["holds"].items() if cause != "sender"}
        assert model.own_holds(message) <= holders(row) == (own or row["holds"].keys())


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
    received = site.results("partner", "referrals/")
    assert sorted((each["text"], each["category"]) for each in received) == sorted(expected)
    ticked = {
        (message.text, each.text)
        for message in model.stored
        for each in case_mates(model, rows, message)
        if each.shared
    }
    assert {(each["text"], later["text"]) for each in received for later in each["follow_ups"]} <= ticked


def needs_are_whole(model, rows):
    for message in model.stored:
        outcomes = needs_in(rows[message.id])
        found = {name: "resolved" if outcome == "resolved" else "open" for name, outcome in outcomes.items()}
        assert found == {name: each.need for name, each in message.standings.items() if each.need}
        referred = {name for name, outcome in outcomes.items() if outcome == "referred"}
        assert referred <= referred_in(model, rows, message), f"no partner has “{message.text}”"


def cases_are_whole(site, model, rows):
    for message in model.stored:
        row, mates = rows[message.id], case_mates(model, rows, message)
        if not (case := row["case"]):
            assert not (row["outcomes"] and row["state"] == "open"), (
                f"“{message.text}” has a need but no case"
            )
            continue
        assert [each.id for each in mates] == case["messages"]
        assert case["id"] == mates[0].id
        assert message.person == mates[0].person, f"“{message.text}” is in another person's case"
        assert holders(row) == holders(rows[case["id"]]), f"“{message.text}” is not as secret as its case"
        live = [rows[each.id] for each in mates if rows[each.id]["state"] == "open"]
        outcomes = {outcome for each in live for outcome in needs_in(each).values()}
        owners = [who for who, key in site.keys.items() if key == case["assignee"]]
        assert outcomes or owners, f"the case of “{message.text}” is on nobody's list"
        assert not outcomes or (case["status"] == "resolved") == (outcomes == {"resolved"})
        assert all(may_see(who, row) for who in owners), f"the owner cannot see “{message.text}”"


def every_message_waits_for_someone(site, model, rows):
    """A queue lists every undecided message in the end, so only those that it asks for count here."""
    listed = cache(partial(site.listed, "director"))
    for message in model.stored:
        row = rows[message.id]
        if row["state"] != "open":
            assert message.set_aside_by, f"“{message.text}” is set aside, but by nobody who may do so"
        elif row["outcomes"]:
            ours = [name for name, each in message.standings.items() if each.need == "open"]
            is_with_partner = set(ours) <= referred_in(model, rows, message)
            assert is_with_partner or message.id in listed(state="to_do"), f"“{message.text}” is not due"
        elif row["case"]:
            is_resolved = row["case"]["status"] == "resolved"
            assert is_resolved or message.id in listed(state="open_case"), f"“{message.text}” is in no list"
        else:
            assert any(message.id in listed(**each) for each in PLACES_TO_WAIT), (
                f"“{message.text}” is in no queue or lane"
            )
