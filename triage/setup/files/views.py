from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext_lazy as _
from django_htmx.http import HttpResponseClientRefresh

from ingest.models import Gateway
from ingest.regional import local_zone
from ingest.tables.limits import MEGABYTE
from triage.accounts.requests import PageRequest
from triage.categories.matrix.arrays import Mask
from triage.categories.models import Category
from triage.core.abilities import Can
from triage.core.pages import page
from triage.desk.inbox.queries import parse_filters
from triage.desk.inbox.selection import Selection
from triage.fields.catalogue import match_names
from triage.fields.models import all_fields
from triage.governance.team.regional import time_zones
from triage.setup.files import exports, plans, undoing, uploads
from triage.setup.files.models import Import
from triage.setup.files.upload_limit import MAX_UPLOAD_BYTES

COLUMN_LABELS = {
    "text": _("Text of the message"),
    "sender": _("Sender's number"),
    "sent_at": _("Date"),
    "place": _("Place"),
    "id": _("Message id"),
    "categories": _("Categories"),
    "urgent": _("Urgent or not"),
    "translation": _("Translation"),
    "language": _("Language"),
}


@page(Can.SUPERVISE)
def imports(request: PageRequest) -> HttpResponse:
    context = {"imports": uploads.imports_of(request.user), "megabytes": MAX_UPLOAD_BYTES // MEGABYTE}
    return render(request, "files/imports.html", context)


@page(Can.SUPERVISE)
def one_import(request: PageRequest, pk: int) -> HttpResponse:
    upload = get_object_or_404(uploads.imports_of(request.user), pk=pk)
    preview = uploads.preview_of(upload)
    # A part of the page is asked for again and again, until the import moves on.
    if "HX-Request" in request.headers and request.GET.get("state") != upload.state:
        return HttpResponseClientRefresh()
    context: dict[str, Any] = {"upload": upload, "rejections": uploads.rejections_of(upload)}
    if upload.state == Import.State.DRAFT and preview:
        return render(request, "files/preview.html", context | _choices(upload, preview))
    if upload.state in uploads.FINISHED:
        counts = {name: getattr(upload, name) for name in plans.COUNT_LABELS if name != "new"}
        context |= {"counts": plans.labelled_counts(counts), "undo": undoing.outcome(request.user, upload)}
    return render(request, "files/progress.html", context)


def _choices(upload: Import, preview: uploads.Preview) -> dict[str, Any]:
    guessed = match_names(all_fields(), preview["headings"])
    chosen, plan = preview["guesses"] | upload.columns, uploads.plan_of(upload)
    columns = [(f"{name}_column", str(label), chosen.get(name)) for name, label in COLUMN_LABELS.items()]
    columns += [
        (f"field_columns.{field.slug}", str(field), chosen.get(f"field:{field.slug}", guessed.get(field)))
        for field in all_fields()
    ]
    labels = plan.get("labels", []) if plan else []
    names = Category.objects.filter(archived=False).values_list("name", flat=True)
    return {
        "preview": preview,
        "columns": columns,
        "plan": plan,
        "counts": plans.labelled_counts(plan.get("counts", {})) if plan else [],
        "category_names": list(
            dict.fromkeys([*names, *(each["category"] for each in labels if each["category"])])
        ),
        "zones": time_zones(),
        "zone": upload.time_zone or local_zone().key,
        "gateways": Gateway.objects.order_by("name"),
    }


@page(Can.EXPORT)
def export(request: PageRequest) -> HttpResponse:
    selection = Selection(request.user, parse_filters(request.GET))
    offers = [_offer(selection, selection.mask & selection.asked_for), _offer(selection, selection.mask)]
    context = {
        "category": selection.category,
        "filters": [(name, str(value)) for name, value in exports.filters_in_use(selection).items()],
        "counted": offers[0],
        "cases": selection.count(selection.mask) if selection.lists_cases else None,
        "whole": offers[1] if offers[1] != offers[0] else None,
        "fields": all_fields(),
    }
    return render(request, "files/export.html", context)


def _offer(selection: Selection, mask: Mask) -> dict[str, int]:
    count, restricted = int(mask.sum()), int((selection.matrix.held.any() & mask).sum())
    return {"count": count, "restricted": restricted, "fits_xlsx": count <= exports.MAX_XLSX_ROWS}
