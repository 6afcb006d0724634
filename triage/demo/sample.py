"""Fills an empty database with starter categories and sample messages, all model-written."""

import csv
import random
from datetime import timedelta
from pathlib import Path

from django.utils import timezone

from ingest.intake import Incoming, store
from ingest.models import Message
from ingest.tables.reader import Upload
from lexicons.errors import InputError
from lexicons.starters import starter_lists
from triage.accounts.models import Organisation, User
from triage.accounts.passwords import generate_password
from triage.categories.catalogue import ensure_category
from triage.categories.keywords import edit_keywords
from triage.categories.models import Category
from triage.categories.screen.sweeps import start_screening
from triage.demo.work import work_cases, write_report
from triage.detection.places.importing import import_places
from triage.gazetteer.models import Place
from triage.governance.team.staff import add_user, set_access

FOLDER = Path(__file__).parent
USERNAME = "demo"
ORGANISATION = "Demo"
SUBJECTS = {
    "Health",
    "Water",
    "Education",
    "Violence against children",
    "Emergency",
    "Employment",
    "Social policy",
    "Energy",
    "Family",
}


def load_sample() -> dict[int, dict[str, str]]:
    """Gives the rows of `cases.csv`, by the ids of their messages."""
    for starter in starter_lists():
        if starter.name in SUBJECTS:
            category = ensure_category(None, starter.name, restricted=starter.restricted)
            edit_keywords(None, category, starter.keywords_in(["en", "sw", "fr", "ar"]))
            start_screening({starter.kind: category})
    import_places(None, Upload("places.csv", (FOLDER / "places.csv").read_bytes()))
    Organisation(pk=1, name=ORGANISATION, is_set_up=True).save()
    user, _password = add_user(None, USERNAME, "admin")
    set_access(None, user, list(Category.objects.filter(restricted=True)), is_limited=False)
    lines = (FOLDER / "messages.txt").read_text(encoding="utf-8").splitlines()
    unread = [line for line in lines if not line.startswith("#")]
    cases = {row["text"]: row for row in _rows("cases.csv")}
    ids = _receive([*unread, *cases])
    return {ids[text]: row for text, row in cases.items()}


def _receive(texts: list[str]) -> dict[str, int]:
    """Spreads them over the last two days. Gives an id for each text."""
    chance, names = random.Random(0), list(Place.objects.values_list("name", flat=True))
    chance.shuffle(texts)
    incoming = [
        Incoming(
            text=text,
            sender=f"+447700900{index:03}",  # This range of numbers is reserved for fiction.
            place=_town_of(text, names),
            fields={"sex": chance.choice("FM"), "age": str(chance.randint(15, 40))},
        )
        for index, text in enumerate(texts)
    ]
    ids = [stored.id for stored in store(None, incoming)]
    for age, pk in enumerate(reversed(ids)):
        Message.objects.filter(pk=pk).update(received_at=timezone.now() - timedelta(minutes=3 + 20 * age))
    return dict(zip(texts, ids, strict=True))


def _rows(name: str) -> list[dict[str, str]]:
    with (FOLDER / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _town_of(text: str, names: list[str]) -> str:
    """Returns the town that the text names, or a random one. The same text always gets the same town."""
    return next((name for name in names if name in text), random.Random(text[:8].lower()).choice(names))


def new_login() -> tuple[str, str]:
    """Loads the sample on first use. The password is new each time, since it is stored only as a hash."""
    if not User.objects.exists() and not Message.objects.exists():
        cases, user = load_sample(), User.objects.get()
        work_cases(user, cases)
        write_report(user, list(cases))
    elif Organisation.load().name != ORGANISATION or not User.objects.filter(username=USERNAME).exists():
        raise InputError("This folder holds an installation that is not the demo. Choose another --folder.")
    user = User.objects.get(username=USERNAME)
    password = generate_password(user)
    user.save()
    return USERNAME, password
