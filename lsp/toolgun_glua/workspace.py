"""A set of files, their summaries and their findings, kept true through edits.

An edit summarises one file again, and outdates only the findings that depend on it.
Not thread-safe.
"""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, Final, TypeVar

from msgspec import Struct

from toolgun_glua.api.view import Api
from toolgun_glua.assets import Assets
from toolgun_glua.findings import Finding
from toolgun_glua.link.check import Check
from toolgun_glua.link.engine import Engine
from toolgun_glua.project import ahead, disk, game_lua, layout, names
from toolgun_glua.project.cache import CacheFile, Snapshot
from toolgun_glua.project.joined import NOTHING, Joined
from toolgun_glua.project.loading import LoadGraph
from toolgun_glua.project.source import Checked, Placement, Source, Stamp
from toolgun_glua.project.survey import Survey, scanned
from toolgun_glua.project.texts import Texts
from toolgun_glua.realms import ALL, Realms
from toolgun_glua.rules import missing_asset, registry
from toolgun_glua.settings import comments, verdict
from toolgun_glua.settings.model import Policy
from toolgun_glua.summary.build import body_of, refusal, summarise
from toolgun_glua.summary.model import Body, Summary
from toolgun_glua.syntax.tree import Tree

_SETTLED_NS: Final = 2_000_000_000
"""A file changed more recently than this can change again without a new timestamp."""
_KEPT_TREES: Final = 4
_KEPT_BODIES: Final = 8
_KEPT_CHARACTERS: Final = 8_000_000

T = TypeVar("T")


class _Buffer(Struct):
    text: str
    disk: Stamp | None
    """The file as it was on disk when the editor last spoke."""
    superseded: bool = False


def _folded(path: Path) -> str:
    return os.path.normcase(str(path))


def _in_order(paths: Iterable[Path]) -> list[Path]:
    """As `sorted` has them, in a tenth of its time."""
    return sorted(paths, key=lambda path: _folded(path).replace(os.sep, "\0"))


