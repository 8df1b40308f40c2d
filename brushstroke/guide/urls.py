from django.urls import path

from brushstroke.guide import views

app_name = "guide"
urlpatterns = [
    path("", views.index, name="index"),
    path("<int:pk>/", views.journey, name="journey"),
    path("<int:pk>/advance/", views.advance, name="advance"),
]
