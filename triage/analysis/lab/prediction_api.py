from django.db.models import QuerySet
from django.http import QueryDict, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import serializers

from ingest.tables.reader import Upload
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.requests import ApiRequest
from triage.analysis.lab import predictions, tables
from triage.analysis.lab.experiments import experiments_of
from triage.analysis.lab.models import Prediction
from triage.analysis.lab.serializers import Optional
from triage.core.abilities import Can
from triage.core.api import Data, IdField, endpoint, validated
from triage.desk.inbox.queries import FilterSerializer, filters_of
from triage.setup.files import exports


class NewPredictionSerializer(FilterSerializer):
    file = serializers.FileField(required=False, help_text="A table with a column of texts, to upload.")
    text_column = Optional(help_text="Its heading, if the reader cannot guess it.")
    table = IdField(required=False, help_text="Instead of `file`: a table that is in the lab.")
    query = Optional(max_length=20_000, help_text="More filters, as a saved view holds them.")


class PredictionSerializer(serializers.ModelSerializer):
    progress = serializers.CharField(help_text="waiting, running, done or failed")
    labels = serializers.SerializerMethodField(help_text="How many rows got each.")

    class Meta:
        model = Prediction
        fields = ["id", "experiment", "table", "created_at", "progress", "error", "learnt_from", "labels"]

    def get_labels(self, prediction: Prediction) -> dict[str, int]:
        return predictions.count_labels(prediction)


class PredictedQuerySerializer(serializers.Serializer):
    label = Optional(max_length=500)  # type: ignore[assignment]


class PredictionFileSerializer(PredictedQuerySerializer):
    format = serializers.ChoiceField(list(exports.FORMATS), default="csv")


class PredictedRowSerializer(serializers.Serializer):
    id = serializers.CharField(help_text="The message's, or the table's own, or the row's position from 1.")
    message = serializers.IntegerField(allow_null=True)
    row = serializers.IntegerField(allow_null=True)
    text = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    score = serializers.FloatField(
        help_text="From 0 to 1: for yes, if labels are yes or no; else for `label`."
    )


def _own(request: ApiRequest, pk: int) -> Prediction:
    return get_object_or_404(predictions.predictions_of(request.user), pk=pk)


@endpoint(Can.USE_LAB, gives=PredictionSerializer, many=True)
def list_predictions(request: ApiRequest, pk: int) -> QuerySet[Prediction]:
    """Your own, with this experiment."""
    experiment = get_object_or_404(experiments_of(request.user), pk=pk)
    return predictions.predictions_of(request.user).filter(experiment=experiment)


@endpoint(Can.USE_LAB, takes=NewPredictionSerializer, gives=PredictionSerializer)
def start_prediction(request: ApiRequest, data: Data, pk: int) -> Prediction:
    """Apply the model to a table, or else to the unread messages that fit the filters. It decides nothing.

    It runs in the background. Ask for it until `progress` is done or failed.
    """
    user, experiment = request.user, get_object_or_404(experiments_of(request.user), pk=pk)
    predictions.check_ready(user, experiment)
    filters = filters_of(validated(FilterSerializer, QueryDict(data["query"])) | data)
    if ("file" in data) + ("table" in data) + (filters != filters_of({})) > 1:
        raise InputError(_("Choose one of a file, a table and a view."))
    if "file" in data:
        upload = Upload(data["file"].name, data["file"].read())
        chosen = {"text": data["text_column"]} if data["text_column"] else {}
        table = tables.add_table(user, upload, chosen, shared=False, needed=experiment.settings.columns)
    elif "table" in data:
        table = get_object_or_404(tables.tables_of(user), pk=data["table"], size__gt=0)
    else:
        return predictions.start(user, experiment, filters)
    return predictions.start(user, experiment, table)


@endpoint(Can.USE_LAB, gives=PredictionSerializer)
def show_prediction(request: ApiRequest, pk: int) -> Prediction:
    return _own(request, pk)


@endpoint(Can.USE_LAB)
def delete_prediction(request: ApiRequest, pk: int) -> None:
    """Its table stays."""
    _own(request, pk).delete()


@endpoint(Can.USE_LAB, takes=PredictedQuerySerializer, gives=PredictedRowSerializer, many=True)
def list_predicted_rows(request: ApiRequest, data: Data, pk: int) -> predictions.Lines:
    """Those that you may see now, the highest score first."""
    return predictions.Lines(_own(request, pk), data["label"])


@endpoint(Can.USE_LAB, takes=PredictionFileSerializer)
def download_prediction(request: ApiRequest, data: Data, pk: int) -> StreamingHttpResponse:
    """`id,label,score,text`. A message's text takes the right to export, and a restricted one has none."""
    prediction = _own(request, pk)
    rows = predictions.download_rows(prediction, predictions.rows_of(prediction, data["label"]))
    audit(request.user, "lab prediction downloaded", f"#{pk}")
    return exports.download("predictions", data["format"], predictions.HEADER, rows)
