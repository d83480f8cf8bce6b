"""The setting that stops auto-linking."""

from django.db import connection

from linkproof.errors import RefusedError
from linkproof.i18n import _
from linkproof.store import config
from linkproof.store.models import Setting, Site

_KEY = "auto_linking_kill_switch"


class KilledError(RefusedError):
    def __init__(self) -> None:
        message = _("Auto-linking is stopped. To allow it again, set auto_linking_kill_switch to false.")
        super().__init__(message)


class KillSwitch:
    """It is asked before every edit, and building a query would cost more than the edit."""

    def __init__(self, site: Site | None) -> None:
        self._site = site
        self._on_anywhere = Setting.objects.filter(key=_KEY, value=True).values("id").query.sql_with_params()

    def heed(self) -> None:
        with connection.cursor() as cursor:
            cursor.execute(*self._on_anywhere)
            if cursor.fetchall() and config.value(self._site, _KEY):
                raise KilledError
