from django.urls import path

from robotadmin.pages import log, people, policy, robots, sequences

app_name = "robots"
urlpatterns = [
    path("", robots.index, name="index"),
    path("pepper_bridge.py", robots.bridge, name="bridge"),
    path("<int:pk>/", robots.robot, name="robot"),
    path("<int:pk>/now/", robots.now, name="now"),
    path("<int:pk>/simulator/", robots.simulator, name="simulator"),
    path("<int:pk>/direct/", robots.direct, name="direct"),
    path("<int:pk>/key/", robots.key, name="key"),
    path("<int:pk>/delete/", robots.delete, name="delete_robot"),
    path("people/", people.index, name="people"),
    path("people/new/", people.person, name="new_person"),
    path("people/<int:pk>/", people.person, name="person"),
    path("people/<int:pk>/delete/", people.delete, name="delete_person"),
    path("sequences/", sequences.index, name="sequences"),
    path("sequences/mopping/", sequences.mopping, name="mopping"),
    path("sequences/<int:pk>/", sequences.sequence, name="sequence"),
    path("sequences/<int:pk>/steps/", sequences.add_step, name="add_step"),
    path("sequences/<int:pk>/delete/", sequences.delete, name="delete_sequence"),
    path("steps/<int:pk>/", sequences.step, name="step"),
    path("steps/<int:pk>/change/", sequences.change_step, name="change_step"),
    path("steps/<int:pk>/picture/", sequences.pick, name="pick"),
    path("variants/<int:pk>/", sequences.change_variant, name="change_variant"),
    path("distance/", policy.policy, name="policy"),
    path("distance/<int:pk>/", policy.activate, name="activate"),
    path("log/", log.index, name="log"),
    path("log/log.csv", log.export, name="export"),
]
