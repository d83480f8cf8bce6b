"""Every address that the service answers."""

from django.urls import include, path, re_path

from linkproof.server import entrance, monitoring
from linkproof.server.api import api, unknown_route
from linkproof.server.ui import errors

urlpatterns = [
    path("login", entrance.login, name="login"),
    path("logout", entrance.logout, name="logout"),
    path("setup/<secret>", entrance.setup, name="setup"),
    path("health", monitoring.health, name="health"),
    path("metrics", monitoring.metrics, name="metrics"),
    path("api/v1/", api.urls),
    re_path("^api/", unknown_route),
    path("", include("linkproof.server.ui.urls")),
]

handler400, handler404, handler500 = errors.bad_request, errors.not_found, errors.crashed
