"""Intake from stock parts: a DRF ModelViewSet and, if REDIS_URL is set, one Celery task for each message.

It commits as durably as we do, but neither encrypts numbers nor recognises repeats. Run as a module,
it makes its tables and prints a token. `benchmarks.intake` starts it.
"""

import os
from functools import cache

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
from rest_framework import serializers, viewsets  # noqa: E402
from rest_framework.authtoken.models import Token  # noqa: E402

app = Celery("stock", broker=os.environ.get("REDIS_URL"), task_ignore_result=True)


class Message(models.Model):
    sender = models.CharField(max_length=30)
    text = models.TextField()
    received_at = models.DateTimeField(auto_now_add=True)
    scores = models.JSONField(null=True)

    class Meta:
        app_label = "stock"


class MessageSerializer(serializers.ModelSerializer):
    class Meta:
        model = Message
        fields = ["id", "sender", "text", "received_at"]


class Messages(viewsets.ModelViewSet):
    queryset = Message.objects.all()
    serializer_class = MessageSerializer

    def perform_create(self, serializer):
        message = serializer.save()
        if os.environ.get("REDIS_URL"):
            score.delay(message.pk)


@cache
def scorer():
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    from benchmarks.stock_rank import corrected, english_speller, rows_of

    speller, train = english_speller(), rows_of(os.environ["STOCK_TRAIN"])
    texts, labels = [row["text"] for row in train], [row["categories"].split(";") for row in train]
    pipelines = {
        name: make_pipeline(CountVectorizer(), MultinomialNB()).fit(texts, [name in each for each in labels])
        for name in {name for each in labels for name in each if name}
    }

    def scores_of(text):
        read = [corrected(speller, text)]
        return {name: pipeline.predict_proba(read)[0, 1] for name, pipeline in pipelines.items()}

    return scores_of


@app.task(name="score")
def score(pk):
    message = Message.objects.get(pk=pk)
    message.scores = scorer()(message.text)
    message.save(update_fields=["scores"])


def health(request):
    return JsonResponse({"pending": Message.objects.filter(scores__isnull=True).count()})


urlpatterns = [path("api/v1/messages/", Messages.as_view({"post": "create"})), path("healthz", health)]
application = get_wsgi_application()

if __name__ == "__main__":
    call_command("migrate", verbosity=0)
    with connection.schema_editor() as editor:
        editor.create_model(Message)
    print(Token.objects.create(user=User.objects.create(username="gateway")).key)
