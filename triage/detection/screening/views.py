import secrets

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from rest_framework import serializers

from triage.accounts.models import staff_who
from triage.accounts.requests import PageRequest
from triage.categories.access.visibility import clearances
from triage.categories.models import Category
from triage.categories.screen.screening import screened_categories
from triage.core.abilities import Can
from triage.core.api import validated
from triage.core.pages import page
from triage.detection.screening import api, encoders, reviewing, teaching
from triage.detection.screening.reasons import KIND_NAMES

PAGE_SIZE = 25


class LastReviewSerializer(serializers.Serializer):
    done = serializers.SlugField(max_length=40, default="")
    skipped = serializers.IntegerField(min_value=0, default=0)


@page(Can.READ)
def lane(request: PageRequest) -> HttpResponse:
    last = validated(LastReviewSerializer, request.GET)
    context = {
        "page": Paginator(reviewing.WaitingSuspects(request.user), PAGE_SIZE).get_page(
            request.GET.get("page")
        ),
        "categories": clearances(request.user),
        "days": reviewing.daily_holds(request.user),
        "key": secrets.token_hex(16),
        "last": last["done"] and reviewing.outcome_of(request.user, last["done"]) | last,
    }
    return render(request, "screening/lane.html", context)


@page(Can.ADMINISTER)
def settings(request: PageRequest) -> HttpResponse:
    screened, restricted = screened_categories(), Category.objects.filter(restricted=True)
    context = {
        "categories": [
            (each, each in screened, [KIND_NAMES[kind] for kind in each.screen_kinds], each.members.all())
            for each in restricted.prefetch_related("members")
        ],
        "is_on": bool(screened),
        "staff": staff_who(Can.DECIDE),
        "encoder": encoders.encoder_status(),
        **api.screen_status(),
    }
    return render(request, "screening/settings.html", context)


@page(Can.ADMINISTER)
def encoder(request: PageRequest) -> HttpResponse:
    return render(request, "screening/encoder.html", {"encoder": encoders.encoder_status()})


@page(Can.DECIDE)
def examples(request: PageRequest, slug: str) -> HttpResponse:
    category = teaching.teachable_category(request.user, slug)
    context = {
        "category": category,
        "kinds": KIND_NAMES.items(),
        "page": Paginator(teaching.examples_for(request.user, category), PAGE_SIZE).get_page(
            request.GET.get("page")
        ),
    }
    return render(request, "screening/examples.html", context)
