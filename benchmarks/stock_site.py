"""Intake from stock parts: a DRF view that saves a message or a list of them with `bulk_create`.

If REDIS_URL is set, one Celery task ranks each list. It caches its spelling lookups and vectorises once.
The site commits as durably as we do and ignores a repeated id, but it keeps numbers in the clear.
Run as a module, it makes its tables and prints a token. `benchmarks.intake` starts it.
"""

import csv
import os
import re
from functools import cache
from importlib.resources import files
from pathlib import Path

import django
import environ
from celery import Celery
from django.conf import settings

SQLITE = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": os.environ["STOCK_FOLDER"] + "/stock.sqlite3",
    "OPTIONS": {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    },
}
DATABASE = environ.Env.db_url_config(url) if (url := os.environ.get("DATABASE_URL")) else SQLITE
settings.configure(
    SECRET_KEY="for a benchmark",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "rest_framework.authtoken"],
    DATABASES={"default": {**DATABASE, "CONN_MAX_AGE": None}},
    REST_FRAMEWORK={
        "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
        "DEFAULT_AUTHENTICATION_CLASSES": ["rest_framework.authentication.TokenAuthentication"],
        "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    },
)
django.setup()

from django.contrib.auth.models import User  # noqa: E402
from django.core.management import call_command  # noqa: E402
from django.core.wsgi import get_wsgi_application  # noqa: E402
from django.db import connection, models  # noqa: E402
from django.http import JsonResponse  # noqa: E402
from django.urls import path  # noqa: E402
from rest_framework import serializers  # noqa: E402
from rest_framework.authtoken.models import Token  # noqa: E402
from rest_framework.decorators import api_view  # noqa: E402
from rest_framework.response import Response  # noqa: E402

app = Celery("stock", broker=os.environ.get("REDIS_URL"), task_ignore_result=True)


class Message(models.Model):
    external_id = models.CharField(max_length=200, unique=True)
    sender = models.CharField(max_length=30, db_index=True)
    text = models.TextField()
    received_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        app_label = "stock"


class Ranking(models.Model):
    message = models.OneToOneField(Message, models.CASCADE, primary_key=True)
    scores = models.JSONField()

    class Meta:
        app_label = "stock"


class MessageSerializer(serializers.Serializer):
    """A ModelSerializer would build its fields for each request, and check each id with a query."""

    id = serializers.CharField(source="external_id", max_length=200)
    sender = serializers.CharField(max_length=30)
    text = serializers.CharField(max_length=10_000)


@api_view(["POST"])
def post_messages(request):
    serializer = MessageSerializer(data=request.data, many=isinstance(request.data, list))
    serializer.is_valid(raise_exception=True)
    items = serializer.validated_data if isinstance(request.data, list) else [serializer.validated_data]
    Message.objects.bulk_create([Message(**item) for item in items], ignore_conflicts=True)
    if os.environ.get("REDIS_URL"):
        rank.delay([item["external_id"] for item in items])
    return Response({"received": len(items)}, status=201)


@cache
def scorer():
    import numpy as np
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from symspellpy import SymSpell, Verbosity

    speller = SymSpell()
    speller.load_dictionary(str(files("symspellpy") / "frequency_dictionary_en_82_765.txt"), 0, 1)

    @cache
    def correct(word):
        return speller.lookup(word, Verbosity.TOP, include_unknown=True)[0].term

    with Path(os.environ["STOCK_TRAIN"]).open(encoding="utf-8", newline="") as file:
        train = list(csv.DictReader(file))
    counter = CountVectorizer(analyzer=lambda text: map(correct, re.findall(r"\w+", text.lower())))
    known = counter.fit_transform(row["text"] for row in train)
    labels = [row["categories"].split(";") for row in train]
    names = sorted({name for each in labels for name in each if name})
    fitted = [MultinomialNB().fit(known, [name in each for each in labels]) for name in names]

    def scores_of(texts):
        words = counter.transform(texts)
        return np.column_stack([model.predict_proba(words)[:, 1] for model in fitted]).round(4).tolist()

    return scores_of


@app.task(name="rank")
def rank(external_ids):
    texts = dict(Message.objects.filter(external_id__in=external_ids).values_list("pk", "text"))
    scores = zip(texts, scorer()(texts.values()), strict=True)
    Ranking.objects.bulk_create([Ranking(pk, each) for pk, each in scores], ignore_conflicts=True)


def health(request):
    return JsonResponse({"pending": Message.objects.count() - Ranking.objects.count()})


urlpatterns = [path("api/v1/messages/", post_messages), path("healthz", health)]
application = get_wsgi_application()

if __name__ == "__main__":
    call_command("migrate", verbosity=0)
    with connection.schema_editor() as editor:
        editor.create_model(Message)
        editor.create_model(Ranking)
    print(Token.objects.create(user=User.objects.create(username="gateway")).key)
