"""The steps that an editor has taken, and the checks that each one passes."""

from dataclasses import replace

from collage.errors import CollageError
from collage.pages.books import rebound
from collage.pages.promises import lock_error, moved_locks, reconciled
from collage.project.project import Project

STEPS = 100


class History:
    """Holds the current `project`, with undo and redo."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.past: list[Project] = []
        self.future: list[Project] = []

    def undo(self) -> None:
        if self.past:
            self.future.append(self.project)
            self.project = self._with_ids_spent(self.past.pop())

    def redo(self) -> None:
        if self.future:
            self.past.append(self.project)
            self.project = self._with_ids_spent(self.future.pop())

    def adopt(self, project: Project) -> None:
        """Take a step to another project, such as one that was opened or one of the alternatives."""
        self.past, self.future = [*self.past[1 - STEPS :], self.project], []
        self.project = self._with_ids_spent(project)

    def _step(self, project: Project) -> None:
        """Take a step to an edit of the current project. No edit may move a locked cell."""
        earlier, pages = {page.id: page for page in self.project.pages}, []
        for page in rebound(project.arranger, project.pages) if project.design.book else project.pages:
            before = earlier.get(page.id)
            if before and before.layout == "pile":  # its prints' places are in pixels
                before = before.on_canvas(self.project.design, project.design)
            moved = moved_locks(before, page) if before else []
            if moved:
                raise self._locked(moved[0])
            pages.append(page if page is before else reconciled(before, page))
        shown = {item.photo_id for page in pages for item in page.photo_items}
        if not shown:
            raise CollageError("A project needs at least one photo.")
        gone = project.photos.keys() - shown
        photos = {id: photo for id, photo in project.photos.items() if id in shown}
        sources = [None if id in gone else source for id, source in enumerate(project.sources)]
        files = project.inputs if gone else project.files
        self.adopt(
            replace(project, pages=tuple(pages), photos=photos, sources=sources, files=list(dict.fromkeys(files)))
        )

    def _locked(self, photo: int) -> CollageError:
        return lock_error(self.project.photos[photo].name)

    def _with_ids_spent(self, project: Project) -> Project:
        """An id that an undone step gave out is never given out again."""
        unknown = len(self.project.sources) - len(project.sources)
        if unknown <= 0 and project.next_id >= self.project.next_id:
            return project
        next_id = max(project.next_id, self.project.next_id)
        return replace(project, sources=project.sources + [None] * unknown, next_id=next_id)
