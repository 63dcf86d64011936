"""The explorers on a phone: by touch, by keyboard, and through the address."""

import collections
import contextlib
import io
from urllib.parse import parse_qsl, urlsplit

import pytest

import topicbook as tb
from topicbook.book import explorers


def state(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def marks(page):
    """Return the colour and shape of each document on the map."""
    script = "paths => paths.map(p => p.getAttribute('fill') + p.getAttribute('d'))"
    return page.locator(".map path").evaluate_all(script)


def test_the_reader_changes_corpus_model_and_criterion(page):
    page.goto("explore/k.html")
    page.get_by_label("Corpus", exact=True).select_option("reuters-r4")
    page.get_by_label("Model", exact=True).select_option("NMF")
    page.get_by_label("Criterion", exact=True).select_option("AICDR")
    page.get_by_label("Number of topics", exact=True).fill("12")

    corpus = explorers.sample_of("reuters-r4")
    choice = tb.choose_k(corpus.texts, range(2, 21), criterion="aicdr", model="nmf")
    assert f"AICDR chooses K = {choice.best_k}." in page.get_by_role("status").inner_text()
    shown = page.locator(".topics a").all_inner_texts()
    assert sorted(shown) == sorted(map(", ".join, choice.sweep.model_at(12).top_words(6)))
    assert len(marks(page)) == len(corpus) and len(set(marks(page))) == 12
    assert state(page) == {"corpus": "reuters-r4", "model": "NMF", "criterion": "aicdr", "k": "12"}


def test_every_choice_draws(page):
    page.goto("explore/k.html")
    for corpus in explorers.CORPORA:
        page.get_by_label("Corpus", exact=True).select_option(corpus)
        for model in explorers.SETTINGS["models"]:
            page.get_by_label("Model", exact=True).select_option(model)
            for criterion in explorers.SETTINGS["criteria"]:
                page.get_by_label("Criterion", exact=True).select_option(criterion)
                html = page.locator("#k-explorer .halves").inner_html()
                assert "<polyline" in html and "NaN" not in html and "undefined" not in html


def test_a_topic_keeps_its_colour_as_k_moves(page):
    page.goto("explore/k.html?corpus=bbc-sport&model=NMF&k=5")
    classes, colours = explorers.recording("bbc-sport")["class_of"], []
    for k in range(5, 9):
        page.get_by_label("Number of topics", exact=True).fill(str(k))
        tennis = [mark for mark, label in zip(marks(page), classes, strict=True) if label == 4]
        colours.append(collections.Counter(tennis).most_common(1)[0][0])
    assert len(set(colours)) == 1


def test_keyboard_back_forward_and_a_shared_link(page):
    page.goto("explore/k.html")
    first = page.locator("#k-explorer").inner_text()
    page.get_by_label("Corpus", exact=True).focus()
    for key in ["ArrowDown", "Tab", "ArrowDown", "Tab", "ArrowDown", "Tab", "ArrowRight"]:
        page.keyboard.press(key)
    assert state(page) == {"corpus": "reuters-r4", "model": "NMF", "criterion": "aicdr", "k": "3"}
    last, link = page.locator("#k-explorer").inner_text(), page.url
    assert last != first

    page.go_back()
    assert page.locator(".topics li").count() == 2 and state(page)["criterion"] == "aicdr"
    for _ in range(3):
        page.go_back()
    assert page.locator("#k-explorer").inner_text() == first
    page.go_forward()
    assert page.get_by_label("Corpus", exact=True).input_value() == "reuters-r4"
    page.goto("index.html")
    page.goto(link)
    assert page.locator("#k-explorer").inner_text() == last


def test_dragging_the_slider_is_one_step_for_back(page):
    page.goto("explore/k.html")
    slider = page.get_by_label("Number of topics", exact=True)
    slider.scroll_into_view_if_needed()
    box = slider.bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], box["y"] + box["height"] / 2, steps=10)
    assert page.locator(".topics li").count() > 15
    page.mouse.up()
    page.go_back()
    assert slider.input_value() == "2"


@pytest.mark.parametrize("name", ["k", "topics"])
def test_a_damaged_address_gives_the_defaults(page, name):
    page.goto(f"explore/{name}.html")
    usual = page.locator("article").inner_text()
    page.goto(f"explore/{name}.html?corpus=<b>&model=constructor&k=x&topic=99&criterion=&groups=-4")
    assert page.locator("article").inner_text() == usual


def test_a_topic_leads_to_its_words_and_typical_documents_and_back(page):
    page.goto("explore/k.html?corpus=reuters-r4&model=NMF&k=4")
    page.locator(".topics a", has_text="oil").first.tap()
    page.wait_for_selector(".documents li")

    corpus = explorers.sample_of("reuters-r4")
    model = explorers.sweep_of(corpus, "NMF").model_at(4)
    topic = model.top_words().index(page.locator("ol.words span").all_inner_texts())
    row = model.top_documents(1)[topic][0]
    first = page.locator(".documents li").first.inner_text()
    assert first.startswith(f"Document {corpus.ids[row]}, of the class {corpus.labels[row]}.")
    assert page.locator(".map path:not(.faint)").count() == (model.labels_ == topic).sum()
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(page.locator("#topic-explorer pre").inner_text(), {})
    assert printed.getvalue() == corpus.texts[row] + "\n"

    page.go_back()
    assert page.get_by_label("Model", exact=True).input_value() == "NMF"
    assert page.get_by_label("Number of topics", exact=True).input_value() == "4"


def test_a_topic_is_chosen_by_keyboard_or_by_a_tap_on_the_map(page):
    page.goto("explore/topics.html")
    words = page.locator("ol.words")
    first = words.inner_text()
    page.get_by_label("Topic", exact=True).focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    third = words.inner_text()
    ringed = page.locator(".map .ring").first
    ringed.scroll_into_view_if_needed()
    spot = ringed.bounding_box()
    page.get_by_label("Topic", exact=True).evaluate(
        "menu => explorer.choose(menu.closest('.explorer'), 'topic', menu.options[0].value)"
    )
    assert words.inner_text() == first != third
    page.touchscreen.tap(spot["x"] + spot["width"] / 2, spot["y"] + spot["height"] / 2)
    assert words.inner_text() == third
    page.go_back()
    assert words.inner_text() == first


def test_groups_are_added_one_by_one_beside_the_chosen_topic(page):
    page.goto("explore/topics.html?corpus=snippets-2")
    page.get_by_label("Groups from").select_option("NMF")
    page.get_by_label("Groups added").fill("7")
    page.reload()
    groups = page.locator("#group-explorer li").all_inner_texts()
    n_words = sum(len(group.split()) for group in groups if not group.startswith("("))
    status = page.locator("#group-explorer [role=status]").inner_text()
    assert len(groups) == 7 and status.startswith(f"{n_words} words. F1 is")
    assert page.get_by_label("Corpus", exact=True).input_value() == "snippets-2"


def test_an_explorer_works_from_a_file_too(page, built):
    page.goto((built / "explore" / "k.html").as_uri())
    page.get_by_label("Number of topics", exact=True).fill("5")
    page.go_back()
    assert page.locator(".topics li").count() == 2
