"""Finding one's way: the menu, search, and the links to evidence and to the API reference."""

import re
from pathlib import Path

import pytest

from topicbook.book import api, docstrings, recording
from topicbook.runs import parameters


def test_no_page_names_a_folder_of_this_machine(built, pages):
    assert [name for name in pages if f"{Path.home()}/" in (built / name).read_text("utf-8")] == []


def test_a_file_name_stays_text_on_the_page_of_a_run(page):
    page.goto("runs/mine.html")
    assert "console.error(2)" in page.locator("article h1").inner_text()


def test_a_phone_has_a_menu_that_opens_and_one_search_bar(page):
    page.goto("index.html")
    assert page.locator(".search-button__button:visible").count() == 1
    page.locator(".search-button__button:visible").tap()
    assert page.locator("input[type=search]:visible").count() == 1
    page.keyboard.press("Escape")
    page.locator(".primary-toggle:visible").tap()
    page.get_by_role("link", name="Glossary").first.tap(timeout=5000)
    page.wait_for_url("**/glossary.html")


@pytest.mark.parametrize("name", parameters.notebook_names())
def test_a_recorded_page_opens_with_its_answer(name, built):
    html = (built / f"{recording.page_name(name)}.html").read_text("utf-8").partition("<article")[2]
    assert 0 < html.find('class="lead-answer"') < html.find("<h2>")


def test_each_verdict_links_to_its_evidence(page):
    page.goto("reproductions/aicdr.html")
    links = page.locator("ol.verdicts a").evaluate_all("links => links.map(a => a.hash)")
    assert len(links) == 7 and all(page.locator(link).count() == 1 for link in links)


def search(page, query):
    page.goto(f"search.html?q={query}")
    page.get_by_text("Search finished").wait_for()
    page.wait_for_load_state("networkidle")
    links = page.locator("#search-results li > a")
    return links.evaluate_all("links => links.map(a => a.getAttribute('href'))")


@pytest.mark.parametrize("query", ["GSDMM", "gsdmm"])
def test_a_search_for_a_model_leads_with_its_lesson_and_its_entry(page, query):
    lesson, entry, *others = search(page, query)
    assert lesson.startswith("course/04-") and entry.endswith("#topicbook.models.GSDMM")
    assert len(others) > 5


def test_a_search_finds_a_word_of_a_chapter_and_a_function(page):
    assert any("entm_ts" in link for link in search(page, "Jaccard"))
    assert search(page, "choose_k")[0].endswith("#topicbook.k_selection.choose_k")


def test_the_reference_shows_every_name_with_all_its_parameters(page):
    for package, things in api.packages().items():
        page.goto(f"guide/api/{package}.html")
        for name, thing in things.items():
            entry = page.locator(f'dt[id="{name}"] + dd')
            assert entry.count() == 1, name
            if api.takes_parameters(thing):
                shown = entry.locator("> dl.parameters > dt > strong").all_text_contents()
                wanted = [parameter.name for parameter in docstrings.parameters(thing)]
                assert shown[: len(wanted)] == wanted, name


def test_an_entry_reads_as_a_call_and_explains_an_inherited_parameter(page):
    page.goto("guide/api/topicbook.models.html")
    entry = page.locator('dl:has(> dt[id="topicbook.models.GSDMM"])')
    lines = entry.locator("> dt dd").all_inner_texts()
    assert lines[:3] == ["n_components=10,", "*,", "random_state=None,"]
    term = entry.locator("dl.parameters > dt", has_text="random_state")
    assert "default None" in term.inner_text() and "seed" in term.locator("+ dd").inner_text()


@pytest.mark.parametrize("name", recording.method_notebooks())
def test_a_method_page_links_to_entries_that_exist(built, name):
    html = (built / f"{recording.page_name(name)}.html").read_text("utf-8")
    links = set(re.findall(r'href="\.\./(guide/api/[^"#]+)#([^"]+)"', html))
    assert len(links) > 3
    assert all(f'id="{anchor}"' in (built / file).read_text("utf-8") for file, anchor in links)


@pytest.mark.parametrize("where", [".highlight a", "p a:has(code)"], ids=["code", "prose"])
def test_a_name_in_a_chapter_leads_to_its_entry(page, where):
    page.goto("methods/aicdr.html")
    page.locator(where, has_text="tb.choose_k").first.click()
    page.wait_for_url("**/topicbook.k_selection.html#topicbook.k_selection.choose_k")


def test_each_verdict_on_the_front_page_links_to_its_evidence(page, built):
    page.goto("index.html")
    links = page.locator("article a[href*='.html#claim-']").evaluate_all(
        "links => links.map(a => a.getAttribute('href').split('#'))"
    )
    assert len(links) > 40
    for file, anchor in links:
        assert f'id="{anchor}"' in (built / file).read_text("utf-8"), (file, anchor)
