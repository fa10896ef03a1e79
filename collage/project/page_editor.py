"""The editor's steps that concern whole pages, and the text on them."""

import dataclasses
from typing import Any

from collage.errors import CollageError
from collage.options.design import MOST_PAGES
from collage.options.free_text import MOST_TEXTS, FreeText
from collage.pages import free_text, prints, rearranging
from collage.pages.items import TextItem
from collage.pages.leaves import Leaf
from collage.pages.page import Page
from collage.project.history import History
from collage.project.project import Project


class PageEditor(History):
    """Steps that name no page apply to the one whose index is `page`."""

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._page = 0

    @property
    def page(self) -> int:
        return min(self._page, len(self.project.pages) - 1)

    @page.setter
    def page(self, index: int) -> None:
        self._page = self._checked_index(index)

    @property
    def current_page(self) -> Page:
        return self.project.pages[self.page]

    def add_page(self, index: int | None = None) -> None:
        """Add an empty page at this index, by default after the current one, and turn to it."""
        project, pages = self.project, list(self.project.pages)
        index = self.page + 1 if index is None else index
        if not 0 <= index <= len(pages) < MOST_PAGES:
            raise CollageError(f"A page cannot be added at {index}: there are {len(pages)}, of at most {MOST_PAGES}.")
        pages.insert(index, project.arranger.new_page(project.next_id))
        self._step(dataclasses.replace(project, pages=tuple(pages), next_id=project.next_id + 1))
        self.page = index

    def delete_page(self, index: int | None = None) -> None:
        """Delete a page, by default the current one, and the photos on it."""
        pages = list(self.project.pages)
        del pages[self.page if index is None else self._checked_index(index)]
        self._step(dataclasses.replace(self.project, pages=tuple(pages)))

    def move_page(self, index: int, to: int) -> None:
        """Give a page another index. The current page stays the current one."""
        pages, current = list(self.project.pages), self.current_page.id
        pages.insert(self._checked_index(to), pages.pop(self._checked_index(index)))
        self._step(dataclasses.replace(self.project, pages=tuple(pages)))
        self.page = [page.id for page in pages].index(current)

    def break_before(self, photo: int) -> None:
        """Move a photo, and those after it in reading order, to a new page that follows its own."""
        project, (page, item) = self.project, self.project.find(photo)
        numbers, index = page.cell_numbers(), [each.id for each in project.pages].index(page.id)
        moving = sorted((i for i in page.photo_items if numbers[i.id] >= numbers[item.id]), key=lambda i: numbers[i.id])
        if len(moving) == len(page.photo_items):
            return
        if len(project.pages) >= MOST_PAGES:
            raise CollageError(f"A book has at most {MOST_PAGES} pages.")
        for each in moving:
            if each.direction.locked:
                raise self._locked(each.photo_id)
            page = rearranging.without(project.arranger, page, each.photo_id)
        new = project.arranger.new_page(project.next_id).updated(leaf=page.leaf and Leaf(number=index + 1))
        new = rearranging.with_added(project.arranger, new, [each.directed(cell=None) for each in moving])
        pages = (*project.pages[:index], page, new, *project.pages[index + 1 :])
        self._step(dataclasses.replace(project, pages=pages, next_id=project.next_id + 1))

    def edit_page(self, **changes: Any) -> None:
        """Change the `heading`, the `subheading` or the `extent` of a book's page: margins, page or spread."""
        page, following = self.current_page, self.project.pages[self.page + 1 : self.page + 2]
        if not page.leaf:
            raise CollageError("Only a page of a book has a heading and an extent.")
        unknown = changes.keys() - {"heading", "subheading", "extent"}
        if unknown:
            raise CollageError(f"A page has a heading, a subheading and an extent, but no {min(unknown)}.")
        leaf = page.leaf.changed(**changes)
        if leaf.has_heading and (leaf.extent != "margins" or leaf.is_cover):
            raise CollageError("The cover, and a page that a photo covers, have no room for a heading.")
        if leaf.extent != "margins" and len(page.photo_items) != 1:
            raise CollageError(f"One photo covers a {leaf.extent}, but this page has {len(page.photo_items)}.")
        if leaf.extent == "spread" and (leaf.is_right or not following or following[0].photo_items):
            raise CollageError("A spread starts on an even page, and the next page must have no photo.")
        changed, design = page.updated(leaf=leaf), self.project.design
        keeps_cells = page.handmade and leaf.extent == page.leaf.extent
        self._set(changed.on_canvas(design, design) if keeps_cells else self.project.arranger.layouts(changed)[0])

    def add_text(self, text: str, **settings: Any) -> int:
        """Put text on a page, and return its id. The settings are those of an entry of the option `texts`."""
        project, asked = self.project, FreeText.checked(text=text, **{"page": self.page} | settings)
        if sum(len(page.text_items) for page in project.pages) >= MOST_TEXTS:
            raise CollageError(f"A project takes at most {MOST_TEXTS} texts.")
        pages = free_text.with_texts(project.pages, [asked], project.design, iter([project.next_id]))
        self._step(dataclasses.replace(project, pages=pages, next_id=project.next_id + 1))
        return project.next_id

    def edit_text(self, id: int, **changes: Any) -> None:
        """Change the words of a text, or any of its settings but the page."""
        (page, item), design = self._text(id), self.project.design
        if "page" in changes:
            raise CollageError("A text stays on its page. Remove it, and add it to the other.")
        new = free_text.item_for(free_text.as_asked(item, design).changed(**changes), id, design)
        if not changes.keys() & {"box", "angle"}:
            new = new.model_copy(update={"placement": item.placement})
        self._set(page.with_item(new))

    def place_text(self, id: int, across: float = 0, down: float = 0, angle: float = 0, scale: float = 1) -> None:
        """Move a text by fractions of the canvas, turn it by further degrees clockwise, and resize it."""
        page, item = self._text(id)
        placement = prints.adjusted(item.placement, self.project.design, (across, down), angle, scale)
        style = item.style
        if style.size:
            style = style.changed(size=min(max(style.size * placement.box[2] / item.placement.box[2], 0.001), 1))
        self._set(page.with_item(item.model_copy(update={"placement": placement, "style": style})))

    def remove_text(self, id: int) -> None:
        page, _ = self._text(id)
        self._set(page.updated(items=tuple(item for item in page.items if item.id != id)))

    def _text(self, id: int) -> tuple[Page, TextItem]:
        for page in self.project.pages:
            for item in page.text_items:
                if item.id == id:
                    return page, item
        raise CollageError(f"There is no text {id}.")

    def _checked_index(self, index: int) -> int:
        count = len(self.project.pages)
        if not -count <= index < count:
            raise CollageError(f"There is no page of index {index}. The last is {count - 1}.")
        return index % count

    def _set(self, *pages: Page) -> None:
        self._step(self.project.with_pages(*pages))
