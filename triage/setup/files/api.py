from zoneinfo import available_timezones

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from ingest.models import Gateway
from ingest.tables.reader import Upload
from triage.accounts.requests import ApiRequest
from triage.core.abilities import Can
from triage.core.api import Data, IdField, endpoint
from triage.desk.inbox.queries import FilterSerializer, filters_of
from triage.desk.inbox.selection import Selection
from triage.fields.catalogue import field_named
from triage.fields.serializers import CommaListField
from triage.setup.files import exports, uploads
from triage.setup.files.importing import COLUMNS
from triage.setup.files.models import Import


class ExportSerializer(FilterSerializer):
    format = serializers.ChoiceField(list(exports.FORMATS), default="csv")
    hxl = serializers.BooleanField(default=False, help_text="Add a row of HXL hashtags below the header.")
    likely = serializers.BooleanField(default=False, help_text="Of a queue, only the likely messages.")
    fields = CommaListField(  # type: ignore[assignment]
        child=serializers.CharField(), default=list, help_text="The fields to add as columns, by name."
    )


class UploadSerializer(serializers.Serializer):
    file = serializers.FileField()


def _heading_field() -> serializers.CharField:
    help_text = "Its heading. Left out, the preview's guess is used; empty, the column is not imported."
    return serializers.CharField(required=False, allow_blank=True, help_text=help_text)


class StartSerializer(serializers.Serializer):
    text_column = _heading_field()
    id_column = _heading_field()
    sender_column = _heading_field()
    sent_at_column = _heading_field()
    place_column = _heading_field()
    categories_column = _heading_field()
    urgent_column = _heading_field()
    date_order = serializers.ChoiceField(["day-first", "month-first"], allow_blank=True, default="")
    time_zone = serializers.CharField(allow_blank=True, default="", help_text="Of dates that name none.")
    gateway = IdField(allow_null=True, default=None, help_text="The gateway that the messages came by.")

    def validate_time_zone(self, name: str) -> str:
        if name and name not in available_timezones():
            raise serializers.ValidationError(_("Give a zone's name, such as Africa/Kampala."))
        return name


class PreviewSerializer(serializers.Serializer):
    headings = serializers.ListField(child=serializers.CharField())
    rows = serializers.ListField(child=serializers.ListField(child=serializers.CharField()))
    guesses = serializers.DictField(child=serializers.CharField())


class RejectionSerializer(serializers.Serializer):
    where = serializers.CharField()
    reason = serializers.CharField()


class ImportSummarySerializer(serializers.ModelSerializer):
    state = serializers.CharField(
        help_text="draft, running or done. A failed import is a draft with an error."
    )

    class Meta:
        model = Import
        fields = ["id", "name", "created_at", "state", "error", "total", "done", "added", "already_here"]
        fields += ["without_text", "outgoing", "rejected", "unread_values"]


class ImportSerializer(ImportSummarySerializer):
    preview = serializers.SerializerMethodField()
    rejections = serializers.SerializerMethodField()

    class Meta(ImportSummarySerializer.Meta):
        fields = [*ImportSummarySerializer.Meta.fields, "preview", "rejections"]

    @extend_schema_field(PreviewSerializer(allow_null=True))
    def get_preview(self, upload: Import) -> uploads.Preview | None:
        return uploads.preview_of(upload)

    @extend_schema_field(RejectionSerializer(many=True))
    def get_rejections(self, upload: Import) -> list[dict[str, str]]:
        return uploads.rejections_of(upload)


@endpoint(Can.EXPORT, takes=ExportSerializer)
def export_messages(request: ApiRequest, data: Data) -> StreamingHttpResponse:
    """The messages that these filters give in the inbox, as a CSV or XLSX file."""
    selection = Selection(request.user, filters_of(data))
    fields = list(dict.fromkeys(map(field_named, data["fields"])))
    return exports.export(selection, data["format"], hxl=data["hxl"], likely=data["likely"], fields=fields)


@endpoint(Can.SUPERVISE, gives=ImportSummarySerializer, many=True)
def list_imports(request: ApiRequest) -> QuerySet[Import]:
    """Your own uploads, newest first."""
    return request.user.imports.all()


@endpoint(Can.SUPERVISE, takes=UploadSerializer, gives=ImportSerializer)
def upload_file(request: ApiRequest, data: Data) -> Import:
    """Upload a file of messages and get its preview. Nothing is imported until it is started."""
    return uploads.receive(request.user, Upload(data["file"].name, data["file"].read()))


@endpoint(Can.SUPERVISE, gives=ImportSerializer)
def get_import(request: ApiRequest, pk: int) -> Import:
    """The preview, the progress and the rejected rows."""
    return get_object_or_404(request.user.imports, pk=pk)


@endpoint(Can.SUPERVISE, takes=StartSerializer, gives=ImportSerializer)
def start_import(request: ApiRequest, data: Data, pk: int) -> Import:
    """Import an upload in the background."""
    upload = get_object_or_404(request.user.imports, pk=pk)
    columns = {name: data[f"{name}_column"] for name in COLUMNS if f"{name}_column" in data}
    gateway = get_object_or_404(Gateway, pk=data["gateway"]) if data["gateway"] else None
    uploads.start(
        upload, columns, date_order=data["date_order"], time_zone=data["time_zone"], gateway=gateway
    )
    return upload


@endpoint(Can.SUPERVISE)
def discard_import(request: ApiRequest, pk: int) -> None:
    """Forget an upload, and stop it if it is running. Messages already imported stay."""
    uploads.discard(get_object_or_404(request.user.imports, pk=pk))
