"""Whatever was listed, resolved or cut into before, the answers are those of a fresh start."""

import itertools
import os
import random
import re

import pytest
from msgspec.structs import replace

from tests.glua.fixture import load
from tests.glua.test_incremental import FILES, LINES, results
from tests.support import write
from toolgun_glua.project import disk as disk_module
from toolgun_glua.project.pausing import TakesLong, never
from toolgun_glua.queries import members, uses
from toolgun_glua.queries.navigation import definition, references
from toolgun_glua.queries.rename import Unsafe, rename
from toolgun_glua.text import LineIndex

MORE_LINES = (
    'Shop["Buy"]("é😀", Shop.Buy)',
    "local till = Shop till.Buy(till.Price)",
    "function ENT:Buy(buyer) buyer:Buy() end",
    'function ENT:SetupDataTables() self:NetworkVar("Int", 0, "Fuel") self:GetFuel() end',
    'Entity(1):SendLua("Shop.Buy(1) Helper()")',
    'RunString("Shop.BuyAll()")',
    "print(Shop.Buy 1 Helper",
    "---@class Till\n---@field private Price number\nStore = {}",
)
A, B = "lua/autorun/a.lua", "lua/shop/b.lua"


class Disk:
    """Dates each write long ago, so that its timestamps are trusted, as on a real disk in time."""

    def __init__(self, root):
        self.root, self._times = root, itertools.count(1_000_000)

    def put(self, name, text):
        path = self.root / name
        if text is None:
            path.unlink(missing_ok=True)
        else:
            write(self.root, {name: text})
        for it in (path, *path.parents):
            if it.exists() and it.is_relative_to(self.root):
                os.utime(it, (next(self._times),) * 2)


def answers(workspace, path):
    def placed(site):
        if site.line >= 0:
            lines = LineIndex(workspace.text(site.source.path))
            assert (site.line, site.column) == lines.position(site.start)
        return site.source.path, site.start, site.end, site.role, site.sure

    for word in re.finditer(r"[A-Za-z]\w+", workspace.text(path)):
        for query in (references, definition):
            yield list(map(placed, query(workspace, path, word.start())))
        try:
            yield rename(workspace, path, word.start(), "SetOther")
        except Unsafe as refusal:
            yield str(refusal)


def scramble(chance, texts):
    name = chance.choice(FILES)
    lines = texts[name]
    if lines and chance.random() < 0.4:
        lines.pop(chance.randrange(len(lines)))
    else:
        lines.insert(chance.randint(0, len(lines)), chance.choice([*LINES, *MORE_LINES * 3]))
    return name, "\n".join(lines)


def start(root, chance):
    disk, texts = Disk(root), {it: chance.sample([*LINES[:20], *MORE_LINES], 4) for it in FILES}
    for name, lines in texts.items():
        disk.put(name, "\n".join(lines))
    return disk, texts, load(root)


def listed_with_pay(root, other_text):
    """A defines `Pay`, and the uses in it and in B have been listed."""
    disk = Disk(root)
    disk.put(A, "function Pay() end")
    disk.put(B, other_text)
    workspace = load(root)
    list(uses.prepare(workspace))
    return disk, workspace


def at_each_pause(prepare, change):
    """Workspaces that meet the change in their first pause, in their second, and so on."""
    for turn in itertools.count():
        workspace, pauses = prepare(), itertools.count()

        def cut_in(workspace=workspace, pauses=pauses, turn=turn):
            if next(pauses) == turn:
                workspace.pause = never
                change(workspace)
                workspace.pause = cut_in

        workspace.pause = cut_in
        yield workspace
        if next(pauses) <= turn:
            assert turn > 1
            return


