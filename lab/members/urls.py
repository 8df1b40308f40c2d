from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from lab.members import account_views, roster_views
from lab.members.access import public

app_name = "members"
urlpatterns = [
    path("sign-in/", public(LoginView.as_view(template_name="members/sign_in.html")), name="sign_in"),
    path("sign-out/", public(LogoutView.as_view()), name="sign_out"),
    path("link/<str:key>/", account_views.follow_link, name="link"),
    path("me/", account_views.account, name="account"),
    path("me/tokens/<int:pk>/revoke/", account_views.revoke_token, name="revoke_token"),
    path("", roster_views.index, name="index"),
    path("<int:pk>/", roster_views.change, name="change"),
    path("invitations/<int:pk>/withdraw/", roster_views.withdraw_invitation, name="withdraw_invitation"),
    path("audit/", roster_views.audit_log, name="audit"),
]
