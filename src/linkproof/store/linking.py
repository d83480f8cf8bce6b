"""Auto-linking with history: plan, apply and undo. The command line and the service both call these."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from os import PathLike

from django.db import Error
from django.db.models import Count
from django.utils import timezone

from linkproof.autolink import dictionary as dictionary_file
from linkproof.autolink import plan_file, planner
from linkproof.autolink.atlas import Atlas, Audited
from linkproof.autolink.content import AlteredError, ContentStore, PageError, Skipped
from linkproof.autolink.dictionary import Dictionary, Term
from linkproof.autolink.log import Done
from linkproof.autolink.plan import Change, Choice, Plan, Progress, Stop
from linkproof.autolink.targets import internal, page_key
from linkproof.errors import CancelledError, InputError
from linkproof.i18n import _
from linkproof.store import config, dictionary, edits, history
from linkproof.store.kill_switch import KilledError, KillSwitch
from linkproof.store.models import Edit, EditBatch, InsertedLink, ProposedLink, Site
from linkproof.store.models.edits import EditState, Outcome
from linkproof.store.packing import Packer


def atlas_of(site: Site | None, address: str | None = None) -> Atlas:
    """`address` stands in for the site's own until it has an audit."""
    columns = ("url", "indexable", "title", "h1", "lang", "inlinks")
    rows = history.known_pages(site).values_list(*columns).iterator() if site else ()
    latest = {
        url: Audited(url, live, title or "", h1 or "", lang or "", inlinks)
        for url, live, title, h1, lang, inlinks in rows
    }
    return Atlas(history.address(site) if site and (latest or not address) else address, latest.values())


