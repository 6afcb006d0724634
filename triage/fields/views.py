from django.http import HttpResponse
from django.shortcuts import render

from triage.accounts.requests import PageRequest
from triage.core.abilities import Can
from triage.core.pages import page
from triage.fields.models import LONGEST_NAME, Field, all_fields
from triage.fields.ready_made import READY_MADE


@page(Can.ADMINISTER)
def fields(request: PageRequest) -> HttpResponse:
    slugs = {field.slug for field in all_fields()}
    context = {
        "fields": all_fields(),
        "removed": [Field(**definition) for slug, definition in READY_MADE.items() if slug not in slugs],
        "abouts": Field.About.choices,
        "longest": LONGEST_NAME,
    }
    return render(request, "fields/fields.html", context)
