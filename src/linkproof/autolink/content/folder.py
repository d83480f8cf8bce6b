"""A folder of Markdown and HTML files."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from linkproof.autolink.content import (
    Access,
    ChangedError,
    ContentStore,
    Document,
    PageError,
    Skipped,
    Syntax,
    fingerprint,
)
from linkproof.errors import InputError, OutputError
from linkproof.i18n import _
from linkproof.net.messages import MAX_HTML
from linkproof.page.prose import encoding_of

_SYNTAXES = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), Syntax.MARKDOWN),
    **dict.fromkeys((".html", ".htm"), Syntax.HTML),
}
_NOT_CONTENT = frozenset({"node_modules", "_site", "_layouts", "_includes"})
# In a whole project, only this folder holds pages: the rest is themes and output.
_PROJECTS = {
    "content": ("hugo.toml", "hugo.yaml", "hugo.json", "config.toml", "config.yaml", "config/_default"),
    "docs": ("mkdocs.yml", "mkdocs.yaml", "docusaurus.config.js", "docusaurus.config.ts"),
}


class Folder(ContentStore):
    def __init__(self, place: str, access: Access) -> None:
        try:
            os.scandir(place).close()
            root = Path(place).resolve()
            for name, signs in _PROJECTS.items():
                if (root / name).is_dir() and any((root / sign).exists() for sign in signs):
                    root = root if (root / name).is_symlink() else root / name
                    break
        except OSError as error:
            raise InputError(_("Cannot read {path}: {reason}.").format(path=place, reason=error.strerror)) from error
        if not str(root).isprintable():
            raise InputError(_("The path {path} holds characters that cannot be shown.").format(path=root))
        self._root, self.address = root, f"folder:{root}"

    def documents(self) -> Iterator[Document | Skipped]:
        pages: list[str] = []
        errors: list[OSError] = []
        for parent, folders, names in os.walk(self._root, onerror=errors.append):
            folders[:] = sorted(name for name in folders if name[0] != "." and name not in _NOT_CONTENT)
            prefix = "".join(f"{part}/" for part in Path(parent).relative_to(self._root).parts)
            pages += [prefix + name for name in sorted(names) if name[0] != "." and _syntax(name)]
        self.total = len(pages) + len(errors)
        yield from (Skipped(_spelt(error.filename), str(_unreadable(error))) for error in errors)
        for page in pages:
            try:
                yield self._read(page)
            except PageError as error:
                yield Skipped(_spelt(page), str(error))

    def read(self, page: str) -> Document:
        self._file(page)
        return self._read(page)

    def _file(self, page: str) -> Path:
        """A page's name may come from a plan that someone edited."""
        file = self._root / page
        inside = page.isprintable() and file.is_relative_to(self._root) and os.path.realpath(file) == str(file)
        if not inside or not _syntax(page):
            raise PageError(_("It is not a Markdown or HTML file inside the folder."))
        return file

    def _read(self, page: str) -> Document:
        syntax, file = _syntax(page), f"{self._root}/{page}"  # a `Path` costs as much as the reading
        try:
            status = os.lstat(file)
            if not syntax or not stat.S_ISREG(status.st_mode):
                raise PageError(_("It is a symbolic link or a special file."))
            if status.st_size > MAX_HTML:
                raise PageError(_("It is larger than {size} MB.").format(size=MAX_HTML // 1_000_000))
            if not page.isprintable():
                raise PageError(_("Its name holds characters that cannot be shown."))
            with open(file, "rb", buffering=0) as stream:  # noqa: PTH123
                data = stream.readall()
        except OSError as error:
            raise _unreadable(error) from error
        # In Markdown, a `meta` tag is an example and declares nothing.
        sample = data.replace(b"charset", b"") if syntax is Syntax.MARKDOWN else data
        encoding = "utf-8" if syntax is Syntax.MARKDOWN and data.isascii() else encoding_of(sample)
        return Document(
            id=page,
            name=page,
            syntax=syntax,
            data=data,
            encoding=encoding,
            version=fingerprint(data),
            path=page,
            root=self._root.name,
        )

    def write(self, document: Document, data: bytes) -> None:
        file = self._file(document.id)
        draft = _draft(file)
        try:
            status = file.stat()
            draft.unlink(missing_ok=True)
            with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as stream:
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            _copy_permissions(file, status, draft)
            # Last of all, so that an editor's save has the shortest time in which to slip in.
            if self._read(document.id).version != document.version:
                raise ChangedError
            draft.replace(file)
        except OSError as error:
            if isinstance(error, FileNotFoundError):
                raise ChangedError from error
            message = _("Cannot write to {path}: {reason}.").format(path=file, reason=error.strerror)
            raise OutputError(message) from error
        finally:
            with suppress(OSError):
                draft.unlink()

    def tidy(self, page: str) -> None:
        with suppress(OSError, PageError):
            _draft(self._file(page)).unlink()


def _syntax(name: str) -> Syntax | None:
    return _SYNTAXES.get(name[name.rfind(".") :].lower())


def _spelt(name: str) -> str:
    """A file's name need not be valid text."""
    return os.fsencode(name).decode(errors="replace")


def _draft(file: Path) -> Path:
    return file.with_name(f".linkproof-{fingerprint(file.name.encode())}")


def _unreadable(error: OSError) -> PageError:
    return PageError(_("It cannot be read: {reason}.").format(reason=error.strerror))


def _copy_permissions(file: Path, status: os.stat_result, draft: Path) -> None:
    if hasattr(os, "chown"):
        for owner in (-1, status.st_uid):  # anyone may keep the group; only root may keep another's ownership
            with suppress(PermissionError):
                os.chown(draft, owner, status.st_gid)
    if hasattr(os, "listxattr"):  # access control lists
        with suppress(OSError):
            for name in os.listxattr(file):
                os.setxattr(draft, name, os.getxattr(file, name))
    draft.chmod(stat.S_IMODE(status.st_mode))