class Linker:
    """One open content store, and the site that it publishes if that is known.

    Each method raises `CancelledError` soon after `stop` says so, and calls `progress(done, total)` for each page.
    """

    def __init__(
        self,
        store: ContentStore,
        site: Site | None,
        *,
        address: str | None = None,
        user: str = "",
        stop: Stop = lambda: False,
        progress: Progress = lambda done, total: None,
    ) -> None:
        self.store, self.site, self.user, self.stop, self.progress = store, site, user, stop, progress
        self._address = address or store.site
        #: What the last `apply` or `undo` did, also if it then raised.
        self.done = Done()
        self.kill_switch = KillSwitch(site)

    @cached_property
    def atlas(self) -> Atlas:
        return atlas_of(self.site, self._address)

    @cached_property
    def _live(self) -> Callable[[str], str]:
        """Checks a target, against the audit if there is one."""
        if self.site and self.atlas.pages:
            return cache(dictionary.Targets(self.site).require)
        return cache(lambda target: internal(target, self.atlas.site))

    def plan(self, file: str | PathLike[str] | None = None) -> Plan:
        """From a dictionary file, or else the site's stored dictionary. Nothing is written."""
        terms, dead = (dictionary_file.read(file, self.atlas.site, self._live), []) if file else self._stored_terms()
        plan = Plan(store=self.store.address, no_terms=True)
        if terms:
            settings = {**config.DEFAULTS, **config.stored(self.site)}
            rejected = ProposedLink.objects.filter(store=self.store.address).exclude(rejected_at=None)
            plan = planner.make(
                self.store,
                Dictionary(terms, self.atlas.site),
                self.atlas,
                limits=planner.Limits(settings["auto_linking_max_per_page"], settings["auto_linking_max_per_target"]),
                inserted=edits.inserted(self.store, self.atlas.site),
                rejected=edits.by_page(rejected.values_list("page", "target").iterator(), self.atlas.site),
                stop=self.stop,
                progress=self.progress,
            )
        plan.skipped[:0] = dead
        return plan

    def _stored_terms(self) -> tuple[list[Term], list[Skipped]]:
        """A target that has died since its term was saved must not hold up the others."""
        if self.site is None:
            raise InputError(_("Give a dictionary with --dictionary FILE, or a site that has one with --site URL."))
        terms, dead = [], []
        for row in dictionary.terms(self.site).filter(is_active=True).reverse().iterator():
            try:
                terms.append(Term(row.term, self._live(row.target_url), tuple(row.forms)))
            except InputError as error:
                dead.append(Skipped(row.term, str(error)))
        return terms, dead

    def read_plan(self, file: str | PathLike[str]) -> Plan:
        return self.review(plan_file.read(file, self.atlas.site, self._live))

    def review(self, choices: Iterable[Choice]) -> Plan:
        """A plan of exactly these links, less those on pages that have changed and those to pages that have died."""
        dead = []

        def alive() -> Iterator[Choice]:
            for choice in choices:
                try:
                    self._live(choice.link.target)
                except InputError as error:
                    dead.append(Skipped(choice.page, str(error)))
                else:
                    yield choice

        inserted = edits.inserted(self.store, self.atlas.site)
        plan = planner.review(
            self.store, alive(), self.atlas, inserted=inserted, stop=self.stop, progress=self.progress
        )
        plan.skipped[:0] = dead
        return plan

    def apply(self, plan: Plan) -> Done:
        """Raises `KilledError` when the kill switch is on, before the first edit or between two."""
        self.done = Done()
        self.kill_switch.heed()
        if not plan.changes:
            return self.done
        with edits.editing(self.store):
            batch = EditBatch.objects.create(site=self.site, store=self.store.address, applied_by=self.user)
            self.done.batch, outcome = batch.id, Outcome.FAILED
            try:
                for group in edits.in_groups(plan.changes):
                    self._edit(batch, group, len(plan.changes))
                outcome = Outcome.COMPLETED
            except (CancelledError, KeyboardInterrupt, KilledError) as error:
                outcome = Outcome.KILL_SWITCH if isinstance(error, KilledError) else Outcome.CANCELLED
                raise
            finally:
                with suppress(Error):  # on a full disk; undo needs only the edits
                    EditBatch.objects.filter(id=batch.id).update(outcome=outcome.value, finished_at=timezone.now())
        return self.done

    def _heed_stop(self, total: int) -> None:
        self.progress(self.done.pages + len(self.done.skipped), total)
        if self.stop():
            raise CancelledError(_("Cancelled. Every page is whole."))

    def _is_orphan(self, target: str) -> bool:
        page = self.atlas.pages.get(page_key(target, self.atlas.site) or "") if self.atlas.pages else None
        return page is not None and not page.inlinks

    def _edit(self, batch: EditBatch, changes: Sequence[Change], total: int) -> None:
        """An edit whose write fails in some unknown way stays pending, for the page itself to tell."""
        numbers = edits.journal(batch, changes, self._is_orphan)
        made, never_made = [], set(numbers)
        try:
            for number, change in zip(numbers, changes, strict=True):
                self._heed_stop(total)
                self.kill_switch.heed()
                never_made.remove(number)
                try:
                    self.store.write(change.document(), change.edited())
                except PageError as error:
                    never_made.add(number)
                    self.done.skipped.append(Skipped(change.page.name, str(error)))
                    continue
                except AlteredError as error:
                    self._count(len(change.links))
                    edits.correct(number, error.saved)
                    made.append(number)
                    raise
                self._count(len(change.links))
                made.append(number)
        finally:
            edits.settle(made, sorted(never_made))

    def _count(self, links: int) -> None:
        self.done.pages += 1
        self.done.links += links

    def undoable(self, number: int | None = None) -> EditBatch | None:
        """That batch, or else the last apply that changed something and was not undone."""
        with edits.editing(self.store):
            rows = edits.batches(store=self.store.address)
            if number is None:
                return rows.filter(undone_at=None).first()
            if (batch := rows.filter(id=number).first()) is None:
                message = _("This content has no batch {id}. `linkproof autolink log` lists the batches.")
                raise InputError(message.format(id=number))
            return batch

    def undo(self, batch: EditBatch) -> Done:
        """Restore each page that still is what we wrote. The kill switch does not stop this."""
        self.done = Done(batch=batch.id)
        with edits.editing(self.store):
            written = Edit.objects.filter(batch=batch, batch__store=self.store.address, state=EditState.WRITTEN)
            numbers = list(written.order_by("id").values_list("id", flat=True))
            for group in edits.in_groups(numbers):
                self._take_back(group, len(numbers))
            EditBatch.objects.filter(id=batch.id).update(undone_at=timezone.now(), undone_by=self.user)
        return self.done

    def _take_back(self, numbers: Sequence[int], total: int) -> None:
        links = InsertedLink.objects.filter(edit__in=numbers).values_list("edit").annotate(Count("id"))
        counts, restored, unpack = dict(links), [], Packer().unpack
        try:
            for edit in Edit.objects.filter(id__in=numbers).order_by("id"):
                self._heed_stop(total)
                try:
                    self._restore(edit.page, unpack(edit.before), unpack(edit.after))
                except PageError as error:
                    self.done.skipped.append(Skipped(edit.name, str(error)))
                else:
                    self._count(counts[edit.id])
                    restored.append(edit.id)
        finally:
            edits.mark(restored, EditState.UNDONE)

    def _restore(self, page: str, before: bytes, after: bytes) -> None:
        document = self.store.read(page)
        if document.data == after:
            self.store.write(document, before)
        elif document.data != before:  # or an undo was killed just after it wrote
            raise PageError(_("It has been edited since, so it was left alone."))
