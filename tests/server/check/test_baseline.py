import pytest

from tests.glua.fixture import write

OLD = "print(CurTiem())\nlocal late = SysTiem() > 1\n"
BASELINE = ("--baseline", "addon/baseline.json")


@pytest.fixture
def addon(check, tmp_path):
    root = write(tmp_path / "addon", f"-- a.lua\n{OLD}-- b.lua\nprint(RealTiem())")
    assert check("addon", *BASELINE, "--update-baseline").code == 0
    return root


def new_lines(check, *words):
    return [row["line"] for row in check(*words, "--format", "json").rows]


def test_moved_reindented_and_edited_lines_stay_known(check, addon):
    (addon / "a.lua").write_bytes(
        b"\r\nlocal late = SysTiem() > 2\r\ndo\r\n\tprint( CurTiem() )\r\nend"
    )
    code, out, _ = check("addon", *BASELINE)
    assert code == 0
    assert "accounts for 3 findings" in out


def test_a_new_finding_fails_even_if_it_has_an_old_twin(check, addon):
    (addon / "a.lua").write_text(f"local now = CurTiem()\n{OLD}print(FrameTiem())")
    assert new_lines(check, "addon", *BASELINE) == [1, 4]
    assert check("addon", *BASELINE).code == 1


def test_it_holds_from_any_folder_and_after_a_move(check, addon, monkeypatch):
    moved = addon.rename(addon.with_name("moved"))
    assert new_lines(check, moved, "--baseline", "moved/baseline.json") == []
    monkeypatch.chdir(moved)
    assert new_lines(check, "b.lua", "--baseline", "baseline.json") == []


def test_updating_a_part_keeps_the_rest_and_forgets_what_was_mended(check, addon):
    (addon / "a.lua").write_text("")
    check("addon/a.lua", *BASELINE, "--update-baseline")
    (addon / "a.lua").write_text(OLD)
    assert new_lines(check, "addon", *BASELINE) == [1, 2]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('{"version": 2, "findings": {}}', "version 2"),
        ("<<<<<<< HEAD", "not a toolgun baseline"),
        ('{"title": "an addon.json"}', "not a toolgun baseline"),
    ],
)
def test_another_file_is_neither_used_nor_overwritten(check, addon, content, said):
    (addon / "baseline.json").write_text(content)
    code, _, err = check("addon", *BASELINE, "--update-baseline")
    assert (code, said in err) == (2, True)
    assert (addon / "baseline.json").read_text() == content


def test_a_missing_baseline_says_how_to_make_one(check, addon):
    code, _, err = check("addon", "--baseline", "missing.json")
    assert (code, "--update-baseline" in err) == (2, True)
