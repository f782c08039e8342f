"""Markdown as blocks. What CommonMark would hide or drop is kept as text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.tree import SyntaxTreeNode

from bridges.markup.budget import Budget, OverBudget, count_steps
from bridges.markup.inline import bare_url, read_spans
from bridges.markup.tables import lay_out
from bridges.markup.tree import Block, Fence, Prose, Text

_DEEPEST = 16
_LANGUAGE = re.compile(r"[A-Za-z0-9_+#.-]{0,32}")


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A parser rule. markdown-it drops whatever is nested past its own limit."""
    return state.level >= _DEEPEST and paragraph(state, start, end, silent)


# Without "reference", a line such as "[ERROR]: timeout" is not mistaken for a link's definition.
_markdown = MarkdownIt("js-default", {"maxNesting": _DEEPEST + 4}).disable("reference")
_markdown.block.ruler.before("table", "too_deep", _too_deep)
_markdown.inline.ruler.after("text", "bare_url", bare_url)
_markdown.use(count_steps)
# markdown-it and mdurl fill caches on first use, and another thread could find them half full.
_markdown.parse("<https://a.example/%20>", {"budget": Budget("")})


@dataclass(frozen=True)
class _Source:
    lines: Sequence[str]
    budget: Budget


def parse(markdown: str) -> list[Block]:
    """Markdown that takes too much work to read is given as plain text, marks and all."""
    # Half a surrogate pair, which JSON can carry, could not be sent.
    text = markdown.encode(errors="replace").decode().replace("\0", "\N{REPLACEMENT CHARACTER}")
    text = re.sub(r"\r\n?", "\n", text)
    try:
        return _parse(text, Budget(text))
    except OverBudget:
        return [Prose((Text(text.strip()),))] if text.strip() else []


def _parse(text: str, budget: Budget) -> list[Block]:
    tokens = _markdown.parse(text, {"budget": budget})
    for token in tokens:
        if token.type == "inline":
            # Kept from the tree builder, which would recurse once for each level of emphasis.
            token.meta["spans"], token.children = read_spans(token.children), None
    return _blocks(SyntaxTreeNode(tokens), _Source(text.split("\n"), budget))


def _blocks(parent: SyntaxTreeNode, source: _Source) -> list[Block]:
    return [block for node in parent.children for block in _read(node, source) if _shows(block)]


def _shows(block: Block) -> bool:
    return bool(block.text.strip() or (isinstance(block, Prose) and block.marker))


def _read(node: SyntaxTreeNode, source: _Source) -> Sequence[Block]:
    match node.type:
        case "fence" | "code_block":
            return [_fence(node.content.removesuffix("\n"), node.info.strip())]
        case "blockquote":
            return [replace(block, quoted=True) for block in _blocks(node, source)]
        case "bullet_list" | "ordered_list":
            first, *rest = (block for item in node.children for block in _item(item, source))
            return [replace(first, tight=False), *rest]
        case "table":
            return _table(node, source)
        case "hr":
            return [Prose((Text("———"),))]
        case "heading":
            return [Prose(node.children[0].meta["spans"], heading=int(node.tag[1]))]
    return [Prose(node.children[0].meta["spans"])]


def _fence(code: str, info: str) -> Fence:
    if not code.strip():
        return Fence(info)
    return Fence(code, info) if _LANGUAGE.fullmatch(info) else Fence(f"{info}\n{code}")


def _item(item: SyntaxTreeNode, source: _Source) -> Iterator[Block]:
    marker = f"{item.info}." if item.info else "•"
    blocks = _blocks(item, source)
    if blocks and isinstance(first := blocks[0], Prose) and not first.marker:
        yield replace(first, marker=marker, tight=True)
        del blocks[0]
    else:
        yield Prose((), marker=marker, tight=True)
    for block in blocks:
        if isinstance(block, Prose):
            block = replace(block, depth=block.depth + 1)
        yield replace(block, tight=True)


def _table(table: SyntaxTreeNode, source: _Source) -> Sequence[Block]:
    rows = [row for section in table.children for row in section.children]
    written = "\n".join(source.lines[slice(*table.map or (0, 0))])
    if any(_lost_cells(row, source.lines) for row in rows[1:]):
        return [Fence(written)]
    return lay_out(
        [[cell.children[0].meta["spans"] for cell in row.children] for row in rows],
        [cell.attrs.get("style") == "text-align:right" for cell in rows[0].children],
        written,
        source.budget,
    )


def _lost_cells(row: SyntaxTreeNode, lines: Sequence[str]) -> bool:
    """Whether the row is longer than the header, as when a cell holds a shell pipe."""
    written = lines[row.map[0]].lstrip("> \t") if row.map else ""
    kept = "".join(cell.children[0].content for cell in row.children)
    return len(re.sub(r"[\s|\\]", "", written)) > len(re.sub(r"[\s|\\]", "", kept))
