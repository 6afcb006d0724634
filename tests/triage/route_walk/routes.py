"""Every route in the URLconf, and sensible requests for it."""

import inspect
import itertools
import re
from dataclasses import dataclass
from functools import cache

from django.apps import apps
from django.contrib.admindocs.views import extract_views_from_urlpatterns, simplify_regex
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import get_resolver
from rest_framework import serializers

ARGUMENT = re.compile(r"<(?:\w+:)?(\w+)>")
# What `<pk>` stands for after each word of a path, unless the word is simply a model's name in the plural.
MODELS = {
    "a": "alerts.Notification",
    "access-notices": "team.AccessNotice",
    "discussions": "discussions.Chat",
    "editions": "reports.Edition",
    "examples": "categories.ScreenExample",
    "groups": "announcements.Group",
    "lab": "lab.Experiment",
    "outbox": "ingest.Outgoing",
    "place-spellings": "gazetteer.PlaceName",
    "edits": "categories.KeywordEdit",
    "responders": "alerts.Contact",
    "sample": "quality.Draw",
    "team": "accounts.User",
    "views": "inbox.SavedView",
}
NEWEST_FIRST = {"a": "-created_at", "notifications": "-created_at"}  # Their ids are random.
PLAIN_VALUES = {
    serializers.BooleanField: True,
    serializers.IntegerField: 10,
    serializers.FloatField: 0.5,
    serializers.DateField: "2100-01-01",
    serializers.CharField: "water",
}


class CannotFillError(Exception):
    pass


@dataclass(frozen=True)
class Route:
    pattern: str
    view: object

    @property
    def access(self):
        return getattr(self.view, "access", None)

    @property
    def reads_query(self):
        return "request.GET" in inspect.getsource(self.view)

    @cache  # noqa: B019 - there are few routes
    def fields(self, method):
        """What an endpoint takes; None for a page, which may read anything from its query."""
        handler = getattr(getattr(self.view, "cls", None), method.lower(), None)
        endpoint = handler and inspect.getclosurevars(handler).nonlocals.get("self")
        if endpoint is None:
            return None
        return (
            {name: field for name, field in endpoint.takes().fields.items() if not field.read_only}
            if endpoint.takes
            else {}
        )

    def paths(self, arguments):
        """One for each choice of arguments. The first is nearest to the secret."""
        choices, parts = [], self.pattern.split("/")
        for before, part in zip(["", *parts], parts, strict=False):
            if name := ARGUMENT.fullmatch(part):
                choices.append(
                    arguments.get(f"{before}/{name[1]}") or arguments.get(name[1]) or _ids(before, name[1])
                )
            else:
                choices.append([part])
        return ["/".join(map(str, chosen)) for chosen in itertools.product(*choices)]

    def body(self, method, values):
        """What it requires, and whatever else `values` has a say in."""
        fields = self.fields(method) or {}
        return {
            name: values[name] if name in values else _plain_value(name, field)
            for name, field in fields.items()
            if field.required or name in values
        }


def all_routes():
    found = extract_views_from_urlpatterns(get_resolver().url_patterns)
    # Optional parts of a regular expression are left out.
    return [Route(simplify_regex(re.sub(r"\(\?:.*\)\?", "", pattern)), view) for view, pattern, *_ in found]


def _ids(word, argument):
    named = [model for model in apps.get_models() if f"{model._meta.model_name}s" == word.replace("-", "")]
    if argument != "pk" or not (word in MODELS or len(named) == 1):
        raise CannotFillError(f"say what <{argument}> after “{word}” is, in MODELS or World.arguments")
    model = apps.get_model(MODELS[word]) if word in MODELS else named[0]
    ids = list(model.objects.order_by(NEWEST_FIRST.get(word, "-pk")).values_list("pk", flat=True))
    if not ids:
        raise CannotFillError(f"add a {model._meta.label} to the World")
    return list(dict.fromkeys([*ids[:2], ids[-1]]))


def _plain_value(name, field):
    if isinstance(field, serializers.FileField):
        return SimpleUploadedFile("table.csv", b"text,category,keyword\nno water,water,well\n")
    if isinstance(field, serializers.ChoiceField):
        first = next(iter(field.choices))
        return [first] if isinstance(field, serializers.MultipleChoiceField) else first
    if isinstance(field, serializers.ListField):
        return [_plain_value(name, field.child)]
    for kind, value in PLAIN_VALUES.items():
        if isinstance(field, kind):
            return value
    raise CannotFillError(f"give the field “{name}” a value in World.values")
