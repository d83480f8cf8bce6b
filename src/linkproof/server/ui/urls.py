"""The addresses of the admin pages."""

from django.urls import include, path

from linkproof.server.ui import dictionary, issues, overview, pages, runs, settings, sites, users

_OF_A_SITE = [
    path("", overview.index, name="overview"),
    path("progress", overview.progress, name="progress"),
    path("crawl", overview.crawl, name="crawl"),
    path("changes", runs.detail, name="run"),
    path("issues", issues.index, name="issues"),
    path("issues.csv", issues.export, name="export"),
    path("issues/mark", issues.mark, name="mark"),
    path("issues/<int:issue_id>", issues.detail, name="issue"),
    path("pages", pages.index, name="pages"),
    path("page", pages.detail, name="page"),
    path("dictionary", dictionary.index, name="dictionary"),
    path("dictionary/import", dictionary.upload, name="import"),
    path("dictionary/<int:term_id>", dictionary.edit, name="term"),
    path("settings", settings.index, name="settings"),
    path("kill-switch", settings.kill_switch, name="kill_switch"),
    path("automatic", settings.automatic, name="automatic"),
]

urlpatterns = [
    path("", sites.index, name="sites"),
    path("sites/<int:site_id>/", include(_OF_A_SITE)),
    path("runs/<int:run_id>/cancel", overview.cancel, name="cancel"),
    path("terms/<int:term_id>", dictionary.change, name="change_term"),
    path("defaults", settings.index, name="defaults"),
    path("kill-switch", settings.kill_switch, name="kill_switch"),
    path("users", users.index, name="users"),
    path("users/<int:user_id>", users.detail, name="user"),
    path("account", users.detail, name="account"),
    path("language", users.language, name="language"),
]
