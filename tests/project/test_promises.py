"""The editor's promises, after every step of random sequences, over books and all layouts."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

import collage
from collage.layout.tiles import is_partition
from collage.options.layouts import LAYOUTS

ANY = st.integers(0, 99)
SIZES = [(600, 400), (400, 600), (500, 500), (1500, 1000)]


def items_of(project):
    return {item.photo_id: (page, item) for page in project.pages for item in page.photo_items}


def tiles_of(project):
    return {photo: page.tiles[item.id] for photo, (page, item) in items_of(project).items()}


def area(tile):
    return (tile[2] - tile[0]) * (tile[3] - tile[1])


def shared_area(first, second):
    return np.prod((np.minimum(first[2:], second[2:]) - np.maximum(first[:2], second[:2])).clip(0))


class Editing(RuleBasedStateMachine):
    def __init__(self, album, layout, taken, refused):
        super().__init__()
        self.album, self.layout, self.taken, self.refused = album, layout, taken, refused

    @initialize(per_page=st.sampled_from([None, 5]), order=st.sampled_from(["free", "free", "given"]), lock=ANY)
    def start(self, per_page, order, lock):
        if self.layout == "pinwheel":
            per_page = 5
        options = {"layout": self.layout, "per_page": per_page, "order": "free" if self.layout == "hero" else order}
        self.editor = collage.Editor(collage.arrange([*self.album, b"junk"], size=SIZES[0], gap=5, **options))
        if lock % 2:
            self.editor.direct(lock % 8, locked=True)
        self.given, self.owners = dict(enumerate(self.album)), {}

    def photo(self, choice):
        photos = sorted(self.editor.project.photos)
        return photos[choice % len(photos)]

    def step(self, name, *arguments, **options):
        """Return the project as it was before, or None if the step was refused."""
        before = self.editor.project
        try:
            getattr(self.editor, name)(*arguments, **options)
        except collage.CollageError as error:
            assert self.editor.project is before
            if "fixed sizes" in str(error):  # a grid or a template is right to say so
                assert before.find(arguments[0])[0].has_fixed_cells
            else:
                self.refused[name] += 1
            return None
        self.taken[name] += 1
        old, new = items_of(before), items_of(self.editor.project)
        for photo in old.keys() & new.keys():
            assert old[photo][1].id == new[photo][1].id
            if old[photo][1].direction.locked and new[photo][1].direction.locked:
                assert old[photo][0].id == new[photo][0].id
                assert tiles_of(before)[photo] == tiles_of(self.editor.project)[photo]
        assert old.keys() <= new.keys() or name in ("remove", "replace", "delete_page")
        return before

    def changed_little(self, before):
        """No divider that was set by hand has moved, and every photo is still mostly where it was."""
        old, new = tiles_of(before), tiles_of(self.editor.project)
        assert all(shared_area(old[photo], new[photo]) > 0.06 * area(old[photo]) for photo in old)
        for earlier, page in zip(before.pages, self.editor.project.pages, strict=True):
            for axis, position in earlier.hand_set:
                lying = [[tile[axis] == position for tile in each.tiles.values()] for each in (earlier, page)]
                assert all(after for was, after in zip(*lying, strict=True) if was)

    @rule(choice=ANY)
    def turn_the_page(self, choice):
        self.editor.page = choice % len(self.editor.project.pages)

    @rule(choice=ANY)
    def lock_or_unlock(self, choice):
        assert self.step("direct", self.photo(choice), locked=not self.editor.direction(self.photo(choice)).locked)

    @rule(first=ANY, second=ANY)
    def swap(self, first, second):
        self.step("swap", self.photo(first), self.photo(second))

    @rule(choice=ANY, shift=st.sampled_from([-0.07, 0.05]))
    def move_divider(self, choice, shift):
        if dividers := self.editor.dividers():
            self.step("move_divider", choice % len(dividers), dividers[choice % len(dividers)].position + shift)

    @rule(choice=ANY, weight=st.sampled_from([0.5, 1, 2, 2, 3]))
    def weigh(self, choice, weight):
        if self.step("direct", self.photo(choice), weight=weight):
            assert self.editor.direction(self.photo(choice)).weight == weight

    @rule(choice=ANY)
    def uncut(self, choice):
        self.changed_little(self.step("direct", self.photo(choice), uncut=True))
        assert self.editor.project.warp_of(*self.editor.project.find(self.photo(choice))).damage.lost < 0.01

    @rule(choice=ANY, cell=st.integers(1, 3))
    def pin(self, choice, cell):
        if self.step("direct", self.photo(choice), cell=cell):
            page, item = self.editor.project.find(self.photo(choice))
            assert page.cell_numbers()[item.id] == cell

    @rule(choice=ANY, zoom=st.sampled_from([1.5, 4]))
    def spoil_and_mend(self, choice, zoom):
        photo = self.photo(choice)
        self.step("direct", photo, zoom=zoom, pan=(0.8, 0.8))
        self.editor.page = self.editor.project.pages.index(self.editor.project.find(photo)[0])
        if advice := self.editor.advice().get(photo):
            self.changed_little(self.step("mend", photo))
            left = self.editor.advice().get(photo)
            assert not left or left.problem[:8] != advice.problem[:8]

    @rule()
    def shuffle(self):
        if before := self.step("shuffle"):
            old, new, page = tiles_of(before), tiles_of(self.editor.project), self.editor.current_page
            free = [item.photo_id for item in page.photo_items if not item.direction.locked]
            assert np.mean([shared_area(old[p], new[p]) / max(area(old[p]), area(new[p])) for p in free]) < 0.85
            assert [each for each in before.pages if each.id != page.id] == [
                each for each in self.editor.project.pages if each.id != page.id
            ]

    @rule(choice=ANY)
    def adopt_an_alternative(self, choice):
        found = self.editor.project.alternatives(2, self.editor.page) if self.editor.current_page.items else []
        if found:
            assert self.step("adopt_tiles", found[choice % len(found)])

    @rule(layout=st.sampled_from(LAYOUTS))
    def change_the_layout(self, layout):
        self.step("restyle", layout=layout)

    @rule(order=st.sampled_from(["free", "given", "time"]))
    def change_the_order(self, order):
        if self.step("restyle", order=order) and order == "given":
            for page in self.editor.project.pages:
                free = [item for item in page.photo_items if not item.direction.locked]
                assert [item.photo_id for item in free] == sorted(item.photo_id for item in free)

    @rule(size=st.sampled_from(SIZES))
    def resize(self, size):
        assert self.step("resize", size)
        assert self.editor.project.design.gap == max(1, round(5 * np.sqrt(np.prod(size) / np.prod(SIZES[0]))))

    @rule(choice=ANY)
    def add(self, choice):
        if before := self.step("add", [b"junk", self.album[choice % 8]]):
            [new] = self.editor.project.photos.keys() - before.photos.keys()
            assert new not in self.given
            self.given[new] = self.album[choice % 8]

    @rule(choice=ANY)
    def replace(self, choice):
        before = self.step("replace", self.photo(choice), self.album[choice % 8])
        [new] = self.editor.project.photos.keys() - before.photos.keys()
        assert new not in self.given and sorted(tiles_of(before).values()) == sorted(
            tiles_of(self.editor.project).values()
        )
        self.given[new] = self.album[choice % 8]

    @rule(choice=ANY)
    def remove(self, choice):
        self.step("remove", self.photo(choice))

    @rule(choice=ANY, page=ANY)
    def move_to_page(self, choice, page):
        photo, page = self.photo(choice), page % len(self.editor.project.pages)
        if self.step("move_to_page", photo, page):
            assert self.editor.project.find(photo)[0] is self.editor.project.pages[page]

    @rule(choice=ANY)
    def add_move_or_delete_a_page(self, choice):
        name, arguments = [("add_page", ()), ("move_page", (0, -1)), ("add_page", (0,)), ("delete_page", ())][
            choice % 4
        ]
        self.step(name, *arguments)

    @rule()
    def undo(self):
        self.editor.undo()

    @invariant()
    def each_photo_lies_once_on_a_page_without_holes(self):
        project = self.editor.project
        assert sorted(item.photo_id for page in project.pages for item in page.items) == sorted(project.photos)
        assert all(is_partition(page.tile_array()) for page in project.pages if page.items)
        assert all(project.sources[photo] is self.given[photo] for photo in project.photos)
        ids = [each.id for page in project.pages for each in (page, *page.items)]
        assert len(set(ids)) == len(ids) and max(ids) < project.next_id

    @invariant()
    def bigger_photos_are_clearly_bigger(self):
        for page in self.editor.project.pages:
            sizes = [(item.direction.weight, area(page.tiles[item.id])) for item in page.photo_items]
            for weight, size in sizes:
                assert weight <= 1 or all(size >= 1.2 * other for lighter, other in sizes if lighter < weight)


@pytest.mark.parametrize("layout", [*LAYOUTS, "pinwheel"])
def test_the_promises_hold_and_few_steps_are_refused(album, layout):
    taken, refused = Counter(), Counter()
    budget = settings(max_examples=15, stateful_step_count=25, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(lambda: Editing(album, layout, taken, refused), settings=budget)
    assert taken.total() > 150 and refused.total() < 0.25 * taken.total(), (taken, refused)
    assert all(taken[name] for name in ("shuffle", "restyle", "add", "remove", "swap")), (taken, refused)
