"""The sidebar. Each control shows the design as it is, and a change is one step of the editor."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from collage.apps.limits import check_canvas
from collage.apps.web.uploads import total_bytes, uploader
from collage.apps.web.visitor import Visitor
from collage.options import styles, templates
from collage.options.layouts import LAYOUTS, OVERLAPPING
from collage.options.shapes import SHAPES, is_outline
from collage.options.sizes import parse_size
from collage.options.text import TYPEFACES
from collage.project.editor import Editor

SIZES = {
    "Landscape": "3600x2400",
    "Portrait": "2400x3600",
    "Square": "2400x2400",
    "A4, portrait": "a4",
    "A4, landscape": "a4 landscape",
    "Print, 8 × 10 in": "8x10in",
    "Print, 30 × 20 cm": "30x20cm",
    "Screen, HD": "hd",
    "Screen, 4K": "4k",
    "Instagram post": "instagram",
    "Phone story": "story",
}
TITLE_PLACES = {"auto": "Automatic", "above": "Above", "below": "Below", "on": "On the picture", "cell": "In a cell"}
CAPTIONS = ("none", "name", "date", "description")
CAPTION_PLACES = {"auto": "Automatic", "on": "On the photos", "beneath": "Beneath them"}
ORDERS = {"free": "Best fit", "given": "As added", "time": "By time taken"}


def show(visitor: Visitor, editor: Editor) -> None:
    design, page = editor.project.design, editor.current_page

    def control(widget: Callable[..., Any], label: str, value: Any, change: Callable[[Any], Any], **more: Any) -> None:
        def changed() -> None:
            if "options" in more and st.session_state[label] not in more["options"]:
                return  # the editor would take any other text for the name of a file on the server
            with visitor.telling("settings"):
                change(st.session_state[label])

        st.session_state[label] = value
        widget(label, key=label, on_change=changed, **more)

    def option(widget: Callable[..., Any], label: str, name: str, **more: Any) -> None:
        control(widget, label, getattr(design, name), lambda value: editor.restyle(**{name: value}), **more)

    def resize(size: str) -> None:
        check_canvas(design.resized(size)[0].full_size)
        editor.resize(size)

    visitor.show_notices("settings")
    st.subheader("Canvas", anchor=False)
    preset = next((name for name, size in SIZES.items() if parse_size(size, design.dpi) == design.size), None)
    control(
        st.selectbox,
        "Size",
        preset,
        lambda name: editor.resize(SIZES.get(name, design.size)),
        options=SIZES,
        placeholder="Custom",
    )
    control(
        st.text_input,
        "Exact size",
        "{} × {}".format(*design.size),
        resize,
        help="Pixels, or paper: 8x10in, 30x20cm, A3",
    )
    fitting = [name for name, tiles in templates.built_in().items() if len(tiles) == len(page.photo_items)]
    layouts = dict.fromkeys([*LAYOUTS, *OVERLAPPING, *fitting, page.layout])
    control(
        st.selectbox,
        "Layout",
        page.layout,
        lambda name: editor.restyle(layout=name),
        options=layouts,
        format_func=str.capitalize,
    )
    shape = "your own" if is_outline(design.shape) else design.shape or "none"
    control(
        st.selectbox,
        "Shape",
        shape,
        lambda name: editor.restyle(shape=name, shape_text=""),
        options=dict.fromkeys(["none", *SHAPES, shape]),
        format_func=str.capitalize,
    )
    option(st.text_input, "Letters or digits to fill", "shape_text", max_chars=40)
    control(
        st.selectbox,
        "Style",
        None,
        lambda name: editor.restyle(style=name),
        options=styles.built_in(),
        format_func=str.capitalize,
        placeholder="Choose a look",
    )
    option(st.toggle, "Photo book", "book")
    option(st.selectbox, "Order", "order", options=ORDERS, format_func=ORDERS.get)
    widest = max(8, min(design.size) // 16)
    option(st.slider, "Gap", "gap", min_value=0, max_value=max(widest, design.gap), format="%d px")
    option(st.slider, "Corners", "corners", min_value=0, max_value=max(widest, design.corners), format="%d px")

    st.subheader("Background", anchor=False)
    clear = design.background == "transparent"
    with st.container(horizontal=True, vertical_alignment="center"):
        colour = "#ffffff" if clear else design.background[:7]
        control(
            st.color_picker,
            "Colour",
            colour,
            lambda value: editor.restyle(background=value),
            label_visibility="collapsed",
        )
        control(st.toggle, "Transparent", clear, lambda on: editor.restyle(background="transparent" if on else "white"))
    if editor.project.background:
        st.button("Remove the picture", on_click=editor.set_background, args=(None,))
    elif given := uploader(visitor, "A picture behind the photos", "background"):
        with visitor.telling("settings"):
            visitor.make_room(0, total_bytes(given))
            editor.set_background(given[0])
        st.rerun()

    st.subheader("Text", anchor=False)
    option(st.text_input, "Title", "title", max_chars=300)
    option(st.text_input, "Subtitle", "subtitle", max_chars=300)
    option(st.selectbox, "Where the title goes", "title_position", options=TITLE_PLACES, format_func=TITLE_PLACES.get)
    fonts = {"": "Automatic"} | TYPEFACES
    font = design.font if design.font in fonts else None
    control(
        st.selectbox,
        "Typeface",
        font,
        lambda name: editor.restyle(font=name),
        options=fonts,
        format_func=fonts.get,
        placeholder="Your own",
    )
    option(st.selectbox, "Captions", "captions", options=CAPTIONS, format_func=str.capitalize)
    option(
        st.selectbox, "Where captions go", "caption_position", options=CAPTION_PLACES, format_func=CAPTION_PLACES.get
    )
