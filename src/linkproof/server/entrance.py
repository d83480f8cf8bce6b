"""The pages through which people come in: login, logout and the first administrator."""

from collections.abc import Callable

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from linkproof import i18n
from linkproof.errors import LinkproofError, NotFoundError
from linkproof.i18n import _
from linkproof.server import failures, first_start, sessions
from linkproof.store.models import User


def login(request: HttpRequest) -> HttpResponse:
    return _form(request, _("Log in"), lambda name, password: sessions.authenticate(request, name, password))


def setup(request: HttpRequest, secret: str) -> HttpResponse:
    try:
        first_start.require(secret)
    except NotFoundError:
        raise Http404 from None
    title = _("Create the administrator")
    return _form(request, title, lambda name, password: first_start.accept(secret, name, password))


@require_POST
def logout(request: HttpRequest) -> HttpResponse:
    sessions.log_out(request)
    return redirect("login")


def _form(request: HttpRequest, title: str, admit: Callable[[str, str], User]) -> HttpResponse:
    name, problem, status = request.POST.get("name", ""), "", 200
    if request.method == "POST":
        try:
            sessions.log_in(request, admit(name, request.POST.get("password", "")))
        except LinkproofError as error:
            problem, status = str(error), failures.status_of(error)
        else:
            wanted = request.GET.get("next", "")
            return redirect(wanted if wanted[:1] == "/" and url_has_allowed_host_and_scheme(wanted, None) else "/")
    words = {"title": title, "name_label": _("Name"), "password_label": _("Password"), "language": i18n.language()}
    return render(request, "entrance.html", {**words, "name": name, "problem": problem}, status=status)
