from django import forms
from django.contrib.auth.forms import BaseUserCreationForm

from lab.members.models import Member


class JoinForm(BaseUserCreationForm[Member]):
    class Meta:
        model = Member
        fields = ["username"]
        help_texts = {"username": "You sign in with it, and your colleagues see it."}


class InviteForm(forms.Form):
    note = forms.CharField(label="Who is it for?", max_length=150)
    as_admin = forms.BooleanField(label="As an admin, who manages members, the library and robots", required=False)


class TokenForm(forms.Form):
    name = forms.CharField(label="What is the token for?", max_length=100)