@pytest.mark.parametrize("seed", range(8))
def test_after_edits(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(members, "_MANY_TERMS", 1)
    chance = random.Random(seed)
    disk, texts, workspace = start(tmp_path, chance)
    for _ in range(12):
        name, text = scramble(chance, texts)
        disk.put(name, text)
        if (way := chance.random()) < 0.5:
            workspace.set_buffer(tmp_path / name, text)
        else:
            disk.put(name, None if way > 0.85 else text)
            workspace.close_buffer(tmp_path / name)
            list(workspace.refresh())
        path = chance.choice(workspace.files())
        if chance.random() < 0.7:
            list(uses.prepare(workspace))
            list(members.prepare(workspace, path))
        assert list(answers(workspace, path)) == list(answers(load(tmp_path), path))


@pytest.mark.parametrize("seed", range(8))
def test_after_work_that_cut_in(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(members, "_MANY_TERMS", 1)
    chance = random.Random(seed)
    disk, texts, workspace = start(tmp_path, chance)

    def cut_in():
        if chance.random() < 0.03:
            workspace.pause = never
            name, text = scramble(chance, texts)
            disk.put(name, None if chance.random() < 0.1 else text)
            with workspace.caught_up():
                if (tmp_path / name).exists():
                    definition(workspace, tmp_path / name, 0)
            workspace.check_snippet(text)
            workspace.pause = cut_in

    for _ in range(6):
        disk.put(*scramble(chance, texts))
        workspace.pause = cut_in
        list(workspace.refresh())
        list(uses.prepare(workspace))
        list(members.prepare(workspace, chance.choice(workspace.files())))
        for path in workspace.files():
            if path.exists():
                workspace.findings(path)
        workspace.pause = never
        list(workspace.refresh())
        fresh, path = load(tmp_path), chance.choice(workspace.files())
        assert results(workspace) == results(fresh)
        assert list(answers(workspace, path)) == list(answers(fresh, path))


@pytest.mark.parametrize("name", [B, "lua/shop/new.lua", "lua/new/deep/new.lua"])
def test_a_rename_finds_what_no_scan_has_seen(tmp_path, name):
    disk, workspace = listed_with_pay(tmp_path, "print(1)")
    disk.put(name, "  Pay(2)")
    edits = rename(workspace, tmp_path / A, 9, "Charge")
    assert {path: [it.start for it in found] for path, found in edits.items()} == {
        tmp_path / A: [9],
        tmp_path / name: [2],
    }


def test_references_follow_a_listed_file_that_changed_unseen(tmp_path):
    disk, workspace = listed_with_pay(tmp_path, "Pay(1)")
    disk.put(B, "\n\nPay(1)")
    assert [it.start for it in references(workspace, tmp_path / A, 9)] == [9, 2]


def test_a_load_that_is_typed_while_loads_are_followed_counts(tmp_path):
    write(tmp_path, {A: "", B: "LocalPlayer()"})

    def edited():
        (workspace := load(tmp_path)).set_buffer(tmp_path / A, "AddCSLuaFile()")
        return workspace

    def type_load(workspace):
        workspace.set_buffer(tmp_path / A, 'if SERVER then include("shop/b.lua") end')

    for workspace in at_each_pause(edited, type_load):
        found = [it.rule for it in workspace.findings(tmp_path / B)]
        assert found == ["wrong-realm"] * ("include" in workspace.text(tmp_path / A))


def test_a_file_that_was_away_for_a_moment_keeps_its_references(tmp_path):
    disk = Disk(tmp_path)
    disk.put(A, "function Pay() end")
    disk.put(B, "  Pay(1)")
    workspace = load(tmp_path)
    disk.put(B, None)
    list(uses.prepare(workspace))
    disk.put(B, "  Pay(1)")
    list(workspace.refresh())
    assert [(it.start, it.end) for it in references(workspace, tmp_path / A, 9)] == [
        (9, 12),
        (2, 5),
    ]


def test_references_leave_out_a_file_that_went_unseen(tmp_path):
    disk, workspace = listed_with_pay(tmp_path, "Pay(1)")
    disk.put(B, None)
    assert [it.source.path for it in references(workspace, tmp_path / A, 9)] == [tmp_path / A]


def test_a_stray_file_that_is_closed_in_a_pause_stays_out(tmp_path, monkeypatch):
    monkeypatch.setattr(members, "_MANY_TERMS", 1)
    stray, text = tmp_path / "stray.lua", "function Pay() end Shop.Buy(Shop.Price)"
    write(tmp_path, {f"addon/{A}": "Pay()", stray.name: text})

    def opened():
        workspace = load(tmp_path / "addon")
        workspace.set_buffer(stray, text)
        list(uses.prepare(workspace))
        return workspace

    closed = []

    def close(workspace):
        workspace.close_buffer(stray)
        closed.append(workspace)

    for workspace in at_each_pause(opened, close):
        list(members.prepare(workspace, stray))
        assert (stray in [it.path for it in workspace.sources()]) == (workspace not in closed)


def test_a_check_ends_in_the_pause_that_changes_the_workspace(tmp_path):
    write(tmp_path, {A: "Pay() print(Entity(1):GetPos())", B: ""})
    workspace, pauses = load(tmp_path), []

    def cut_in():
        pauses.append(workspace.set_buffer(tmp_path / B, "function Pay() end"))

    workspace.pause = cut_in
    assert workspace.findings(tmp_path / A) == []
    assert (len(pauses), workspace.pause) == (1, cut_in)


def test_an_attempt_ends_with_one_inside_it(tmp_path):
    write(tmp_path, {A: "Pay()", B: ""})
    workspace = load(tmp_path)
    workspace.pause = lambda: workspace.set_buffer(tmp_path / B, "function Pay() end")
    assert workspace.attempt(lambda: workspace.findings(tmp_path / A), lambda: "ended") == "ended"


def test_no_result_is_kept_from_before_a_pause(tmp_path):
    write(tmp_path, {A: "", B: "function Pay() end"})

    def is_defined(workspace):
        def compute(check):
            return [bool(check.resolve(it).functions) for it in ("Pay", "Other", "Third")]

        return workspace.resolved("key", workspace.source(tmp_path / A), compute)[0]

    def remove(workspace):
        workspace.set_buffer(tmp_path / B, "")

    for workspace in at_each_pause(lambda: load(tmp_path), remove):
        assert is_defined(workspace) == is_defined(workspace) == bool(workspace.text(tmp_path / B))


def test_a_folder_that_takes_the_place_of_its_twin_is_listed(tmp_path, monkeypatch):
    def on_a_coarse_clock(path, exact=disk_module.stamp_of):
        return (stamp := exact(path)) and replace(stamp, modified=0, changed=0)

    monkeypatch.setattr(disk_module, "stamp_of", on_a_coarse_clock)
    write(tmp_path, {"lua/old/parts/a.lua": "", "lua/new/parts/b.lua": ""})
    workspace = load(tmp_path)
    (tmp_path / "lua/old").rename(tmp_path / "lua/was")
    (tmp_path / "lua/new").rename(tmp_path / "lua/old")
    (tmp_path / "lua/was").rename(tmp_path / "lua/new")
    list(workspace.refresh())
    assert workspace.files() == load(tmp_path).files()


def test_a_search_through_closed_files_leaves_an_open_file_its_tree(tmp_path):
    closed = [f"lua/autorun/{number}.lua" for number in range(9)]
    write(tmp_path, dict.fromkeys([A, *closed], "print(1)"))
    workspace = load(tmp_path)
    workspace.set_buffer(tmp_path / A, "print(2)")
    workspace.findings(tmp_path / A)
    for name in closed:
        workspace.tree(tmp_path / name)
    with workspace.briefly():
        assert workspace.tree(tmp_path / A).tokens.text == "print(2)"
        with pytest.raises(TakesLong):
            workspace.tree(tmp_path / closed[0])


def test_a_brief_query_leaves_a_changed_file_for_a_patient_one(tmp_path):
    write(tmp_path, {A: "Pay()", B: "function Pay() end"})
    workspace = load(tmp_path)
    assert [it.start for it in definition(workspace, tmp_path / A, 0)] == [9]
    write(tmp_path, {B: "\nfunction Pay() end"})
    with pytest.raises(TakesLong), workspace.briefly():
        definition(workspace, tmp_path / A, 0)
    assert [it.start for it in definition(workspace, tmp_path / A, 0)] == [10]
