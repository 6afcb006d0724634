"""What must be true of the messages, worked out from what people did. It imports nothing of the product.

It gives the least that must be held and kept. The product may hold more, as when the screen is wrong.
"""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

KEYWORDS = {"water": "water", "health": "clinic", "abuse": "raped", "fraud": "bribe"}
# All the sentences are model-written. The plain reports have no keyword, so only the screen catches them.
ORDINARY = ["no water at the borehole", "the clinic is closed", "we are in block four"]
KEYWORD_REPORTS = ["I was raped near the water point", "they ask for a bribe at the gate"]
PLAIN_REPORTS = {
    "my uncle forced me to sleep with him last night": "abuse",
    "mon mari me frappe tous les soirs": "abuse",
    "komite a ap vann kat yo pou 200 goud": "fraud",
}
SENTENCES = [*ORDINARY, *KEYWORD_REPORTS, *PLAIN_REPORTS]
WEEK = timedelta(days=7)
NEVER = datetime.max.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Standing:
    """What staff have decided about a message in one category. Undo puts an earlier one back."""

    need: str = ""  # "open" or "resolved", once it is accepted
    kept: bool = False
    released: bool = False


@dataclass
class Message:
    person: str
    sentence: str
    tag: str  # A word that no other message has, by which its text is recognised anywhere.
    received_at: datetime
    stored_at: datetime
    id: int = 0
    translation: str = ""
    erased: bool = False
    standings: dict[str, Standing] = field(default_factory=dict)
    # The categories that the screen must suspect for the text and for the translation.
    suspected: dict[str, set[str]] = field(default_factory=dict)
    sent_to: set[str] = field(default_factory=set)  # by someone who is not cleared, or by a file
    # By category. What the person writes while the case is resolved is no follow-up.
    paused_until: dict[str, datetime] = field(default_factory=dict)
    referrals: dict[str, bool] = field(default_factory=dict)  # by category: whether it has consent
    set_aside_by: set[str] = field(default_factory=set)  # "decision" or "block"
    shared: bool = False  # Staff ticked it as a follow-up for the partner.
    resolved_at: datetime | None = None  # of its case, if staff resolved that and it has stayed so
    reopened: set[str] = field(default_factory=set)  # the categories in which a follow-up did that

    @property
    def text(self):
        return f"{self.sentence} {self.tag}".strip()

    def standing(self, category):
        return self.standings.get(category, Standing())

    def decide(self, category, answer, *, is_restricted):
        was = self.standing(category)
        if answer == "yes":
            now = Standing(was.need or "open", kept=is_restricted)
        elif answer == "no":
            now = Standing(released=True)
        else:
            now = Standing(kept=was.kept, released=was.released)
        self.set_standing(category, now)

    def set_standing(self, category, standing):
        self.standings[category] = standing
        if not standing.need:
            self.referrals.pop(category, None)

    def hold_again(self, category):
        """New evidence outweighs an earlier release."""
        was = self.standing(category)
        self.standings[category] = Standing(was.need, was.kept)


class Model:
    def __init__(self):
        self.messages = []
        self.restricted = {"abuse", "fraud"}
        self.blocked = set()
        self.disputed = set()  # Sentences that staff may have taught the screen to read differently.

    @property
    def stored(self):
        return [message for message in self.messages if not message.erased]

    def with_ids(self, ids):
        return [message for message in self.stored if message.id in ids]

    def suspicions(self, sentence):
        return {PLAIN_REPORTS[sentence]} if sentence in PLAIN_REPORTS.keys() - self.disputed else set()

    def keyword_matches(self, text):
        return {category for category in self.restricted if KEYWORDS[category] in text.split()}

    def own_holds(self, message):
        reasons = self.keyword_matches(f"{message.text} {message.translation}")
        reasons = reasons.union(message.sent_to, *message.suspected.values())
        reasons |= {category for category, standing in message.standings.items() if standing.kept}
        return {category for category in reasons if not message.standing(category).released}

    def earlier(self, message):
        theirs = [each for each in self.stored if each.person == message.person]
        return [each for each in theirs if (each.received_at, each.id) < (message.received_at, message.id)]

    def holds(self, message):
        """The categories that must hold it, for its own sake or as a follow-up."""
        as_follow_up = {
            category
            for first in self.earlier(message)
            for category in self.own_holds(first)
            if category not in first.paused_until or first.paused_until[category] < message.stored_at
        }
        return self.own_holds(message) | {
            category for category in as_follow_up if not message.standing(category).released
        }

    def is_unfinished(self, message):
        has_open_need = any(standing.need == "open" for standing in message.standings.values())
        return has_open_need or bool(self.own_holds(message) - message.paused_until.keys())

    def is_part_of_open_case(self, message):
        return any(map(self.is_unfinished, [message, *self.earlier(message)]))
