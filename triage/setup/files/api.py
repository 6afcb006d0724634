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
from triage.categories.catalogue import LONGEST_NAME
from triage.core.abilities import Can
from triage.core.api import Data, IdField, endpoint
from triage.core.compression import compress
from triage.core.errors import ConflictError
from triage.desk.inbox.queries import FilterSerializer, filters_of
from triage.desk.inbox.selection import Selection
from triage.fields.catalogue import field_named
from triage.fields.serializers import CommaListField
from triage.setup.files import exports, undoing, uploads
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


class ChoicesSerializer(serializers.Serializer):
    """What is left out stays as it was last chosen."""

    text_column = _heading_field()
    id_column = _heading_field()
    sender_column = _heading_field()
    sent_at_column = _heading_field()
    place_column = _heading_field()
    categories_column = _heading_field()
    urgent_column = _heading_field()
    translation_column = _heading_field()
    language_column = _heading_field()
    field_columns = serializers.DictField(
        child=serializers.CharField(allow_blank=True), default=dict, help_text="Headings, by a field's name."
    )
    labels = serializers.DictField(
        child=serializers.CharField(allow_blank=True, max_length=LONGEST_NAME),
        default=dict,
        help_text="For a label in the file, the name of its category. An empty name leaves the label out.",
    )
    fully_coded = serializers.BooleanField(
        allow_null=True, default=None, help_text="A row without a label gets a no. Otherwise it is unread."
    )
    has_header = serializers.BooleanField(allow_null=True, default=None)
    date_order = serializers.ChoiceField(["day-first", "month-first"], allow_blank=True, required=False)
    time_zone = serializers.CharField(allow_blank=True, required=False, help_text="Of dates that name none.")
    gateway = IdField(allow_null=True, required=False, help_text="The gateway that the messages came by.")
    version = serializers.IntegerField(
        min_value=0,
        max_value=2**31 - 1,
        required=False,
        help_text="That of the plan that you read. If it has changed since, you get 409.",
    )

    def validate_time_zone(self, name: str) -> str:
        if name and name not in available_timezones():
            raise serializers.ValidationError(_("Give a zone's name, such as Africa/Kampala."))
        return name


class DiscardSerializer(serializers.Serializer):
    state = serializers.CharField(
        required=False, help_text="The state that you saw. In another, you get 409."
    )


class PreviewSerializer(serializers.Serializer):
    headings = serializers.ListField(child=serializers.CharField())
    rows = serializers.ListField(child=serializers.ListField(child=serializers.CharField()))
    guesses = serializers.DictField(child=serializers.CharField())
    has_header = serializers.BooleanField(default=True)


class FileLabelSerializer(serializers.Serializer):
    label = serializers.CharField()  # type: ignore[assignment]
    rows = serializers.IntegerField()
    category = serializers.CharField(help_text="It is empty if the label is left out.")
    is_new = serializers.BooleanField()
    suggestion = serializers.CharField(help_text="A near name, for a category that would be new.")


class ImportPlanSerializer(serializers.Serializer):
    problem = serializers.CharField(help_text="Why it cannot be imported. The rest is then absent.")
    used = serializers.DictField(child=serializers.CharField(), help_text="What each heading is read as.")
    left_out = serializers.ListField(child=serializers.CharField())
    reading = serializers.ListField(child=serializers.CharField(), help_text="On its layout and sheets.")
    notes = serializers.ListField(child=serializers.CharField())
    counts = serializers.DictField(child=serializers.IntegerField())
    labels = FileLabelSerializer(many=True)
    new_categories = serializers.ListField(child=serializers.CharField())


class UndoSerializer(serializers.Serializer):
    state = serializers.CharField()
    obstacle = serializers.CharField(help_text="Why it cannot be undone, if so.")
    spared = serializers.IntegerField(help_text="Messages that staff worked on, of those that you may see.")
    removed = serializers.IntegerField(
        allow_null=True, help_text="So far. It is null unless you are cleared for every restricted category."
    )
    categories = serializers.ListField(
        child=serializers.CharField(), help_text="Those that it added, and that still exist."
    )


class RejectionSerializer(serializers.Serializer):
    where = serializers.CharField()
    reason = serializers.CharField()


class ImportSummarySerializer(serializers.ModelSerializer):
    state = serializers.CharField(
        help_text="draft, running, done, stopped, undoing or undone. A failure is a draft with an error."
    )

    class Meta:
        model = Import
        fields = ["id", "name", "created_at", "state", "error", "total", "done", "added", "already_here"]
        fields += ["without_text", "outgoing", "undated", "rejected", "unread_values", "can_undo"]


