"""A set of files, their summaries and their findings, kept true through edits.

An edit summarises one file again. Another file is checked again only if its last check looked up
a name whose facts that edit changed. Not thread-safe.
"""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path
from typing import Final

from msgspec import Struct

from toolgun_glua.api.view import Api
from toolgun_glua.findings import Finding
from toolgun_glua.link.check import Check
from toolgun_glua.link.engine import Engine
from toolgun_glua.link.index import Index
from toolgun_glua.project import disk, layout, names
from toolgun_glua.project.cache import Cached, CacheFile, Snapshot
from toolgun_glua.project.loading import LoadGraph
from toolgun_glua.project.source import Checked, Placement, Source, Stamp
from toolgun_glua.realms import ALL, Realms
from toolgun_glua.rules import registry
from toolgun_glua.summary.build import body_of, refusal, summarise
from toolgun_glua.summary.model import Summary
from toolgun_glua.syntax.tree import Tree

_SETTLED_NS: Final = 2_000_000_000
"""A file changed more recently than this can change again without a new timestamp."""
_MANY_CHANGES: Final = 400
"""Above this many changed names, checking every file is quicker than finding which to check."""
_KEPT_TREES: Final = 4
_NOTHING: Final = Summary({}, [], b"")


class _Buffer(Struct):
    text: str
    disk: Stamp | None
    """The file as it was on disk when the editor last spoke."""
    superseded: bool = False


