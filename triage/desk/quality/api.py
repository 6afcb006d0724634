from rest_framework import serializers

from ingest.models import Message
from ranking.model import MOST_CATEGORIES
from triage.accounts.requests import ApiRequest
from triage.categories.access.visibility import worked_category
from triage.core.abilities import Can
from triage.core.api import Data, endpoint
from triage.desk.inbox.serializers import CreatedSerializer, MessageSerializer, SlugField
from triage.desk.quality import samples
from triage.desk.quality.estimates import Estimate, estimates_for
from triage.desk.quality.models import Draw, Sample
from triage.desk.quality.teaching import lessons_for

BATCH = 20


class MissedSerializer(serializers.Serializer):
    estimate = serializers.IntegerField()
    low = serializers.IntegerField(help_text="The bottom of the 90% interval.")
    high = serializers.IntegerField(help_text="The top of the 90% interval.")


class MissedEstimateSerializer(serializers.Serializer):
    category = serializers.CharField(source="category.slug")
    drawn_at = serializers.DateTimeField(allow_null=True)
    tail = serializers.IntegerField(
        allow_null=True, help_text="Unread or sampled messages below the queue's head."
    )
    reviewed = serializers.IntegerField()
    found = serializers.IntegerField()
    missed = MissedSerializer(allow_null=True, help_text="Besides those found.")
    readings_to_halve = serializers.IntegerField(
        allow_null=True, help_text="More that would halve an interval."
    )


class DrawSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    message = MessageSerializer()


class DrawReviewSerializer(serializers.Serializer):
    categories = serializers.ListField(
        child=SlugField(), max_length=MOST_CATEGORIES, default=list, help_text="All that it belongs in."
    )
    unsure = serializers.BooleanField(default=False, help_text="Leave it out of the estimates.")


@endpoint(Can.READ, gives=MissedEstimateSerializer, many=True)
def list_missed(request: ApiRequest) -> list[Estimate]:
    """How many messages each category's queue is estimated to hide in its unread tail."""
    return estimates_for(request.user)


@endpoint(Can.DECIDE, gives=CreatedSerializer)
def draw_sample(request: ApiRequest) -> Sample:
    """Draw 500 unread messages, with known chances. What you left unread of your last sample is dropped."""
    return samples.draw_sample(request.user)


@endpoint(Can.DECIDE, gives=DrawSerializer, many=True)
def list_draws(request: ApiRequest) -> list[Draw]:
    """The next messages of your sample. Review them in this order, or the estimates will be biased."""
    return samples.next_draws(request.user, BATCH)


@endpoint(Can.DECIDE, takes=DrawReviewSerializer)
def review_draw(request: ApiRequest, data: Data, pk: int) -> None:
    """Say which categories a sampled message belongs in. The answer is also saved as verdicts."""
    samples.review(request.user, pk, data["categories"], data["unsure"])


@endpoint(Can.DECIDE)
def withdraw_review(request: ApiRequest, pk: int) -> None:
    """Take back a review and its verdicts."""
    samples.withdraw(request.user, pk)


@endpoint(Can.DECIDE, gives=MessageSerializer, many=True)
def list_lessons(request: ApiRequest, slug: str) -> list[Message]:
    """The messages whose verdicts would help this category's model most."""
    return lessons_for(request.user, worked_category(request.user, slug).slug, BATCH)