class Workspace:
    def __init__(
        self,
        roots: Sequence[Path],
        api: Api,
        *,
        cache: Path | None = None,
        libraries: Sequence[Path] = (),
        assets: Assets | None = None,
    ) -> None:
        """`libraries` are read but not checked. The game's own Lua may be one of them."""
        self.roots = [Path(os.path.abspath(root)) for root in roots]
        self.names_in_api: frozenset[str] = frozenset()
        """The `defined_names` that the API is known to allow for. Whoever builds it notes them."""
        self._libraries = list(libraries)
        self._assets = assets
        self._engine = Engine(api)
        self._survey = Survey()
        self._joined = Joined()
        self._buffers: dict[str, _Buffer] = {}
        self._trees: dict[Source, Tree] = {}
        self._bodies = lru_cache(_KEPT_BODIES)(lambda encoded: body_of(Summary({}, [], encoded)))
        self._derived: dict[Source, dict[object, Any]] = {}
        self._defined = names.Defined()
        self._texts = Texts(_KEPT_CHARACTERS)
        self._game: dict[Path, list[Source]] = {}
        self._game_fingerprint = ""
        self._unsaved = False
        self._cache_folder = cache
        self._cache = self._restore(cache) if cache else None

    # What the workspace is made of

    @property
    def api(self) -> Api:
        return self._engine.api

    def set_api(self, api: Api) -> None:
        if api is not self.api:
            self._engine, self.names_in_api = Engine(api), frozenset()

    def add_root(self, path: Path) -> None:
        if (root := Path(os.path.abspath(path))) not in self.roots:
            self.roots.append(root)

    def remove_root(self, path: Path) -> None:
        self.roots = [root for root in self.roots if root != Path(os.path.abspath(path))]

    def refresh(self) -> Iterator[tuple[int, int]]:
        """Bring files and settings up to date with the disk, yielding progress after each read."""
        last = self._survey
        opened = [it.path for key in self._buffers if (it := self._joined.sources.get(key))]
        self._survey = Survey(self.roots, self._libraries, last, opened)
        found = self._survey.files
        self._drop_misplaced(files_changed=found.keys() != last.files.keys())
        changed = []
        for key, (path, reported) in found.items():
            source = self._joined.sources.get(key) or self._add(Path(path), key)
            source.reported = reported or key in self._buffers
            if source.stamp is None or source.stamp != disk.stamp_of(path):
                changed.append(source)
        if self._survey.settings_changed:
            for source in self._joined.sources.values():
                source.policy = None
        for done, (source, made) in enumerate(ahead.with_help(changed), 1):
            if self._joined.sources.get(source.key) is source and not self._load(source, made):
                self._remove(source)
            yield done, len(changed)
        yield from self._refresh_game()
        if self._assets:
            missing_asset.refresh(self._assets, self._own())

    def set_buffer(self, path: Path, text: str) -> None:
        key = disk.key_of(path)
        self._buffers[key] = _Buffer(text, disk.stamp_of(path))
        source = self._joined.sources.get(key) or self._add(Path(os.path.abspath(path)), key)
        source.reported = not source.from_game
        source.stamp = None
        self._update(source, text, keep_tree=True)

    def close_buffer(self, path: Path) -> None:
        key = disk.key_of(path)
        if self._buffers.pop(key, None) and (source := self._joined.sources.get(key)):
            inside = any(source.path.is_relative_to(folder) for folder in self._survey.folders)
            source.reported = any(source.path.is_relative_to(root) for root in self.roots)
            if not ((inside or source.from_game) and self._load(source)):
                self._remove(source)

    # Questions

    def files(self, under: Path | None = None) -> list[Path]:
        """The files for which findings are wanted, with any settings files that have mistakes."""
        sources: Iterable[Source] = self._reported()
        settings = [it.path for it in self._survey.faulty_settings()]
        if under is not None:
            folder, key = Path(os.path.abspath(under)), disk.key_of(under)
            inside, named_inside = (it.rstrip(os.sep) + os.sep for it in (key, _folded(folder)))
            sources = [
                it
                for it in sources
                if it.key.startswith(inside) or (_folded(it.path) + os.sep).startswith(named_inside)
            ]
            if not sources and (named := self._joined.sources.get(key)) and not named.from_game:
                sources = [named]
            # A mistake in the settings above a folder bears on it too.
            settings = [
                it
                for it in settings
                if it.is_relative_to(folder) or (sources and folder.is_relative_to(it.parent))
            ]
        return _in_order([*(source.path for source in sources), *settings])

    def excluded(self) -> list[Path]:
        """The files under the roots that the settings leave out."""
        return [it.path for it in self.sources() if it.reported and self._policy(it).excluded]

    def is_settings(self, path: Path) -> bool:
        return path in self._survey.settings

    def text(self, path: Path) -> str:
        """The text that the file's findings refer to. Empty if it cannot be read."""
        if self.is_settings(path):
            return self._survey.settings[path].text
        source = self.source(path)
        if (kept := self._texts.get(source)) is not None:
            return kept
        try:
            text = self._current_text(source)
        except disk.Refused:
            return ""
        self._update(source, text)
        self._texts.keep(source, text)
        return text

    def realms(self, path: Path) -> Realms:
        if self.is_settings(path):
            return 0
        source = self.source(path)
        self._settle()
        return source.placement.may if source.placement.known else 0

    def realms_by_path(self, path: Path) -> Realms:
        """Where a file would run that is not written yet."""
        place = layout.place(path, self._survey.mounts.__getitem__)
        return place.entry or place.convention

    def findings(self, path: Path) -> list[Finding]:
        if self.is_settings(path):
            return self._survey.settings[path].problems
        source = self.source(path)
        policy = self._policy(source)
        if policy.excluded or source.from_game:
            return []
        self._settle()
        checked = self._joined.verified(source)
        if checked is None or checked.policy != policy:
            check = self.examine(source)
            try:
                findings = verdict.apply(registry.check_file(check), check, policy)
            except Exception as error:
                findings = [registry.unchecked(error)]
            needs = "\n" + "\n".join(check.needs) + "\n"
            checked = source.checked = Checked(findings, needs, policy)
            self._unsaved = True
        return checked.findings

    def stale(self) -> list[Path]:
        """The files whose findings have to be worked out again."""
        self._settle()
        self._joined.verify_all()
        return _in_order(
            it.path for it in self._reported() if not it.checked or it.checked.policy != it.policy
        )

    def check_snippet(self, code: str, realms: Realms = 0) -> list[Finding]:
        policy = self._survey.policy((self.roots or [Path()])[0] / "snippet.lua")
        with self._visitor(code, realms) as source:
            check = self.examine(source)
            return verdict.apply(registry.check_file(check), check, policy)

    def used_names(self) -> set[str]:
        return names.used(self._own())

    def defined_names(self) -> frozenset[str]:
        """The same object for as long as no file's definitions change."""
        return self._defined.update(it for it in self._own() if it.reported or it.place.root)

    # For the editor's queries

    def source(self, path: Path) -> Source:
        """The file at a path. One that the workspace has not met yet is read."""
        key = self._survey.key_of(path)
        source = self._joined.sources.get(key) or self._add(Path(os.path.abspath(path)), key)
        if source.summary is NOTHING:
            self._load(source)
        return source

    def sources(self) -> list[Source]:
        """All files, libraries too."""
        return [it for it in self._joined.sources.values() if it.summary is not NOTHING]

    def examine(self, source: Source) -> Check:
        graph = self._settle()
        check = Check(source, self.body(source), self._joined.index, self._engine, graph)
        check.assets = self._assets
        return check

    def body(self, source: Source) -> Body:
        """The file's decoded body. It is shared, so it must not be changed."""
        return self._bodies(source.summary.body)

    def derived(self, source: Source, compute: "Callable[[Workspace, Source], T]") -> T:
        """What `compute` makes of this one file, kept until the file changes."""
        if compute not in self._derived.get(source, ()):
            result = compute(self, source)
            self._derived.setdefault(source, {})[compute] = result
        kept: T = self._derived[source][compute]
        return kept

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

    def _own(self) -> list[Source]:
        return [source for source in self.sources() if not source.from_game]

    def _reported(self) -> list[Source]:
        return [it for it in self.sources() if it.reported and not self._policy(it).excluded]

    def _policy(self, source: Source) -> Policy:
        if source.policy is None:
            source.policy = self._survey.policy(source.path)
        return source.policy

    def _settle(self) -> LoadGraph:
        content = self._assets.fingerprint if self._assets else ""
        return self._joined.settle(self.api.fingerprint + self._game_fingerprint + content)

    def _drop_misplaced(self, *, files_changed: bool) -> None:
        """Remove what is gone, and what has to be added anew because it has another place now.

        A folder can become an addon or a gamemode, and Windows can change a name's letter case.
        """
        found, mount_of = self._survey.files, self._survey.mounts.__getitem__
        for source in list(self._joined.sources.values()):
            buffer = self._buffers.get(source.key)
            if source.key not in found:
                if not buffer and not source.from_game:
                    self._remove(source)
            elif (
                source.from_game
                or (not buffer and str(source.path) != found[source.key][0])
                or (files_changed and source.place != layout.place(source.path, mount_of))
            ):
                self._remove(source)

    def _refresh_game(self) -> Iterator[tuple[int, int]]:
        """The game's files are read once: they change only when Steam updates the game."""
        own = self._own() if self._survey.game else []
        stock = []
        for folder in game_lua.applicable(self._survey.game, own):
            if folder not in self._game:
                self._game[folder] = yield from game_lua.load(folder, self._cache_folder)
            stock += game_lua.not_replaced(self._game[folder], self._own(), self._survey.files)
        if set(stock) != {it for it in self._joined.sources.values() if it.from_game}:
            for source in stock:
                if (met := self._joined.sources.get(source.key)) and not met.from_game:
                    self._remove(met)
            self._joined.set_game(stock)
        self._game_fingerprint = game_lua.fingerprint(stock)

    def _add(self, path: Path, key: str) -> Source:
        source = Source(path, key, layout.place(path, self._survey.mounts.__getitem__), NOTHING)
        self._joined.add(source)
        return source

    def _remove(self, source: Source) -> None:
        self._joined.remove(source)
        self._texts.forget(source)
        self._trees.pop(source, None)
        self._derived.pop(source, None)
        self._unsaved = True
        if source.from_game:
            self._game.clear()

    def _current_text(self, source: Source) -> str:
        buffer = self._buffers.get(source.key)
        return buffer.text if buffer and not buffer.superseded else disk.read(source.path)

    def _load(self, source: Source, made: ahead.Made | None = None) -> bool:
        """False if the file is gone."""
        stamp = disk.stamp_of(source.path)
        if buffer := self._buffers.get(source.key):
            buffer.superseded = stamp is not None and not stamp.same_write(buffer.disk)
        try:
            self._update(source, self._current_text(source), made)
        except disk.Refused as refused:
            source.digest, source.stamp, source.comments = b"", None, None
            self._replace_summary(source, refusal(str(refused)))
            return not isinstance(refused, disk.Vanished)
        settled = stamp is not None and time.time_ns() - stamp.modified > _SETTLED_NS
        stamp = stamp if settled and not buffer else None
        self._unsaved |= stamp != source.stamp
        source.stamp = stamp
        return True

    def _update(
        self, source: Source, text: str, made: ahead.Made | None = None, *, keep_tree: bool = False
    ) -> None:
        digest = disk.digest_of(text)
        if digest != source.digest:
            tree = None
            if made is None or made.digest != digest:
                made, tree = ahead.make(text, digest, source.place.identity)
            source.digest, source.stamp, source.comments = digest, None, made.comments
            self._replace_summary(source, made.summary)
            if keep_tree and tree:
                self._keep_tree(source, tree)

    def _replace_summary(self, source: Source, summary: Summary) -> None:
        self._joined.replace(
            source, game_lua.cut_down(source, summary) if source.from_game else summary
        )
        self._trees.pop(source, None)
        self._derived.pop(source, None)
        self._unsaved = True

    @contextmanager
    def _visitor(self, code: str, realms: Realms) -> Iterator[Source]:
        """A file that sees the workspace while the workspace takes no notice of it."""
        self._settle()
        place = layout.place(Path("snippet.lua"), lambda _: None)
        summary, tree = summarise(code, place.identity)
        placement = Placement(realms or ALL, realms, known=True, loaded=True, sent=True)
        source = Source(Path("snippet.lua"), "", place, summary, placement=placement)
        source.comments = comments.read(tree.tokens)
        self._joined.index.replace(source, {}, summary.facts)
        try:
            yield source
        finally:
            self._joined.index.replace(source, summary.facts, {})

    # Keeping results between runs

    def _restore(self, folder: Path) -> CacheFile:
        # Named for the outermost folders, so that checks of one addon's parts share their work.
        folders = scanned(self.roots, self._survey.mounts)
        outermost = set(folders)
        cache = CacheFile(folder, [str(it) for it in folders if outermost.isdisjoint(it.parents)])
        if snapshot := cache.load():
            self._joined = Joined(snapshot.sources(), snapshot.conditions)
        return cache

    def save_cache(self) -> None:
        if self._cache and self._unsaved:
            self._settle()
            self._joined.verify_all()
            self._cache.save(Snapshot.of(self._joined.conditions, self._own()))
            self._unsaved = False
