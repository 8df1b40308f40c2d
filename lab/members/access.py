"""Who may use a route. Every view declares a rule, and one that declares none is never served."""

from collections.abc import Callable
from enum import StrEnum
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import ImproperlyConfigured, PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import resolve_url
from django.utils.cache import patch_cache_control
from django.utils.deprecation import MiddlewareMixin
from rest_framework.permissions import SAFE_METHODS, AllowAny, BasePermission

from lab.members.models import Member

if TYPE_CHECKING:
    from rest_framework.request import Request
    from rest_framework.views import APIView

View = TypeVar("View", bound=Callable[..., HttpResponseBase])


class Rule(StrEnum):
    PUBLIC = "public"
    BY_TOKEN = "by_token"
    MEMBER = "member"
    ADMIN = "admin"


def public(view: View) -> View:
    """Anyone."""
    return _declare(view, Rule.PUBLIC)


def by_token(view: View) -> View:
    """Whoever holds an unguessable token or key, which the view itself checks."""
    return _declare(view, Rule.BY_TOKEN)


def member(view: View) -> View:
    """Any signed-in member. Whether they may see this particular object is the view's to check."""
    return _declare(_guard(view, admins_only=False), Rule.MEMBER)


def admin(view: View) -> View:
    """Signed-in admins."""
    return _declare(_guard(view, admins_only=True), Rule.ADMIN)


def signed_in(request: "HttpRequest | Request") -> Member:
    """The member behind a request that has passed `member`, `admin` or the API's permissions."""
    if not isinstance(request.user, Member):
        raise PermissionDenied
    return request.user


def client_address(request: HttpRequest) -> str:
    """For throttling only; a participant's is never stored. Behind our proxy, the address that it appended."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.BEHIND_TLS_PROXY else ""
    return forwarded.rpartition(",")[2].strip() or str(request.META.get("REMOTE_ADDR", ""))


def tried_name(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """Names match in any letter case, so failed sign-ins have to be counted that way too."""
    return str((credentials or request.POST).get("username", "")).upper().lower()


def _declare(view: View, rule: Rule) -> View:
    cast(Any, view).access_rule = rule
    return view


def _guard(view: View, *, admins_only: bool) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not request.user.is_authenticated:
            if "HX-Request" in request.headers:
                # Otherwise htmx would put the sign-in page inside the part that it was refreshing.
                return HttpResponse(status=401, headers={"HX-Redirect": resolve_url(settings.LOGIN_URL)})
            return redirect_to_login(request.get_full_path())
        if admins_only and not signed_in(request).is_admin:
            raise PermissionDenied("Only an admin can do this. Ask one of your lab's admins.")
        response = view(request, *args, **kwargs)
        patch_cache_control(response, private=True)
        return response

    return cast(View, guarded)


class AdminsOnly(BasePermission):
    message = "Only an admin can do this."

    def has_permission(self, request: "Request", view: "APIView") -> bool:
        return isinstance(request.user, Member) and request.user.is_admin


class AdminsWrite(AdminsOnly):
    """Members read; admins also write."""

    def has_permission(self, request: "Request", view: "APIView") -> bool:
        reading = request.method in SAFE_METHODS and request.user.is_authenticated
        return reading or super().has_permission(request, view)


def rule_of(view: Any) -> Rule | None:
    """A view's declared rule. An API view declares it through its permission classes."""
    if hasattr(view, "access_rule"):
        return Rule(view.access_rule)
    if hasattr(view, "cls"):
        classes = view.initkwargs.get("permission_classes", view.cls.permission_classes)
        if classes and AllowAny not in classes:
            return Rule.ADMIN if AdminsOnly in classes else Rule.MEMBER
    return None


def require_rule(view: Any) -> None:
    if rule_of(view) is None:
        raise ImproperlyConfigured(f"{view!r} declares no access rule: add @public, @by_token, @member or @admin.")


class RequireRuleMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: Any, args: Any, kwargs: Any) -> None:
        require_rule(view)
