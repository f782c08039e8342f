"""Markdown as blocks. What CommonMark would hide or drop is kept as text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.tree import SyntaxTreeNode

from bridges.markup.inline import bare_url, read_spans
from bridges.markup.tables import lay_out
from bridges.markup.tree import Block, Fence, Prose, Text

_DEEPEST = 16
_LANGUAGE = re.compile(r"[A-Za-z0-9_+#.-]{0,32}")


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A parser rule. markdown-it drops whatever is nested past its own limit."""
    return state.level >= _DEEPEST and paragraph(state, start, end, silent)


# Without "reference", a line such as "[ERROR]: timeout" is not mistaken for a link's definition.
_markdown = MarkdownIt("js-default").disable("reference")
_markdown.block.ruler.before("table", "too_deep", _too_deep)
_markdown.inline.ruler.after("text", "bare_url", bare_url)


def parse(markdown: str) -> list[Block]:
    # Half a surrogate pair, which JSON can carry, could not be sent.
    source = markdown.encode(errors="replace").decode()
    tokens = _markdown.parse(source)
    for token in tokens:
        if token.type == "inline":
            # Kept from the tree builder, which would recurse once for each level of emphasis.
            token.meta["spans"], token.children = read_spans(token.children), None
    return _blocks(SyntaxTreeNode(tokens), re.split(r"\r\n?|\n", source))


def _blocks(parent: SyntaxTreeNode, lines: Sequence[str]) -> list[Block]:
    return [block for node in parent.children for block in _read(node, lines) if _shows(block)]


def _shows(block: Block) -> bool:
    return bool(block.text.strip() or (isinstance(block, Prose) and block.marker))


def _read(node: SyntaxTreeNode, lines: Sequence[str]) -> Sequence[Block]:
    match node.type:
        case "fence" | "code_block":
            return [_fence(node.content.removesuffix("\n"), node.info.strip())]
        case "blockquote":
            return [replace(block, quoted=True) for block in _blocks(node, lines)]
        case "bullet_list" | "ordered_list":
            first, *rest = (block for item in node.children for block in _item(item, lines))
            return [replace(first, tight=False), *rest]
        case "table":
            return _table(node, lines)
        case "hr":
            return [Prose((Text("———"),))]
        case "heading":
            return [Prose(node.children[0].meta["spans"], heading=int(node.tag[1]))]
    return [Prose(node.children[0].meta["spans"])]


def _fence(code: str, info: str) -> Fence:
    if not code.strip():
        return Fence(info)
    return Fence(code, info) if _LANGUAGE.fullmatch(info) else Fence(f"{info}\n{code}")


def _item(item: SyntaxTreeNode, lines: Sequence[str]) -> Iterator[Block]:
    marker = f"{item.info}." if item.info else "•"
    blocks = _blocks(item, lines)
    if blocks and isinstance(first := blocks[0], Prose) and not first.marker:
        yield replace(first, marker=marker, tight=True)
        del blocks[0]
    else:
        yield Prose((), marker=marker, tight=True)
    for block in blocks:
        if isinstance(block, Prose):
            block = replace(block, depth=block.depth + 1)
        yield replace(block, tight=True)


def _table(table: SyntaxTreeNode, lines: Sequence[str]) -> Sequence[Block]:
    rows = [row for section in table.children for row in section.children]
    if table.map and any(_lost_cells(row, lines) for row in rows[1:]):
        return [Fence("\n".join(lines[slice(*table.map)]))]
    return lay_out(
        [[cell.children[0].meta["spans"] for cell in row.children] for row in rows],
        [cell.attrs.get("style") == "text-align:right" for cell in rows[0].children],
    )


def _lost_cells(row: SyntaxTreeNode, lines: Sequence[str]) -> bool:
    """Whether the row is longer than the header, as when a cell holds a shell pipe."""
    written = lines[row.map[0]].lstrip("> \t") if row.map else ""
    kept = "".join(cell.children[0].content for cell in row.children)
    return len(re.sub(r"[\s|\\]", "", written)) > len(re.sub(r"[\s|\\]", "", kept))
