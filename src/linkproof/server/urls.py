"""Every address that the service answers."""

from django.urls import path, re_path

from linkproof.server import entrance, monitoring
from linkproof.server.api import api, unknown_route

urlpatterns = [
    path("login", entrance.login, name="login"),
    path("logout", entrance.logout, name="logout"),
    path("setup/<secret>", entrance.setup, name="setup"),
    path("health", monitoring.health, name="health"),
    path("metrics", monitoring.metrics, name="metrics"),
    path("api/v1/", api.urls),
    re_path("^api/", unknown_route),
]