class ImportSerializer(ImportSummarySerializer):
    version = serializers.IntegerField(source="revision")
    preview = serializers.SerializerMethodField()
    plan = serializers.SerializerMethodField(help_text="It is null until a worker has read a large file.")
    rejections = serializers.SerializerMethodField()

    class Meta(ImportSummarySerializer.Meta):
        fields = [*ImportSummarySerializer.Meta.fields, "version", "preview", "plan", "rejections"]

    @extend_schema_field(PreviewSerializer(allow_null=True))
    def get_preview(self, upload: Import) -> uploads.Preview | None:
        return uploads.preview_of(upload)

    @extend_schema_field(ImportPlanSerializer(allow_null=True))
    def get_plan(self, upload: Import) -> Data | None:
        return uploads.plan_of(upload)

    @extend_schema_field(RejectionSerializer(many=True))
    def get_rejections(self, upload: Import) -> list[dict[str, str]]:
        return uploads.rejections_of(upload)


@endpoint(Can.EXPORT, takes=ExportSerializer)
def export_messages(request: ApiRequest, data: Data) -> StreamingHttpResponse:
    """The messages that these filters give in the inbox, as a CSV or XLSX file."""
    selection = Selection(request.user, filters_of(data))
    fields = list(dict.fromkeys(map(field_named, data["fields"])))
    file = exports.export(selection, data["format"], hxl=data["hxl"], likely=data["likely"], fields=fields)
    return compress(request, file)


@endpoint(Can.SUPERVISE, gives=ImportSummarySerializer, many=True)
def list_imports(request: ApiRequest) -> QuerySet[Import]:
    """Your own uploads, newest first. Admins also get the imports that were made by command."""
    return uploads.imports_of(request.user)


@endpoint(Can.SUPERVISE, takes=UploadSerializer, gives=ImportSerializer)
def upload_file(request: ApiRequest, data: Data) -> Import:
    """Upload a file of messages and get its preview. Nothing is imported until it is started."""
    return uploads.receive(request.user, Upload(data["file"].name, data["file"].read()))


def _own(request: ApiRequest, pk: int) -> Import:
    return get_object_or_404(uploads.imports_of(request.user), pk=pk)


@endpoint(Can.SUPERVISE, gives=ImportSerializer)
def get_import(request: ApiRequest, pk: int) -> Import:
    """The preview, the plan, the progress and the rejected rows."""
    return _own(request, pk)


def _with_choices(upload: Import, data: Data) -> Import:
    columns = {f"field:{field_named(name).slug}": heading for name, heading in data["field_columns"].items()}
    columns |= {name: data[f"{name}_column"] for name in COLUMNS if f"{name}_column" in data}
    names = ("fully_coded", "has_header", "date_order", "time_zone")
    choices = {name: data[name] for name in names if data.get(name) is not None}
    if "gateway" in data:
        choices["gateway"] = data["gateway"] and get_object_or_404(Gateway, pk=data["gateway"])
    uploads.choose(upload, columns, data["labels"], data.get("version"), **choices)
    return upload


@endpoint(Can.SUPERVISE, takes=ChoicesSerializer, gives=ImportSerializer)
def preview_import(request: ApiRequest, data: Data, pk: int) -> Import:
    """Save these choices, and work out what the import would do. No message is stored."""
    uploads.plan_soon(upload := _with_choices(_own(request, pk), data))
    return upload


@endpoint(Can.SUPERVISE, takes=ChoicesSerializer, gives=ImportSerializer)
def start_import(request: ApiRequest, data: Data, pk: int) -> Import:
    """Import an upload in the background."""
    uploads.start(upload := _with_choices(_own(request, pk), data))
    return upload


@endpoint(Can.SUPERVISE, takes=DiscardSerializer)
def discard_import(request: ApiRequest, data: Data, pk: int) -> None:
    """Stop an import that is running, or else forget it. Messages already imported stay."""
    if (upload := _own(request, pk)).state == Import.State.UNDOING:
        raise ConflictError(_("This import is being undone."))
    if data.get("state", upload.state) != upload.state:
        raise ConflictError(_("This import has changed meanwhile. Reload the page to see how."))
    uploads.discard(upload)


@endpoint(Can.SUPERVISE, gives=UndoSerializer)
def preview_undo(request: ApiRequest, pk: int) -> Data:
    """What undoing this import would do, or has done."""
    return undoing.outcome(request.user, _own(request, pk))


@endpoint(Can.SUPERVISE, gives=UndoSerializer)
def undo_import(request: ApiRequest, pk: int) -> Data:
    """Take back its messages, verdicts and new categories, in the background. It can be asked twice."""
    undoing.begin(request.user, upload := _own(request, pk))
    return undoing.outcome(request.user, upload)
