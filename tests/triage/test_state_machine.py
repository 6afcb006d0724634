"""Staff of every role do things in a random order, and the promises in `checks` must hold after each.

For a longer search, set STATE_MACHINE_RUNS to the number of runs. Those are not seeded.
"""

import os
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta

from django.core.cache import caches
from django.core.management import call_command
from django.utils import timezone
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.triage.state_machine import checks
from tests.triage.state_machine.installation import (
    EXPORTERS,
    READING_JOBS,
    RETENTION_JOBS,
    STAFF,
    Installation,
    cleared_for,
    rows_of,
)
from tests.triage.state_machine.model import NEVER, SENTENCES, WEEK, Message, Model, Standing

RUNS, STEPS = 4, 25
RETENTION_DAYS = 30
ONLOOKERS = ["supervisor", "fraud_officer"]

people = st.sampled_from(["+256772000001", "+256772000002"])
channels = st.sampled_from(["", "whatsapp:"])
sentences = st.sampled_from(SENTENCES)
categories = st.sampled_from(["abuse", "abuse", "abuse", "water", "fraud", "health"])
# A rule draws a number, and `pick` turns it into one of the things that there are at that moment.
choices = st.integers(0, 11)
# Faults need several actions on one conversation, so the first two things are chosen most often.
early_choices = st.sampled_from([0, 1] * 8 + list(range(2, 8)))
with_messages = precondition(lambda self: self.model.stored)


def pick(things, choice):
    return things[choice % len(things)]


