"""The layout: imports go one way, method notebooks teach, and the released names still work."""

import ast
import importlib

import pytest

from topicbook.book.pages import recorded_page
from topicbook.book.recording import method_notebooks
from topicbook.paths import PACKAGE
from topicbook.runs import notebooks, parameters
from topicbook.runs.shared_parameters import SHARED

#: Each may import only those before it.
ORDER = [
    *["errors", "paths", "limits", "waits", "compiling", "extras", "disk", "cache", "tasks"],
    *["corpus", "text", "models", "k_selection", "evaluation", "classification"],
    *["report", "chapters", "runs", "course", "book", "cli"],
]


def imported(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)


def test_imports_go_from_later_packages_to_earlier_ones():
    wrong, n_checked = [], 0
    for file in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        own = file.relative_to(PACKAGE).with_suffix("").parts
        for package, *names in imported(file.read_text("utf-8")):
            if package == "topicbook":
                n_checked += 1
                is_backward = not names or ORDER.index(names[0]) > ORDER.index(own[0])
                in_chapter = names[:1] == ["chapters"] and names[1] != "planted"
                if is_backward or (in_chapter and tuple(names[:2]) != own[:2]):
                    wrong.append(f"{'/'.join(own)} imports {'.'.join(names)}")
    assert wrong == [] and n_checked > 300


@pytest.mark.parametrize("name", parameters.notebook_names())
def test_a_notebook_uses_no_other_chapter_and_leaves_the_shared_parameters_alone(name):
    cells = notebooks.code_cells(notebooks.read(parameters.notebook_path(name)))
    code = "\n".join(cell.source for cell in cells)
    chapters = {names[2] for names in imported(code) if names[:2] == ["topicbook", "chapters"]}
    assert chapters == ({name.partition("/")[2]} if "/" in name else set())
    assigned = {
        node.id
        for node in ast.walk(ast.parse(code))
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    assert assigned & set(SHARED) <= {"seed", "n_jobs"}  # or a second "Run all" would read them


@pytest.mark.parametrize("name", method_notebooks())
def test_a_method_page_has_short_cells_in_view_and_no_branch_for_the_paper(name):
    source = notebooks.read(parameters.notebook_path(name))
    assert all(cell.source.count("\n") < 16 for cell in notebooks.code_cells(source))
    assert not any("run.compare" in c.source or "run.paper" in c.source for c in source.cells)
    cells = notebooks.code_cells(recorded_page(name, source))
    hidden = [cell for cell in cells if {"hide-input", "remove-input"} & set(notebooks.tags(cell))]
    assert len(hidden) <= len(cells) / 5


RELEASED_NAMES = {
    "": "BlendedClassifier Choice Corpus EnsembleTopicClassifier InputError LatentTopicClassifier "
    "LeanTopicClassifier Sweep TextNetTopicsClassifier TextVectorizer TopicInformedClassifier "
    "average_class_distance choose_k clustering_scores load_corpus read_corpus",
    ".k_selection": "CRITERIA WordGraph class_diameters make_sweep",
    ".classification": "Blend Forest classification_scores index_by_topics make_baseline "
    "make_splits paired_interval",
    ".classification.evaluation": "evaluate mean_scores",
    ".models": "CountModel TextModel TopicModel make_model model_names npmi",
    ".text": "embed weigh",
    ".runs": "Run load_classifier start",
    ".runs.exercises": "check",
    ".tasks": "run_tasks",
}
RELEASED_PARAMETERS = {
    "aicdr": "models k_min k_max n_seeds min_count phrases stability_k_max",
    "dbscan_lda_svm": "n_repeats test_share k ks search_ks",
    "age_classification": "models ks min_topic_sizes embedding_model n_splits test_share "
    "mlp_splits mlp_layers beside_table_2 skip_missing",
    "entm_ts": "models embedding_model n_splits test_share size_splits scoring topics_once brief "
    "skip_missing",
    "choosing_k": "n_tasks slow_every",
    "classifier_contest": "n_documents n_splits label_counts embedding_model",
}


@pytest.mark.parametrize("module", RELEASED_NAMES)
def test_the_names_in_the_released_guide_exist(module):
    package = importlib.import_module(f"topicbook{module}")
    assert [name for name in RELEASED_NAMES[module].split() if not hasattr(package, name)] == []


@pytest.mark.parametrize("settings", ["default", "starter", "paper"])
@pytest.mark.parametrize("name", RELEASED_PARAMETERS)
def test_the_released_parameters_can_all_be_given_together(name, settings):
    shared = "corpus text label id_column group split sheet encoding language seed n_jobs scheduler"
    given = dict.fromkeys(f"{shared} show_documents {RELEASED_PARAMETERS[name]}".split(), "")
    chosen = parameters.choose_notebook(name, settings, given)
    assert given.keys() <= parameters.declared(chosen).keys()
    assert parameters.check(chosen, parameters.preset(chosen, settings)) or settings == "default"


@pytest.mark.parametrize(
    ("name", "settings", "given", "chosen"),
    [
        ("entm_ts", "default", {"corpus": "a.csv"}, "entm_ts"),
        ("entm_ts", "paper", {"corpus": "a.csv"}, "replications/entm_ts"),
        ("entm_ts", "default", {"size_splits": 1}, "replications/entm_ts"),
        ("entm_ts", "default", {"corpus": "[a.csv, b.csv]"}, "replications/entm_ts"),
        ("aicdr", "paper", {"n_seeds": 2}, "replications/aicdr"),
        ("aicdr", "paper", {"corpus": "a.csv"}, "aicdr"),
        ("choosing_k", "starter", {}, "replications/choosing_k"),
    ],
)
def test_which_notebook_a_command_runs(name, settings, given, chosen):
    assert parameters.choose_notebook(name, settings, given) == chosen