class Workspace:
    def __init__(
        self,
        roots: Sequence[Path],
        api: Api,
        *,
        cache: Path | None = None,
        libraries: Sequence[Path] = (),
    ) -> None:
        self.roots = [Path(os.path.abspath(root)) for root in roots]
        self._libraries = list(libraries)
        self._engine = Engine(api)
        self._mounts = disk.Mounts()
        self._sources: dict[str, Source] = {}
        self._buffers: dict[str, _Buffer] = {}
        self._trees: dict[Source, Tree] = {}
        self._index = Index()
        self._indexed = False
        self._graph: LoadGraph | None = None
        self._touched: set[str] = set()
        self._reloaded = False
        self._unsaved = False
        self._cache = CacheFile(cache, [str(it) for it, _ in self._scanned()]) if cache else None
        self._cached_conditions = ""
        if self._cache and (snapshot := self._cache.load()):
            self._restore(snapshot)

    # What the workspace is made of

    @property
    def api(self) -> Api:
        return self._engine.api

    def set_api(self, api: Api) -> None:
        if api is not self.api:
            unchanged = api.fingerprint == self.api.fingerprint
            self._engine = Engine(api)
            if not unchanged and not self._cached_conditions:
                self._forget_findings()

    def add_root(self, path: Path) -> None:
        if (root := Path(os.path.abspath(path))) not in self.roots:
            self.roots.append(root)

    def remove_root(self, path: Path) -> None:
        self.roots = [root for root in self.roots if root != Path(os.path.abspath(path))]

    def set_libraries(self, paths: Sequence[Path]) -> None:
        self._libraries = list(paths)

    def _scanned(self) -> list[tuple[Path, bool]]:
        """Each place to look for files, and whether findings are wanted there.

        A part of an addon is checked in the light of the whole addon.
        """
        around = [Path(mount[0]) for root in self.roots if (mount := self._mounts[root.parent])]
        context = dict.fromkeys([*around, *self._libraries])
        return [(root, True) for root in self.roots] + [(folder, False) for folder in context]

    def refresh(self) -> Iterator[tuple[int, int]]:
        """Bring the workspace up to date with the disk, yielding progress after each file read."""
        self._mounts = disk.Mounts()
        found: dict[str, tuple[str, bool]] = {}
        for root, reported in self._scanned():
            for path, key in disk.lua_files(root):
                found.setdefault(key, (path, reported))
        for key in self._sources.keys() - found.keys() - self._buffers.keys():
            self._remove(self._sources[key])
        changed = []
        for key, (path, reported) in found.items():
            source = self._sources.get(key) or self._add(Path(path), key)
            source.reported = reported or key in self._buffers
            if source.stamp is None or source.stamp != disk.stamp_of(path):
                changed.append(source)
        for done, source in enumerate(changed, 1):
            if self._sources.get(source.key) is source:
                self._load(source)
            yield done, len(changed)

    def set_buffer(self, path: Path, text: str) -> None:
        key = disk.key_of(path)
        self._buffers[key] = _Buffer(text, disk.stamp_of(path))
        source = self._sources.get(key) or self._add(path, key)
        source.reported = True
        self._update(source, text, keep_tree=True)

    def close_buffer(self, path: Path) -> None:
        key = disk.key_of(path)
        if self._buffers.pop(key, None) and (source := self._sources.get(key)):
            if path.exists() and any(path.is_relative_to(root) for root, _ in self._scanned()):
                self._load(source)
            else:
                self._remove(source)

    # Questions

    def files(self, under: Path | None = None) -> list[Path]:
        """The files for which findings are wanted."""
        sources: Iterable[Source] = self._reported()
        if under is not None:
            folder, key = Path(os.path.abspath(under)), disk.key_of(under)
            inside = key.rstrip(os.sep) + os.sep
            sources = (
                it
                for it in self._sources.values()
                if it.key == key
                or (it.reported and (it.key.startswith(inside) or it.path.is_relative_to(folder)))
            )
        return sorted(source.path for source in sources)

    def text(self, path: Path) -> str:
        """The text that the file's findings refer to. Empty if it cannot be read."""
        source = self.source(path)
        try:
            text = self._current_text(source)
        except disk.Refused:
            return ""
        self._update(source, text)
        return text

    def realms(self, path: Path) -> Realms:
        self._settle()
        placement = self.source(path).placement
        return placement.may if placement.known else 0

    def findings(self, path: Path) -> list[Finding]:
        source = self.source(path)
        self._settle()
        if source.checked is None:
            check = self.examine(source)
            findings = registry.check_file(check)
            source.checked = Checked(findings, "\n" + "\n".join(check.needs) + "\n")
            self._unsaved = True
        return source.checked.findings

    def stale(self) -> list[Path]:
        """The files whose findings have to be worked out again."""
        self._settle()
        return sorted(source.path for source in self._reported() if source.checked is None)

    def check_snippet(self, code: str, realms: Realms = 0) -> list[Finding]:
        with self._visitor(code, realms) as source:
            return registry.check_file(self.examine(source))

    def used_names(self) -> set[str]:
        return names.used(self._sources.values())

    def defined_names(self) -> set[str]:
        return names.defined(it for it in self._sources.values() if it.reported or it.place.root)

    # For the editor's queries

    def source(self, path: Path) -> Source:
        """The file at a path. One that the workspace has not met yet is read."""
        key = disk.key_of(path)
        source = self._sources.get(key) or self._add(Path(os.path.abspath(path)), key)
        if source.summary is _NOTHING:
            self._load(source)
        return source

    def sources(self) -> list[Source]:
        """All files, libraries too."""
        return [source for source in self._sources.values() if source.summary is not _NOTHING]

    def examine(self, source: Source) -> Check:
        return Check(source, body_of(source.summary), self._index, self._engine, self._settle())

    def tree(self, path: Path) -> Tree:
        """The file's syntax tree, with its terms."""
        source = self.source(path)
        if source not in self._trees:
            self._keep_tree(source, summarise(self.text(path), source.place.identity)[1])
        return self._trees[source]

    def _keep_tree(self, source: Source, tree: Tree) -> None:
        self._trees[source] = tree
        if len(self._trees) > _KEPT_TREES:
            del self._trees[next(iter(self._trees))]

    # Keeping files up to date

    def _reported(self) -> list[Source]:
        return [source for source in self.sources() if source.reported]

    def _add(self, path: Path, key: str) -> Source:
        place = layout.place(path, self._mounts.__getitem__)
        source = self._sources[key] = Source(path, key, place, _NOTHING)
        self._graph = None
        self._reloaded = True
        return source

    def _remove(self, source: Source) -> None:
        self._replace_summary(source, _NOTHING)
        del self._sources[source.key]
        self._graph = None
        self._reloaded = True

    def _current_text(self, source: Source) -> str:
        buffer = self._buffers.get(source.key)
        return buffer.text if buffer and not buffer.superseded else disk.read(source.path)

    def _load(self, source: Source) -> None:
        stamp = disk.stamp_of(source.path)
        if buffer := self._buffers.get(source.key):
            buffer.superseded = stamp is not None and stamp != buffer.disk
        try:
            self._update(source, self._current_text(source))
        except disk.Refused as refused:
            source.digest = b""
            self._replace_summary(source, refusal(str(refused)))
            return
        settled = stamp is not None and time.time_ns() - stamp.modified > _SETTLED_NS
        source.stamp = stamp if settled and not buffer else None
        self._unsaved = True

    def _update(self, source: Source, text: str, *, keep_tree: bool = False) -> None:
        digest = blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()
        if digest != source.digest:
            summary, tree = summarise(text, source.place.identity)
            source.digest, source.stamp = digest, None
            self._replace_summary(source, summary)
            if keep_tree:
                self._keep_tree(source, tree)

    def _replace_summary(self, source: Source, summary: Summary) -> None:
        if self._indexed:
            self._touched |= self._index.replace(source, source.summary.facts, summary.facts)
        if summary.loads != source.summary.loads:
            self._graph = None
            self._reloaded = True
        source.summary, source.checked = summary, None
        self._trees.pop(source, None)
        self._unsaved = True

    def _settle(self) -> LoadGraph:
        """Work out what the changes since the last question mean for the other files."""
        if not self._indexed:
            self._index.add_all(self._sources.values())
            self._indexed = True
        if self._cached_conditions:
            if self._cached_conditions != self.api.fingerprint:
                self._forget_findings()
            self._cached_conditions = ""
        if self._graph is None:
            self._graph = LoadGraph(self._sources.values())
        if self._reloaded:
            self._reloaded = False
            self._touched.add(LoadGraph.NEED)
            for source, placement in self._graph.placements().items():
                if placement != source.placement:
                    source.placement, source.checked = placement, None
                    self._touched.update(self._index.needs_of(source))
        if len(self._touched) > _MANY_CHANGES:
            self._forget_findings()
        elif self._touched:
            marks = [f"\n{name}\n" for name in self._touched]
            for source in self._sources.values():
                if source.checked and any(map(source.checked.needs.__contains__, marks)):
                    source.checked = None
        self._touched.clear()
        return self._graph

    def _forget_findings(self) -> None:
        for source in self._sources.values():
            source.checked = None

    @contextmanager
    def _visitor(self, code: str, realms: Realms) -> Iterator[Source]:
        """A file that sees the workspace while the workspace takes no notice of it."""
        self._settle()
        place = layout.place(Path("snippet.lua"), lambda _: None)
        summary, _ = summarise(code, place.identity)
        placement = Placement(realms or ALL, realms, known=True, loaded=True, sent=True)
        source = Source(Path("snippet.lua"), "", place, summary, placement=placement)
        self._index.replace(source, {}, summary.facts)
        try:
            yield source
        finally:
            self._index.replace(source, summary.facts, {})

    # Keeping results between runs

    def _restore(self, snapshot: Snapshot) -> None:
        for cached in snapshot.files:
            path, key = Path(os.fsdecode(cached.path)), os.fsdecode(cached.key)
            place = layout.place(path, self._mounts.__getitem__)
            if place != cached.place:
                self._sources.clear()
                return
            self._sources[key] = Source(
                path,
                key,
                place,
                cached.summary,
                cached.digest,
                cached.stamp,
                False,
                cached.placement,
                cached.checked,
            )
        self._index.add_all(self._sources.values())
        self._indexed = True
        self._cached_conditions = snapshot.conditions

    def save_cache(self) -> None:
        if self._cache and self._unsaved:
            self._settle()
            files = [
                Cached(
                    os.fsencode(it.path),
                    os.fsencode(it.key),
                    it.place,
                    it.summary,
                    it.digest,
                    it.stamp,
                    it.placement,
                    it.checked,
                )
                for it in self.sources()
            ]
            self._cache.save(Snapshot(self.api.fingerprint, files))
            self._unsaved = False
