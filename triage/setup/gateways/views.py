from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _

from ingest.adapters.registry import ADAPTERS
from ingest.models import Gateway, Outgoing
from ingest.receipts import TROUBLED
from ingest.regional import home_country
from triage import environment
from triage.accounts.requests import PageRequest
from triage.categories.access.texts import sees_bulk_texts
from triage.core.abilities import Can
from triage.core.api import validated
from triage.core.pages import page
from triage.setup.gateways.details import details_of
from triage.setup.gateways.outbox import ATTENTION, count_texts
from triage.setup.gateways.outbox_api import OutboxQuerySerializer, outbox_page


@page(Can.ADMINISTER)
def list_gateways(request: PageRequest) -> HttpResponse:
    kind = request.GET.get("kind", "twilio")
    if kind not in ADAPTERS:
        raise Http404
    context = {
        "gateways": [details_of(request.user, gateway) for gateway in Gateway.objects.order_by("name")],
        "kinds": {name: adapter.label for name, adapter in ADAPTERS.items()},
        "kind": kind,
        "signing_secret": ADAPTERS[kind].signing_secret,
        "needs_secret": not ADAPTERS[kind].without_secret,
        "country": home_country(),
    }
    return render(request, "gateways/list.html", context)


@page(Can.ADMINISTER)
def show_gateway(request: PageRequest, pk: int) -> HttpResponse:
    details = details_of(request.user, get_object_or_404(Gateway, pk=pk))
    context = {"has_public_url": bool(environment.PUBLIC_URL), "country": home_country()}
    context["has_credentials"] = any(option["secret"] and option["is_set"] for option in details["options"])
    return render(request, "gateways/gateway.html", details | context)


@page(Can.DECIDE)
def outbox(request: PageRequest) -> HttpResponse:
    query = validated(OutboxQuerySerializer, request.GET)
    counts = count_texts(request.user)
    labels = {"": _("All"), ATTENTION: _("Needs attention"), **dict(Outgoing.State.choices)}
    counts[""] = sum(counts[state] for state in Outgoing.State.values)
    context = {
        "state": query["state"],
        "tabs": [(state, label, counts[state]) for state, label in labels.items()],
        "listing": outbox_page(request.user, query),
        "troubled": TROUBLED,
        "sees_bulk_texts": sees_bulk_texts(request.user),
    }
    return render(request, "gateways/outbox.html", context)
