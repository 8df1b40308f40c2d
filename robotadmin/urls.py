from django.urls import path

from robotadmin import log_views, people_views, policy_views, robot_views, sequence_views

app_name = "robots"
urlpatterns = [
    path("", robot_views.index, name="index"),
    path("pepper_bridge.py", robot_views.bridge, name="bridge"),
    path("<int:pk>/", robot_views.robot, name="robot"),
    path("<int:pk>/now/", robot_views.now, name="now"),
    path("<int:pk>/simulator/", robot_views.simulator, name="simulator"),
    path("<int:pk>/direct/", robot_views.direct, name="direct"),
    path("<int:pk>/key/", robot_views.key, name="key"),
    path("<int:pk>/delete/", robot_views.delete, name="delete_robot"),
    path("people/", people_views.index, name="people"),
    path("people/new/", people_views.person, name="new_person"),
    path("people/<int:pk>/", people_views.person, name="person"),
    path("people/<int:pk>/delete/", people_views.delete, name="delete_person"),
    path("sequences/", sequence_views.index, name="sequences"),
    path("sequences/mopping/", sequence_views.mopping, name="mopping"),
    path("sequences/<int:pk>/", sequence_views.sequence, name="sequence"),
    path("sequences/<int:pk>/steps/", sequence_views.add_step, name="add_step"),
    path("sequences/<int:pk>/delete/", sequence_views.delete, name="delete_sequence"),
    path("steps/<int:pk>/", sequence_views.step, name="step"),
    path("steps/<int:pk>/change/", sequence_views.change_step, name="change_step"),
    path("steps/<int:pk>/picture/", sequence_views.pick, name="pick"),
    path("variants/<int:pk>/", sequence_views.change_variant, name="change_variant"),
    path("distance/", policy_views.policy, name="policy"),
    path("distance/<int:pk>/", policy_views.activate, name="activate"),
    path("log/", log_views.index, name="log"),
    path("log/log.csv", log_views.export, name="export"),
]
