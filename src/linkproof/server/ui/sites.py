"""The list of sites, and adding or removing one."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.http import require_POST

from linkproof.audit.conventions import is_local
from linkproof.errors import InputError
from linkproof.server import access, actions
from linkproof.server.ui import advice, reading
from linkproof.server.ui.screens import screen, show, telling
from linkproof.store import config, scheduling, standings
from linkproof.store.models import User


@screen
def index(request: HttpRequest, user: User) -> HttpResponse:
    problem = ""
    if request.method == "POST":
        try:
            site = actions.add_site(user, request.POST.get("url", ""), allow_private="allow_private" in request.POST)
        except InputError as error:
            problem = str(error)
        else:
            if is_local(site.url) and not site.allow_private:
                messages.warning(request, advice.for_private_address())
            return redirect("overview", site.id)
    sheet = reading.paged(request, access.sites(user).order_by("key"))
    sites = list(sheet)
    return show(
        request,
        user,
        "sites",
        sheet=sheet,
        standings=standings.of(sites),
        next_crawls=scheduling.next_crawls(sites, timezone.now()),
        switches=config.by_site(sites, ["enabled"]),
        problem=problem,
    )


@require_POST
@screen
def remove(request: HttpRequest, user: User, site_id: int) -> HttpResponse:
    with telling(request):
        actions.remove_unused_site(user, site_id)
    return redirect("sites")
