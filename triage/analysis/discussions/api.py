from functools import partial

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from ingest.languages import message_languages
from ingest.tables.reader import Upload
from lexicons.languages import language_codes
from triage.accounts.requests import ApiRequest
from triage.analysis.discussions import chats
from triage.analysis.discussions.logs import ChatLog, Lines, NotesLog, analysed_chat
from triage.analysis.discussions.models import Chat, Region
from triage.analysis.discussions.regions import save_region
from triage.core.abilities import Can
from triage.core.api import Data, endpoint
from triage.desk.inbox.serializers import MaskedField
from triage.setup.workbench.lists import parse_keywords

LineNumber = partial(serializers.IntegerField, min_value=1, max_value=10**7)


class NewChatSerializer(serializers.Serializer):
    file = serializers.FileField(help_text="A chat table, or a WhatsApp export.")
    topics = serializers.CharField(max_length=5000, allow_blank=True, default="", help_text="Commas between.")
    languages = serializers.CharField(
        max_length=200, allow_blank=True, default="", help_text="ISO 639 codes."
    )
    shared = serializers.BooleanField(default=False, help_text="Let other supervisors read and edit it.")


class ChatSerializer(serializers.ModelSerializer):
    name = MaskedField()
    user = serializers.CharField(source="user.username")
    progress = serializers.CharField(help_text="waiting, running, done or failed")

    class Meta:
        model = Chat
        fields = [
            "id",
            "name",
            "user",
            "shared",
            "created_at",
            "topics",
            "languages",
            "size",
            "progress",
            "error",
        ]


class UploadedChatsSerializer(serializers.Serializer):
    id = serializers.IntegerField(help_text="The first chat's.")
    chats = ChatSerializer(many=True)


class ChatSharingSerializer(serializers.Serializer):
    shared = serializers.BooleanField()


class AnonymitySerializer(serializers.Serializer):
    anonymous = serializers.BooleanField(default=False, help_text="Hide speakers' names, and all numbers.")


class ChatLineQuerySerializer(AnonymitySerializer):
    thread = LineNumber(required=False, help_text="Only this thread, named by its first line.")


class ChatLineSerializer(serializers.Serializer):
    number = serializers.IntegerField(help_text="Lines count from 1.")
    time = serializers.CharField()
    speaker = serializers.CharField()
    speaker_number = serializers.IntegerField()
    text = serializers.CharField()
    parent = serializers.IntegerField(help_text="Its own number if it starts a thread.")  # type: ignore[assignment]
    explicit = serializers.BooleanField(help_text="Whether the file gave the parent.")
    confidence = serializers.FloatField()
    thread = serializers.IntegerField()


class RegionSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True, allow_null=True)
    start = LineNumber()
    end = LineNumber(help_text="The last line inside.")
    title = MaskedField(max_length=200, allow_blank=True, required=False)
    score = serializers.FloatField(read_only=True)
    edited_by = serializers.CharField(source="edited_by.username", read_only=True, allow_null=True)


@endpoint(Can.SUPERVISE, gives=ChatSerializer, many=True)
def list_chats(request: ApiRequest) -> QuerySet[Chat]:
    return chats.chats_of(request.user)


@endpoint(Can.SUPERVISE, takes=NewChatSerializer, gives=UploadedChatsSerializer)
def upload_chats(request: ApiRequest, data: Data) -> Data:
    """A large file is analysed in the background. Ask for each chat until `progress` is done or failed."""
    file = Upload(data["file"].name, data["file"].read())
    languages = language_codes(data["languages"] or message_languages())
    topics = [keyword.text for keyword in parse_keywords(data["topics"], "strong", "")]
    added = chats.add_chats(request.user, file, topics, languages, data["shared"])
    return {"id": added[0].pk, "chats": added}


@endpoint(Can.SUPERVISE, gives=ChatSerializer)
def show_chat(request: ApiRequest, pk: int) -> Chat:
    return get_object_or_404(chats.chats_of(request.user), pk=pk)


@endpoint(Can.SUPERVISE, takes=ChatSharingSerializer, gives=ChatSerializer)
def share_chat(request: ApiRequest, data: Data, pk: int) -> Chat:
    """For its uploader."""
    Chat.objects.filter(pk=pk, user=request.user).update(**data)
    return get_object_or_404(chats.chats_of(request.user), pk=pk, user=request.user)


@endpoint(Can.SUPERVISE)
def delete_chat(request: ApiRequest, pk: int) -> None:
    """For its uploader, or an admin."""
    chats.delete_chat(request.user, get_object_or_404(chats.deletable_chats(request.user), pk=pk))


@endpoint(Can.SUPERVISE, takes=ChatLineQuerySerializer, gives=ChatLineSerializer, many=True)
def list_lines(request: ApiRequest, data: Data, pk: int) -> Lines:
    """The log, with each line's parent and thread."""
    return ChatLog(request.user, pk, data["anonymous"]).select(data.get("thread"))


@endpoint(Can.SUPERVISE, takes=AnonymitySerializer, gives=RegionSerializer, many=True)
def list_regions(request: ApiRequest, data: Data, pk: int) -> list[Region]:
    """Best first."""
    return ChatLog(request.user, pk, data["anonymous"]).regions


@endpoint(Can.SUPERVISE, takes=RegionSerializer, gives=RegionSerializer)
def add_region(request: ApiRequest, data: Data, pk: int) -> Region:
    """It may not overlap another."""
    return save_region(request.user, Region(chat=analysed_chat(request.user, pk), **data))


@endpoint(Can.SUPERVISE, takes=RegionSerializer, gives=RegionSerializer)
def change_region(request: ApiRequest, data: Data, pk: int) -> Region:
    region = _region(request, pk)
    for name, value in data.items():
        setattr(region, name, value)
    return save_region(request.user, region)


@endpoint(Can.SUPERVISE)
def remove_region(request: ApiRequest, pk: int) -> None:
    _region(request, pk).delete()


@endpoint(Can.SUPERVISE, takes=ChatLineQuerySerializer, gives=ChatLineSerializer, many=True)
def list_note_lines(request: ApiRequest, data: Data, pk: int) -> Lines:
    """The notes on a message that you may see, as a discussion."""
    return NotesLog(request.user, pk, data["anonymous"]).select(data.get("thread"))


@endpoint(Can.SUPERVISE, gives=RegionSerializer, many=True)
def list_note_regions(request: ApiRequest, pk: int) -> list[Region]:
    return NotesLog(request.user, pk).regions


def _region(request: ApiRequest, pk: int) -> Region:
    return get_object_or_404(Region, pk=pk, chat__in=chats.chats_of(request.user))
