"""Paging and errors, the same on every endpoint."""

from collections.abc import Iterator
from typing import Any

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.forms import BaseForm
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions, serializers
from rest_framework.pagination import PageNumberPagination
from rest_framework.response import Response
from rest_framework.views import exception_handler

from lab.errors import InputError
from lab.members.access import public

CODES = {400: "invalid", 401: "not_signed_in", 403: "forbidden", 404: "not_found"}


class Pages(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


class ProblemSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    message = serializers.CharField()

    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        # A serializer's own `fields` attribute is in the way of declaring this one.
        by_field = serializers.DictField(child=serializers.ListField(child=serializers.CharField()))
        return {**super().get_fields(), "fields": by_field}


class ErrorSerializer(serializers.Serializer[Any]):
    error = ProblemSerializer()


def validated(serializer_class: type[serializers.Serializer[Any]], data: Any) -> dict[str, Any]:
    serializer = serializer_class(data=data)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


def errors_of(form: BaseForm) -> dict[str, list[str]]:
    return {name: [str(error) for error in errors] for name, errors in form.errors.items()}


def describe_error(error: Exception, context: dict[str, Any]) -> Response | None:
    """Gives every refusal the shape {"error": {"code", "message", "fields"}}."""
    if isinstance(error, InputError | RequestDataTooBig | TooManyFieldsSent | TooManyFilesSent):
        error = exceptions.ValidationError(str(error))
    response = exception_handler(error, context)
    if response is None:
        return None
    fields: dict[str, list[str]] = {}
    sentences = []
    for name, message in _messages(response.data):
        sentences.append(f"{name}: {message}" if name else message)
        if name:
            fields.setdefault(name, []).append(message)
    code = CODES.get(response.status_code) or getattr(error, "default_code", "error")
    response.data = {"error": {"code": code, "message": " ".join(sentences), "fields": fields}}
    return response


def _messages(detail: Any, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(detail, dict):
        for key, value in detail.items():
            inner = name if key in ("detail", "non_field_errors") else f"{name}.{key}".lstrip(".")
            yield from _messages(value, inner)
    elif isinstance(detail, list):
        for value in detail:
            yield from _messages(value, name)
    else:
        yield name, str(detail)


@public
@csrf_exempt
def unknown_endpoint(request: HttpRequest) -> JsonResponse:
    message = "No endpoint has this address. Addresses end with a slash, and /api/docs/ lists them."
    return JsonResponse({"error": {"code": "not_found", "message": message, "fields": {}}}, status=404)
