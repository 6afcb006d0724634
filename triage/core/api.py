"""Endpoints are plain functions: check the ability, validate, call, serialise."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import Http404, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.urls import URLPattern, path
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView, exception_handler

from lexicons.errors import InputError
from triage.core.abilities import Can, abilities_of
from triage.core.errors import ConflictError, ObjectionError, first_error, first_problem
from triage.core.labels import app_label_of
from triage.core.pages import NOT_LOGGED_IN, declare

PAGE_SIZE = 100
MAX_PAGE_SIZE = 1000
MAX_LIST_LENGTH = 5000

Data = dict[str, Any]  # what a serializer has validated, or will show
SerializerClass = type[serializers.Serializer]
IdField = partial(serializers.IntegerField, min_value=1, max_value=2**53)


class ErrorSerializer(serializers.Serializer):
    detail = serializers.CharField()


class LimitSerializer(serializers.Serializer):
    limit = serializers.IntegerField(min_value=1, max_value=MAX_PAGE_SIZE, default=PAGE_SIZE)


class OffsetSerializer(LimitSerializer):
    offset = serializers.IntegerField(min_value=0, max_value=10**9, default=0)


@dataclass(frozen=True)
class Listing:
    """One page of a list that keeps its own cursor."""

    results: Sequence[Any]
    cursor: str | None


@dataclass(frozen=True)
class Endpoint:
    function: Callable[..., Any]
    ability: Can
    takes: SerializerClass | None
    gives: SerializerClass | None
    many: bool
    app: str

    def __call__(self, request: Request, **arguments: Any) -> HttpResponseBase:
        if self.ability not in abilities_of(request.user):
            raise exceptions.PermissionDenied(_("Your account does not allow this."))
        if self.takes:
            given = request.query_params if request.method in ("GET", "HEAD") else _body(request)
            arguments["data"] = validated(self.takes, given, partial=request.method == "PATCH")
        result = self.function(request, **arguments)
        if isinstance(result, HttpResponseBase):
            return result
        if self.gives is None:
            return Response(status=204)
        context = {"request": request}
        if not self.many:
            return Response(self.gives(result, context=context).data)
        results, next_url = _one_page(request, result)
        return Response({"next": next_url, "results": self.gives(results, many=True, context=context).data})

    def documented(self, method: str) -> Callable[..., HttpResponseBase]:
        def handler(view: APIView, request: Request, **arguments: Any) -> HttpResponseBase:
            return self(request, **arguments)

        gives = _page_serializer(self.gives) if self.gives and self.many else self.gives
        query = [self.takes] if self.takes and method == "get" else []
        if self.many and not (self.takes and "cursor" in self.takes._declared_fields):
            query.append(OffsetSerializer)
        responses: dict[Any, Any] = {200 if gives else 204: gives}
        if self.function.__annotations__.get("return") in (HttpResponse, StreamingHttpResponse):
            responses = {(200, "*/*"): OpenApiTypes.BINARY}
        return extend_schema(
            operation_id=f"{self.app or app_label_of(self.function)}_{self.function.__name__}",
            description=self.function.__doc__,
            parameters=query,
            request=None if method == "get" else self.takes,
            responses=responses | {"default": ErrorSerializer},
        )(handler)


def endpoint(
    ability: Can,
    *,
    takes: SerializerClass | None = None,
    gives: SerializerClass | None = None,
    many: bool = False,
    app: str = "",
) -> Callable[[Callable[..., Any]], Endpoint]:
    """Make `function(request, data, **path_arguments)` an endpoint.

    `data` is what `takes` validated, from the query for GET and from the body otherwise. The result
    goes through `gives`; with `many` it is a `Listing` or anything that can be sliced. A response is
    passed on as it is. `app` keeps the OpenAPI id of an endpoint that has moved to another app.
    """
    return lambda function: Endpoint(function, ability, takes, gives, many, app)


def api_path(route: str, name: str, **endpoints: Endpoint) -> URLPattern:
    """One URL under `/api/v1/`, as in `api_path("things/", "api_things", get=list_things)`."""
    handlers = {method: item.documented(method) for method, item in endpoints.items()}
    view = type("Resource", (APIView,), handlers).as_view()  # type: ignore[attr-defined]
    access = {method.upper(): item.ability for method, item in endpoints.items()}
    return path(f"api/v1/{route}", declare(view, access), name=name)


def validated(takes: SerializerClass, given: Any, *, partial: bool = False) -> Any:
    serializer = takes(data=given, partial=partial)
    try:
        serializer.is_valid(raise_exception=True)
    except OverflowError:  # DRF converts a time in the year 1 to UTC unguarded.
        raise InputError("A date or number is out of range.") from None
    # A browser sends each line break as two characters.
    data = serializer.validated_data
    return {
        name: value.replace("\r\n", "\n") if type(value) is str else value for name, value in data.items()
    }


def explain_error(error: Exception, context: dict[str, Any]) -> Response | None:
    """Every refusal is `{"detail": one line}`. Pages use what some add, to show it in the right place."""
    if isinstance(error, ObjectionError):
        return Response({"detail": str(error), "choice": error.choice, "objections": error.objections}, 409)
    if isinstance(error, Http404):
        return Response({"detail": _("This does not exist, or you may not see it.")}, status=404)
    if isinstance(error, exceptions.NotAuthenticated):
        error.detail = exceptions.ErrorDetail(str(NOT_LOGGED_IN))
    if isinstance(error, InputError):
        return Response({"detail": str(error)}, status=409 if isinstance(error, ConflictError) else 400)
    if isinstance(error, RecursionError):
        return Response({"detail": _("The JSON is nested too deeply.")}, status=400)
    if isinstance(error, RequestDataTooBig):
        megabytes = settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 2**20
        return Response({"detail": f"The body is larger than {megabytes} MB."}, status=400)
    response = exception_handler(error, context)
    if response is not None:
        field, problem = first_problem(response.data)
        placed = {"field": field, "problem": problem} if field else {}
        response.data = {"detail": first_error(response.data), **placed}
    return response


def _body(request: Request) -> Any:
    # Django reads no body of undeclared length, so a chunked one would pass for an empty one.
    if "Transfer-Encoding" in request.headers and not request.META.get("CONTENT_LENGTH"):
        raise InputError("Send the body with a Content-Length header, not in chunks.")
    # A serializer checks every item of a list before its length.
    for value in request.data.values() if isinstance(request.data, dict) else ():
        if isinstance(value, list | dict) and len(value) > MAX_LIST_LENGTH:
            raise InputError(f"No list in a request may hold more than {MAX_LIST_LENGTH:,} items.")
    return request.data


def _one_page(request: Request, result: Any) -> tuple[Sequence[Any], str | None]:
    url = request.build_absolute_uri()
    if settings.PUBLIC_URL.startswith("https://") and request.get_host() in settings.PUBLIC_URL:
        url = settings.PUBLIC_URL + request.get_full_path()
    if isinstance(result, Listing):
        return result.results, result.cursor and replace_query_param(url, "cursor", result.cursor)
    window = validated(OffsetSerializer, request.query_params)
    limit, end = window["limit"], window["offset"] + window["limit"]
    results = list(result[window["offset"] : end + 1])
    return results[:limit], replace_query_param(url, "offset", end) if len(results) > limit else None


@cache
def _page_serializer(gives: SerializerClass) -> serializers.Serializer:
    fields = {"next": serializers.URLField(allow_null=True), "results": gives(many=True)}
    return inline_serializer(gives.__name__.removesuffix("Serializer") + "Page", fields)
