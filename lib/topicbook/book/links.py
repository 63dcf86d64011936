"""A Sphinx extension that links the library's names, in prose and in code, to the API reference."""

import re
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

#: A dotted name as Pygments writes it, unless it follows a dot itself.
NAME, DOT = r'<span class="n">\w+</span>', r'<span class="o">\.</span>'
DOTTED = re.compile(f"(?<!{DOT}){NAME}(?:{DOT}{NAME})+")


def address(app: Sphinx, page: str, name: str) -> str | None:
    """Return the address, from ``page``, of the entry of a name like tb.choose_k or show.table."""
    objects = app.env.domaindata["py"]["objects"]
    ending = "." + re.sub(r"^tb\.", "topicbook.", name)
    found = {
        (entry.docname, entry.node_id)
        for full_name, entry in objects.items()
        if f".{full_name}".endswith(ending) and ("." in name or entry.objtype != "method")
    }
    if not found and (short := re.fullmatch(r"tb\.(?:[a-z_]+\.)?(.+)", name)):
        return address(app, page, short[1])  # another package offers it too
    if len(found) != 1:
        return None
    ((target, anchor),) = found
    return f"{app.builder.get_relative_uri(page, target)}#{anchor}"


def link_prose(app: Sphinx, document: nodes.document, page: str) -> None:
    """Link inline code that is a name or a call. A plain word, such as ``text``, is left alone."""
    for literal in list(document.findall(nodes.literal)):
        name = literal.astext().partition("(")[0]
        is_free = not isinstance(literal.parent, nodes.reference | nodes.title)
        if is_free and re.search(r"[A-Z._]", name) and (target := address(app, page, name)):
            link = nodes.reference("", "", literal.deepcopy(), refuri=target, internal=True)
            literal.replace_self(link)


def link_code(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Link the dotted names in highlighted Python."""

    def link(match: re.Match) -> str:
        target = address(app, page, re.sub(r"<[^>]+>", "", match[0]))
        return f'<a class="api" href="{target}">{match[0]}</a>' if target else match[0]

    if "body" in context:
        context["body"] = DOTTED.sub(link, context["body"])


def setup(app: Sphinx) -> dict[str, bool]:
    """Register the extension."""
    app.connect("doctree-resolved", link_prose)
    app.connect("html-page-context", link_code)
    return {"parallel_read_safe": True}
