from django.urls import path

from survey import endpoints, pages, preview

app_name = "survey"
urlpatterns = [
    path("save/", endpoints.save, name="save"),
    path("picture/<slug:token>", pages.picture, name="picture"),
    path("withdraw/", endpoints.withdraw, name="withdraw"),
    path("withdrawal/", pages.withdrawal_page, name="withdrawal"),
    path("preview/<str:key>/", preview.preview_page, name="preview"),
    path("preview/picture/<str:key>", preview.preview_picture, name="preview_picture"),
    # Mail programs and people who type a link both tend to drop a last slash, so the link has none, and either works.
    path("<slug:slug>", pages.study_page, name="study"),
    path("<slug:slug>/", pages.study_page),
    path("<slug:slug>/kiosk", pages.study_page, {"kiosk": True}, name="kiosk"),
    path("<slug:slug>/start/", endpoints.start, name="start"),
]
