"""Additions to text with one concept on each line: outlines, numbered lists and lists of paths."""

import re

from ...io.taxonomy import outline, paths
from ...io.taxonomy.outline import Entry
from .codes import Codes
from .text import TextEditor
from .update import Update

# What `tree` draws under each character of a branch.
_BELOW_BRANCH = str.maketrans("\u251c\u2514\u2500", "\u2502  ")


def write_outline(update: Update) -> bytes:
    editor, tree = TextEditor(update.source), update.tree
    update.require("an outline", parents=False, synonyms=False, definitions=False)
    update.assign_ids(update.path_id, keeps_ids=False)
    markdown = outline.has_headings(update.source)
    listed = outline.split(((line, editor.line(line)) for line in update.lines.values()), markdown)
    entries = dict(zip(update.lines, listed, strict=True))
    following = dict(zip(lines := sorted(update.lines.values()), lines[1:], strict=False))
    youngest: dict[str | None, Entry] = {}  # each parent's last child
    steps: dict[str, tuple[str, str]] = {}  # by a parent's kind of bullet: a child's indent, bullet
    for name, concept in tree.items():
        entry = youngest[(concept.parents or [None])[0]] = entries[name]
        for above in map(entries.__getitem__, concept.parents):
            steps.setdefault(_kind(above), (entry.indent[len(above.indent) :], entry.bullet))
    for line, concept, parent in update.by_position():
        if sibling := youngest.get(parent):
            indent, bullet = sibling.indent, _next_bullet(sibling.bullet)
        else:
            above = entries[str(parent)]
            indent, bullet = steps.get(_kind(above)) or _default_step(above, steps)
            indent = above.indent.translate(_BELOW_BRANCH) + indent
        entries[concept.id] = youngest[parent] = Entry(line, indent, bullet, concept.label)
        offset = editor.span(line)[1]
        if markdown:  # prose stays with the heading above it
            end = editor.span(following[line])[0] if line in following else None
            offset += len(editor.text[offset:end].rstrip())
        editor.insert_line(offset, indent + bullet + concept.label)
    return editor.result()


def _kind(entry: Entry) -> str:
    return re.sub(r"\d+", "1", re.sub("[a-z]+", "a", re.sub("[A-Z]+", "A", entry.bullet)))


def _next_bullet(bullet: str) -> str:
    if re.match(r"[a-zA-Z]+[.)]", bullet):
        mark = bullet.rstrip()[:-1]
        after = [*outline.following_marks(mark.lower()), "a"][0 if mark not in "iI" else 1]
        return bullet.replace(mark, after.upper() if mark.isupper() else after)
    return re.sub(r"\d+", lambda number: str(int(number[0]) + 1), bullet)


def _default_step(above: Entry, steps: dict[str, tuple[str, str]]) -> tuple[str, str]:
    """Return the indent and bullet under a kind of line that has no children anywhere yet."""
    if above.bullet.startswith("#"):
        return "", "#" + above.bullet if len(above.bullet.strip()) < 6 else "- "
    indent = next((indent for indent, _ in steps.values() if indent), "  ")
    return indent, _kind(above)


def write_numbered(update: Update) -> bytes:
    editor = TextEditor(update.source)
    update.require("a numbered list", parents=False, synonyms=False, definitions=False)
    update.assign_ids(Codes(update, zip(update.tree, update.tree, strict=True)).assign)
    models = {name.count("."): name for name in update.tree}  # a line to imitate at each depth
    for line, concept, _ in update.by_position():
        model = models[min(models, key=lambda depth: abs(depth - concept.id.count(".")))]
        before, _, rest = editor.line(update.lines[model]).partition(model)
        between = rest[: rest.rindex(update.tree[model].label)]
        editor.insert_line(editor.span(line)[1], before + concept.id + between + concept.label)
    return editor.result()


def write_paths(update: Update) -> bytes:
    editor, has_ids = TextEditor(update.source), not update.has_path_ids
    update.require("a list of paths", parents=has_ids, synonyms=False, definitions=False)
    update.assign_ids(update.next_id if has_ids else update.path_id, keeps_ids=has_ids)
    update.warn_of_repeated_ids([c.label for c in update.concepts if len(c.parents) > 1])
    model, before, separator, after = _model_line(update, editor)
    for line, concept, parent in update.by_position():
        text = separator.join(update.path_through(concept, parent))
        start = before.replace(model, concept.id, 1) if has_ids else before
        if after.startswith('"'):
            text = start + text.replace('"', '""') + after
        elif update.source.suffix == ".csv" and re.search('[,;"]', text):
            text = '"' + (start + text).replace('"', '""') + '"' + after
        else:
            text = start + text + after
        editor.insert_line(editor.span(line)[1], text)
    return editor.result()


def _model_line(update: Update, editor: TextEditor) -> tuple[str, str, str, str]:
    """Return a listed concept's id, and the text before, between and after its labels."""
    for name in reversed(update.lines):
        if len(labels := update.tree.path(name)) > 1:
            steps = r"(\W+?|\s*&gt;\s*)".join(map(re.escape, labels[:2]))
            steps += "".join(rf"\2{re.escape(label)}" for label in labels[2:])
            if match := re.fullmatch(rf"(.*?){steps}([\s\",;/]*)", editor.line(update.lines[name])):
                return name, match[1], match[2], match[3]
    return "", "", paths.SEPARATOR, ""