class Helpline(RuleBasedStateMachine):
    def __init__(self, site, wait):
        super().__init__()
        self.site, self.wait, self.model = site, wait, Model()
        self.rows, self.exports, self.undoable = {}, [], []
        self.has_undone = False

    def holders(self, message):
        return checks.holders(self.rows[message.id])

    def works(self, who, category):
        return category not in self.model.restricted or category in STAFF[who][1]

    def reader(self, message, choice, category=None):
        """Someone who sees the message, and works the category."""
        row = self.rows[message.id]
        return pick([who for who in STAFF if checks.may_see(who, row) and self.works(who, category)], choice)

    def needs(self):
        pairs = [(message, category) for message in self.model.stored for category in message.standings]
        return [(message, category) for message, category in pairs if message.standing(category).need]

    def mates(self, message):
        return checks.case_mates(self.model, self.rows, message)

    def in_cases(self):
        return [message for message in self.model.stored if self.rows[message.id]["case"]]

    def view_of(self, who):
        return self.site.desk(who), self.site.results(who, "shelves/")

    @contextmanager
    def unnoticed(self, message):
        """What happens to a held message changes no status, owner, unread mark or count for the uncleared."""
        row = self.rows.get(message.id)
        before = {who: self.view_of(who) for who in ONLOOKERS if not (row and checks.may_see(who, row))}
        yield
        self.look()
        for who, view in before.items():
            if not checks.may_see(who, self.rows[message.id]):
                assert self.view_of(who) == view, f"{who} notices “{message.text}”"

    def new_message(self, person, sentence, *, days_ago=0, tagged=True):
        tag, now = f"zqx{len(self.model.messages):03}" if tagged else "", timezone.now()
        message = Message(person, sentence, tag, received_at=now - timedelta(days=days_ago), stored_at=now)
        message.suspected["text"] = self.model.suspicions(sentence)
        if person in self.model.blocked:
            message.set_aside_by.add("block")
        self.model.messages.append(message)
        return message

    def deliver(self, message, channel):
        body = {"id": str(len(self.model.messages)), "sender": channel + message.person, "text": message.text}
        firsts = [each for each in self.model.earlier(message) if each.id in self.rows]
        firsts = [each for each in firsts if (self.rows[each.id]["case"] or {}).get("id") == each.id]
        recent = [each for each in firsts if self.takes_follow_ups(each)]
        old = [each for each in firsts if each.resolved_at and each.resolved_at < timezone.now() - WEEK]
        secrets = {name for each in recent if each.resolved_at for name in self.holders(each)}
        with self.unnoticed(message):
            message.id = self.site.call("gateway", "post", "messages/", **body).json()["id"]
            self.site.run(READING_JOBS)
        row = self.rows[message.id]
        assert secrets <= row["holds"].keys(), f"“{message.text}” follows a restricted case, but is not held"
        assert not any(each in old for each in self.mates(message)), f"“{message.text}” reopened an old case"
        alike = [each for each in recent if self.holders(each) == self.holders(message)]
        if message.sentence == "STOP" or row["state"] != "open":
            assert not row["case"]
        elif any(self.rows[each.id]["state"] != "spam" for each in alike):
            assert row["case"], f"“{message.text}” did not join its case"
            assert row["case"]["unread"]
            assert row["case"]["status"] != "resolved"

    def takes_follow_ups(self, message):
        if message.resolved_at:
            return message.resolved_at > timezone.now() - WEEK
        return self.rows[message.id]["case"]["status"] != "resolved"

    def note_verdict(self, message, category, answer):
        is_restricted = category in self.model.restricted
        message.decide(category, answer, is_restricted=is_restricted)
        if answer == "yes":
            message.set_aside_by.clear()  # To accept it is to reopen it.
        if is_restricted:
            self.model.disputed |= {message.sentence, message.translation}

    def withdraw_referrals(self, who, message):
        message.referrals = {
            name: each for name, each in message.referrals.items() if not self.works(who, name)
        }

    def post_decision(self, who, message, touched, **body):
        """`touched` names the categories whose verdicts an undo would put back."""
        response = self.site.call(who, "post", "decisions/", messages=[message.id], overwrite=True, **body)
        self.remember(who, f"decisions/{response.json()['key']}/", message, touched)

    def remember(self, who, path, message, touched):
        standings = {name: message.standing(name) for name in touched}
        self.undoable.insert(0, (who, path, message, standings, set(message.set_aside_by)))

    def forget_repeat(self, message, category):
        """It may have changed nothing. If it repeats a colleague's verdict, their undo leaves that."""
        self.undoable = [each for each in self.undoable if not (each[2] is message and category in each[3])]

    @initialize(person=people, texts=st.lists(sentences, min_size=2, max_size=3))
    def start_with_a_conversation(self, person, texts):
        for sentence in texts:
            self.receive(person, "", sentence)

    @rule(person=people, channel=channels, sentence=sentences)
    def receive(self, person, channel, sentence):
        self.deliver(self.new_message(person, sentence), channel)

    @rule(person=people, channel=channels)
    def receive_stop(self, person, channel):
        self.deliver(self.new_message(person, "STOP", tagged=False), channel)

    @with_messages
    @rule(which=early_choices, who=choices, sentence=sentences)
    def translate(self, which, who, sentence):
        message = pick(self.model.stored, which)
        if sentence == message.translation:
            return
        self.site.call(self.reader(message, who), "put", f"messages/{message.id}/translation/", text=sentence)
        self.site.run(READING_JOBS)
        # A suspicion does not show a held message to the staff of another category.
        suspected = {name for name in self.model.suspicions(sentence) if self.holders(message) <= {name}}
        message.translation, message.suspected["translation"] = sentence, suspected
        for category in suspected | self.model.keyword_matches(sentence):
            message.hold_again(category)

    @with_messages
    @rule(
        which=early_choices, who=choices, category=categories, answer=st.sampled_from(["yes", "no", "unsure"])
    )
    def give_verdict(self, which, who, category, answer):
        message = pick(self.model.stored, which)
        before, who = message.standing(category), self.reader(message, who, category)
        self.post_decision(who, message, [category], action=answer, category=category)
        self.note_verdict(message, category, answer)
        if message.standing(category) == before:
            self.forget_repeat(message, category)

    @with_messages
    @rule(which=early_choices, who=choices, category=categories)
    def move(self, which, who, category):
        message = pick(self.model.stored, which)
        who, before = self.reader(message, who), message.standing(category)
        self.post_decision(who, message, [category], action="move", target=category)
        if self.works(who, category):
            self.note_verdict(message, category, "yes")
        else:
            message.sent_to.add(category)
            message.hold_again(category)
        if message.standing(category) == before:
            self.forget_repeat(message, category)

    @with_messages
    @rule(which=early_choices, who=choices, action=st.sampled_from(["dismiss", "spam", "reopen"]))
    def set_aside_or_reopen(self, which, who, action):
        message = pick(self.model.stored, which)
        who = self.reader(message, who)
        self.post_decision(who, message, [], action=action)
        if action != "reopen":
            message.set_aside_by.add("decision")
            self.withdraw_referrals(who, message)

    @precondition(lambda self: any(map(checks.holders, self.rows.values())))
    @rule(
        which=early_choices,
        who=st.sampled_from(["abuse_officer", "fraud_officer", "director"]),
        keep=st.booleans(),
    )
    def review(self, which, who, keep):
        if not (lane := self.site.results(who, "screen/suspects/")):
            return
        suspect = pick(lane, which)
        (message,) = [each for each in self.model.stored if each.id == suspect["message"]["id"]]
        body = {"keep" if keep else "release": [message.id]}
        key = self.site.call(who, "post", "screen/reviews/", **body).json()["key"]
        held_in = [hold["category"] for hold in suspect["holds"]]
        self.remember(who, f"screen/reviews/{key}/", message, held_in)
        for category in held_in:
            self.note_verdict(message, category, "yes" if keep else "no")

    @precondition(lambda self: self.undoable)
    @rule(which=early_choices)
    def undo(self, which):
        who, path, message, standings, set_aside_by = self.undoable.pop(which % len(self.undoable))
        if self.site.call(who, "delete", path, overwrite=True, may_refuse=[400, 404, 409]):
            self.has_undone = True
            message.set_aside_by |= set_aside_by
            for category, standing in standings.items():
                message.set_standing(category, standing)
            if not standings:
                message.set_aside_by.add("decision")

    @with_messages
    @rule(which=early_choices, who=choices, answer=st.sampled_from(["yes", "no"]), data=st.data())
    def undo_after_a_colleague_has_acted(self, which, who, answer, data):
        """The single rules seldom fall into this order, and undo is most likely to go wrong in it."""
        earlier = list(self.undoable)
        self.give_verdict(which, who, "abuse", answer)
        self.promises_hold()
        ours = [each for each in self.undoable[:1] if each not in earlier]
        meanwhile = data.draw(st.sampled_from(["translate", "set aside", "accept the first"]))
        if meanwhile == "translate":
            self.translate(which, 0, data.draw(sentences))
        elif meanwhile == "set aside":
            self.set_aside_or_reopen(which, 0, "dismiss")
        else:
            self.give_verdict(0, 0, "abuse", "yes")
        for decision in (each for each in ours if each in self.undoable):
            self.promises_hold()
            self.undo(self.undoable.index(decision))

    @precondition(needs)
    @rule(which=early_choices, who=choices, outcome=st.sampled_from(["resolved", "needs_action"]))
    def set_outcome(self, which, who, outcome):
        message, category = pick(self.needs(), which)
        body = {"messages": [message.id], "category": category, "outcome": outcome}
        with self.unnoticed(message), self.resolving(message):
            self.site.call(self.reader(message, who, category), "post", "outcomes/", **body)
            self.note_outcome(message, category, "resolved" if outcome == "resolved" else "open")

    @with_messages
    @rule(which=early_choices, who=choices)
    def resolve(self, which, who):
        """The whole case, in the categories that they know."""
        message = pick(self.in_cases() or self.model.stored, which)
        who, mates = self.reader(message, who), self.mates(message)
        with self.unnoticed(message), self.resolving(message):
            self.site.call(who, "post", "outcomes/", messages=[message.id], outcome="resolved", note="Done.")
            for each, category in self.needs():
                if each in mates and self.works(who, category) and self.rows[each.id]["state"] == "open":
                    self.note_outcome(each, category, "resolved")

    @contextmanager
    def resolving(self, message):
        was_open = not self.is_resolved(message)
        yield
        self.look()
        for each in self.mates(message) if was_open and self.is_resolved(message) else []:
            each.resolved_at = timezone.now()

    def is_resolved(self, message):
        return (self.rows[message.id]["case"] or {}).get("status") == "resolved"

    @precondition(in_cases)
    @rule(which=early_choices, sentence=sentences, days=st.sampled_from([None, 0, 6, 8]))
    def follow_up(self, which, sentence, days):
        """The person writes again: at once, or some days after their case was resolved."""
        message = pick(self.in_cases(), which)
        if days is not None:
            self.resolve(which, -1)
            self.promises_hold()
            self.wait(days=days)
        self.receive(message.person, "", sentence)

    @precondition(in_cases)
    @rule(which=early_choices, who=choices, owner=st.sampled_from(list(STAFF)))
    def assign(self, which, who, owner):
        message = pick(self.in_cases(), which)
        body = {"messages": [message.id], "assignee": self.site.keys[owner]}
        refusals = [400] if self.holders(message) else []
        with self.unnoticed(message):
            self.site.call(self.reader(message, who), "post", "assignments/", may_refuse=refusals, **body)

    @precondition(lambda self: any(len(self.mates(each)) > 1 for each in self.in_cases()))
    @rule(which=early_choices, who=choices)
    def split(self, which, who):
        message = pick([each for each in self.in_cases() if len(self.mates(each)) > 1], which)
        rest = [each for each in self.mates(message) if each is not message]
        with self.unnoticed(message):
            self.site.call(self.reader(message, who), "post", "splits/", messages=[message.id])
        assert (self.mates(message), self.mates(rest[0])) == ([message], rest)

    @with_messages
    @rule(which=early_choices, other=choices, who=choices)
    def merge(self, which, other, who):
        one, two = pick(self.model.stored, which), pick(self.model.stored, other)
        is_alike = (one.person, self.holders(one)) == (two.person, self.holders(two))
        may_merge, both = is_alike and two not in self.mates(one), self.mates(one) + self.mates(two)
        with self.unnoticed(one):
            who, body = self.reader(one, who), {"messages": [one.id, two.id], "may_refuse": [400, 404]}
            assert bool(self.site.call(who, "post", "merges/", **body)) == may_merge
        assert not may_merge or self.mates(one) == sorted(both, key=lambda each: each.id)

    def note_outcome(self, message, category, need):
        message.standings[category] = replace(message.standing(category), need=need)
        message.reopened.discard(category)
        if need == "resolved":
            message.paused_until[category] = NEVER
        elif message.paused_until.get(category) == NEVER:
            message.paused_until[category] = timezone.now()

    @precondition(needs)
    @rule(which=early_choices, who=choices, with_follow_ups=st.booleans())
    def refer(self, which, who, with_follow_ups):
        message, category = pick(self.needs(), which)
        body = {"category": category, "partner": self.site.partner.pk, "shared": ["text", "translation"]}
        body |= {"ground": "consent", "ground_note": "Agreed by phone."}
        who, path = self.reader(message, who, category), f"messages/{message.id}/referrals/"
        ticked = self.mates(message) if with_follow_ups else []
        refusals = [409] * (category in checks.referred_in(self.model, self.rows, message))
        if self.site.call(who, "post", path, may_refuse=refusals, follow_ups=[m.id for m in ticked], **body):
            for each in self.mates(message):
                each.referrals.pop(category, None)  # A suspended one gives way.
                each.shared |= each in ticked
            message.referrals[category] = bool(self.holders(message))
            self.note_outcome(message, category, "open")

    @precondition(lambda self: any(message.referrals for message in self.model.stored))
    @rule(which=early_choices, accept=st.booleans())
    def answer_referral(self, which, accept):
        if not (received := self.site.results("partner", "referrals/")):
            return
        referral = pick(received, which)
        self.site.call("partner", "post", f"referrals/{referral['id']}/answer/", accept=accept)
        for message in self.model.stored if not accept else []:
            if message.text == referral["text"] and referral["category"] in message.referrals:
                del message.referrals[referral["category"]]
                break

    @with_messages
    @rule(which=early_choices, who=choices)
    def block_or_unblock(self, which, who):
        message = pick(self.model.stored, which)
        who, path = self.reader(message, who), f"messages/{message.id}/sender/block/"
        blocking = message.person not in self.model.blocked
        self.site.call(who, "post" if blocking else "delete", path, overwrite=True)
        self.model.blocked ^= {message.person}
        for each in self.model.stored:
            if each.person == message.person and checks.may_see(who, self.rows[each.id]):
                if not blocking:
                    each.set_aside_by.discard("block")
                    continue
                self.withdraw_referrals(who, each)
                if not self.holders(each):
                    each.set_aside_by.add("block")

    @precondition(lambda self: "health" not in self.model.restricted)
    @rule()
    def restrict_a_category(self):
        self.site.call("admin", "post", "categories/health/restriction/", cleared=cleared_for("health"))
        self.model.restricted.add("health")
        for message in self.model.stored:
            if need := message.standing("health").need:
                message.standings["health"] = Standing(need, kept=True)

    @rule(who=st.sampled_from(EXPORTERS))
    def export(self, who):
        self.exports.append(self.site.export(who))

    @precondition(lambda self: any(map(rows_of, self.exports)))
    @rule(which=early_choices, who=st.sampled_from(EXPORTERS))
    def import_own_export(self, which, who):
        assert self.site.import_file(who, pick(list(filter(rows_of, self.exports)), which)) == 0

    @rule(
        person=people,
        sentence=sentences,
        days_ago=st.sampled_from([0, RETENTION_DAYS + 10]),
        held_in=st.sampled_from(["", "abuse"]),
    )
    def import_message(self, person, sentence, days_ago, held_in):
        message = self.new_message(person, sentence, days_ago=days_ago)
        if held_in:
            message.sent_to.add(held_in)
            message.suspected.clear()
        row = f"{person},{message.received_at.isoformat()},{message.text},{held_in}"
        assert (
            self.site.import_file("supervisor", f"sender,sent_at,text,restricted_in\n{row}\n".encode()) == 1
        )
        (message.id,) = self.site.listed("director") - self.rows.keys()

    @rule(person=people, channel=channels)
    def erase(self, person, channel):
        assert self.site.call("admin", "post", "erasures/", number=channel + person).json()["done"]
        for message in self.model.stored:
            message.erased = message.person == person

    @rule(days=st.sampled_from([1, RETENTION_DAYS + 2]))
    def let_days_pass_and_apply_retention(self, days):
        self.wait(days=days)
        self.site.call("admin", "put", "retention/", message_days=RETENTION_DAYS)
        self.site.run(RETENTION_JOBS)
        if day := self.site.call("admin", "get", "retention/run/").json()["day"]:
            self.site.call("admin", "post", "retention/run/", day=day)
            self.site.run(RETENTION_JOBS)
        left = self.site.listed("director")
        gone = [message for message in self.model.stored if message.id not in left]
        for message in gone:
            assert timezone.now() - message.received_at > timedelta(days=RETENTION_DAYS)
            assert not self.model.is_part_of_open_case(message), f"an open case lost “{message.text}”"
        for message in gone:
            message.erased = True

    @rule()
    def let_the_workers_catch_up(self):
        self.site.run_every_job()

    def look(self):
        """Reads how things stand, and tells the model what follows from that."""
        rows = {int(row["id"]): row for row in rows_of(self.site.export("director"))}
        checks.no_message_is_lost_or_brought_back(self.model, rows)
        messages, cases = self.site.desk("director")
        for pk, message in messages.items():
            holds = {each["category"]: each["held_by"] for each in message["categories"] if each["held_by"]}
            rows[pk] |= {"case": cases.get(message["case"]), "holds": holds}
        before, self.rows = self.rows, rows
        for message in self.model.stored:
            was = before.get(message.id)
            # Whoever set a message aside before it was held did not know that it is sensitive.
            if rows[message.id]["state"] == "open" or (self.holders(message) and not (was and was["holds"])):
                message.set_aside_by.clear()
            if not self.is_resolved(message):
                message.resolved_at = None
            if was and was["case"]:
                self.note_reopening(message, was["case"])
        self.has_undone = False

    def note_reopening(self, message, was):
        """Only a message that joins a resolved case reopens its needs, and only undo takes that back."""
        has_grown = any(each.id not in was["messages"] for each in self.mates(message))
        for category, outcome in checks.needs_in(self.rows[message.id]).items():
            need = message.standing(category).need
            if (need, outcome) == ("resolved", "open") and was["status"] == "resolved" and has_grown:
                self.note_outcome(message, category, "open")
                message.reopened.add(category)
            elif (need, outcome) == ("open", "resolved") and self.has_undone and category in message.reopened:
                self.note_outcome(message, category, "resolved")

    @invariant()
    def promises_hold(self):
        self.look()
        site, model, rows = self.site, self.model, self.rows
        checks.reports_and_follow_ups_are_held(model, rows)
        checks.staff_see_only_what_they_are_cleared_for(site, model, rows)
        checks.the_partner_sees_just_what_is_referred(site, model, rows)
        checks.needs_are_whole(model, rows)
        checks.cases_are_whole(site, model, rows)
        checks.every_message_waits_for_someone(site, model, rows)
        self.wait(minutes=1)


def test_promises_hold_whatever_staff_do(transactional_db, make_user, api, wait, time_machine):
    start = timezone.now().replace(microsecond=0)

    def new_helpline():
        # Ids are not used again, so what the process remembers of an earlier run does no harm.
        call_command("flush", interactive=False, reset_sequences=False, inhibit_post_migrate=True)
        caches["local"].clear()
        time_machine.move_to(start.timestamp(), tick=False)
        return Helpline(Installation(make_user, api), wait)

    runs = os.environ.get("STATE_MACHINE_RUNS")
    options = settings(
        max_examples=int(runs or RUNS),
        stateful_step_count=STEPS,
        derandomize=not runs,
        suppress_health_check=list(HealthCheck),
        phases=list(Phase) if runs else [Phase.generate],  # Shrinking takes minutes.
    )
    run_state_machine_as_test(new_helpline, settings=options)
