"""The tables in `languages/` are model-labelled, and no native speaker has checked them."""

import re
import subprocess
import sys
import unicodedata
from collections import Counter
from pathlib import Path

import pytest

from core.parsing.names import addressed
from core.parsing.promises import mentions_reminder, promises_follow_up
from core.parsing.replies import read_reply
from core.parsing.statuses import says_nothing_new
from core.parsing.stops import Stop, is_checking, read_stop
from core.parsing.subjects import matching
from tests.parsing.tables import cases

TABLES = sorted((Path(__file__).parent / "languages").glob("*.txt"))


def sections(table):
    _, *parts = re.split(r"(?m)^\[(.+)\]$", table.read_text(encoding="utf-8"))
    return dict(zip(parts[::2], map(cases, parts[1::2]), strict=True))


def is_read_as(label, case):
    """`stop => name` must pick out the wait of that name."""
    if label in ("promise", "no promise"):
        return promises_follow_up(case) == (label == "promise")
    if isinstance(case, tuple):
        stop = read_stop(case[0])
        return bool(stop and stop.subject and matching(stop.subject, {1: case[1]}))
    return read_stop(case) == {"stop": Stop(None), "halt": Stop(None, True), "no stop": None}[label]


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table.stem)
def test_every_case_of_a_language_is_read_as_labelled(table):
    labelled = [(label, case) for label, rows in sections(table).items() for case in rows]
    assert [each for each in labelled if not is_read_as(*each)] == []


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table.stem)
def test_dress_changes_nothing_and_quoting_undoes_everything(table):
    for text in (case for case in sections(table)["stop"] if isinstance(case, str)):
        for form in (f"**{text}** 🙏", unicodedata.normalize("NFD", text), text.upper()):
            assert read_stop(form) == Stop(None), form
        for form in (f"> {text}", f"`{text}`", f"“{text}”", f"```\n{text}\n```"):
            assert read_stop(form) is None, form
    for text in sections(table)["promise"]:
        for form in (f"- **{text}**", f"`make` ✅\n\n{text}", unicodedata.normalize("NFD", text)):
            assert promises_follow_up(form), form
        for form in (f"> {text}", f"`{text}`", f"“{text}”", f"```\n{text}\n```"):
            assert not promises_follow_up(form), form


def test_cases_that_no_wording_was_fitted_to():
    """Run with `-s` for the figures. Fix a miss with a new case in the main tables instead."""
    right, total = Counter(), Counter()
    for table in (TABLES[0].parent / "held_out").glob("*.txt"):
        for label, rows in sections(table).items():
            right[label] += sum(is_read_as(label, case) for case in rows)
            total[label] += len(rows)
    print({label: f"{right[label]} of {total[label]}" for label in total})
    assert right["no stop"] == total["no stop"] > 0
    assert all(right[label] >= 0.6 * total[label] for label in total)


def test_english_compiles_no_wordings_of_another_language():
    program = """if True:
        from core.parsing.languages import language
        from core.parsing.replies import read_reply
        from core.parsing.stops import read_stop

        assert language.cache_info().currsize == 0
        read_stop("please build the docs and tell me how it goes")
        read_reply("The build is green, and all 40 tests are passing.")
        assert language.cache_info().currsize == 4
        print(*{key for code in ("es", "pt", "fr", "de") for key in language(code)._compiled})
    """
    root = Path(__file__).parents[2]
    compiled = subprocess.check_output([sys.executable, "-c", program], cwd=root, text=True)
    assert sorted(compiled.split()) == ["promise.cue", "stop.cue"]


@pytest.mark.parametrize(
    "unit",
    ["ya no ", "nicht mehr ich ", "не надо ", "不用再我会", "もうの確認ます", "이제 더 그만 겠"],
)
def test_a_long_repetitive_text_is_read_to_its_end(unit):
    for size in (150, 1900):
        assert read_stop(unit * (size // len(unit)) + "#") is None
    assert read_reply(unit * (20_000 // len(unit)) + "\n\nState: done").state == "done"


@pytest.mark.parametrize(
    ("words", "keys"),
    [
        ("сборкой", [1]),
        ("迁移", [2]),
        ("数据库备份", []),
        ("ログ", []),
        ("배포를", [4]),
        ("PR 41", [5]),
    ],
)
def test_words_name_a_wait_whatever_their_endings_and_spaces(words, keys):
    waits = {
        1: "ночная сборка",
        2: "数据库迁移",
        3: "ログインの修正",
        4: "배포가 끝나기",
        5: "PR41のCI",
    }
    assert matching(words, waits) == keys


@pytest.mark.parametrize(
    ("text", "checks"),
    cases("""
    Prüfe den Build => yes
    comprueba el despliegue => yes
    проверь сборку => yes
    檢查部署狀態 => yes
    ビルドを確認 => yes
    Schreibe den Wochenbericht => no
    verify and revise the control plan => no
    """),
)
def test_scheduled_work_is_known_as_a_check(text, checks):
    assert is_checking(text) == (checks == "yes")


def test_a_sentence_about_a_reminder_is_known():
    assert all(map(mentions_reminder, ["Ich erinnere dich um 9.", "Напомню.", "我会提醒你。"]))
    assert not mentions_reminder("Ich melde mich.")


def test_markers_and_names_need_no_space_beside_them():
    reply = read_reply("构建完成。State：done")
    assert (reply.text, reply.state) == ("构建完成。", "done")
    assert read_reply("还在运行。NO_REPLY").text == "还在运行。"
    names = ["Ada", "田中", "田", "reviewer"]
    assert addressed("请@Ada看一下。reviewer，你呢？@田中さん", names) == [
        "Ada",
        "reviewer",
        "田中",
    ]
    assert addressed("@田村", names) == []


@pytest.mark.parametrize(
    ("earlier", "status"),
    [("Der Build ist nicht fertig", "Der Build ist fertig"), ("Тесты не прошли", "Тесты прошли")],
)
def test_a_status_that_drops_a_negation_is_news(earlier, status):
    assert says_nothing_new(earlier, earlier)
    assert not says_nothing_new(status, earlier)
