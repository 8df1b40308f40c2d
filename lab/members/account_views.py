"""Pages about one's own account."""

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from lab.errors import InputError
from lab.members import links, tokens
from lab.members.access import by_token, member, signed_in
from lab.members.forms import JoinForm, TokenForm
from lab.members.models import Link, Member


@by_token
@never_cache
def follow_link(request: HttpRequest, key: str) -> HttpResponse:
    """Only a POST spends the link, since chat programs open links to preview them."""
    link = links.find_link(key)
    if link is None:
        return render(request, "members/link_spent.html", status=404)
    data = request.POST if request.method == "POST" else None
    form: JoinForm | SetPasswordForm[Member] | None = None
    if link.member is None:
        form = JoinForm(data)
    elif link.purpose == Link.Purpose.RESET:
        form = SetPasswordForm(link.member, data)
    if data is None or (form is not None and not form.is_valid()):
        return render(request, "members/link.html", {"link": link, "form": form})
    person = form.save(commit=False) if form is not None else Member.objects.get(links=link)
    try:
        links.use_link(link, person)
    except InputError:
        return render(request, "members/link_spent.html", status=404)
    login(request, person, backend="django.contrib.auth.backends.ModelBackend")
    return redirect("home")


@member
@never_cache
def account(request: HttpRequest) -> HttpResponse:
    me = signed_in(request)
    password_form = PasswordChangeForm(me, request.POST if "old_password" in request.POST else None)
    password_form.fields["old_password"].widget.attrs.pop("autofocus")
    token_form = TokenForm(request.POST if "name" in request.POST else None)
    if password_form.is_valid():
        update_session_auth_hash(request, password_form.save())
        messages.success(request, "Your password is changed, and your other devices are signed out.")
        return redirect("members:account")
    new_key = None
    if token_form.is_valid():
        new_key, token_form = tokens.create_token(me, token_form.cleaned_data["name"]), TokenForm()
    context = {"password_form": password_form, "token_form": token_form, "new_key": new_key, "tokens": me.tokens.all()}
    return render(request, "members/account.html", context)


@member
@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    tokens.revoke_token(get_object_or_404(signed_in(request).tokens, pk=pk))
    messages.success(request, "The token no longer works.")
    return redirect("members:account")
