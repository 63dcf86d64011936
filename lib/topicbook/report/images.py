"""A figure as an image inside a page, and the same figure laid out again for a phone."""

import base64
import copy
import io
import itertools
import warnings
from html import escape

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

#: In inches, which a page shows as 100 pixels each: a phone's screen, and its narrowest panel.
PHONE_WIDTH, NARROWEST_PANEL = 3.6, 1.4
#: The dots to an inch of the image for a phone. It is laid out and drawn at the same density.
PHONE_DPI = 200


def image_html(drawing: Figure) -> str:
    """Return the HTML of a figure. A narrow screen gets its version for a phone, if any."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|constrained_layout not applied")
        image = (
            f'<img src="{_png(drawing, dpi=140)}" alt="{escape(str(drawing.get_label()))}" '
            f'width="{round(100 * drawing.get_figwidth())}">'
        )
        if (narrow := for_phone(drawing)) is None:
            return image
        return (
            f'<picture><source media="screen and (max-width: 600px)" '
            f'srcset="{_png(narrow, PHONE_DPI)}" width="{round(100 * PHONE_WIDTH)}">'
            f"{image}</picture>"
        )


def _png(drawing: Figure, dpi: int) -> str:
    drawing.set(dpi=dpi, facecolor="white")
    pixels, size = FigureCanvasAgg(drawing).print_to_buffer()  # savefig would draw it twice
    image, png = Image.frombytes("RGBA", size, pixels).convert("RGB"), io.BytesIO()
    image.quantize(256, Image.Quantize.MEDIANCUT).save(png, "png")
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()


def for_phone(drawing: Figure) -> Figure | None:
    """Return a narrow copy of a figure, with its panels in one column and its text as large.

    There is none if its labels would collide, or if text stands inside a panel, as in a diagram.
    """
    specs = [spec for ax in drawing.axes if (spec := ax.get_subplotspec())]
    is_grid = 0 < len(set(specs)) == len(drawing.axes)  # unlike twin axes or a colour bar
    if not is_grid or drawing.subfigs or any(ax.texts for ax in drawing.axes):
        return None
    narrow = copy.deepcopy(drawing)
    row_height = drawing.get_figheight() / specs[0].get_geometry()[0]
    column = narrow.add_gridspec(len(specs), 1)
    for row, ax in enumerate(narrow.axes):
        ax.set_subplotspec(column[row])
        ax.tick_params(labelleft=True, labelbottom=True)  # panels side by side had shared them
        ax.xaxis.label.set_wrap(True)

    height = len(specs) * row_height * (1 if len(specs) == 1 else 0.85)
    legends, narrow.legends = narrow.legends, []
    for legend in legends:
        labels = [text.get_text() for text in legend.get_texts()]
        n_columns = max(1, int(11 * PHONE_WIDTH // (6 + max(map(len, labels)))))
        handles = list(filter(None, legend.legend_handles))
        again = narrow.legend(handles, labels, loc="outside upper center", ncols=n_columns)
        again.set_frame_on(False)
        for text in again.get_texts():
            text.set_parse_math(False)  # these can hold a user's words
        height += 0.2 * (len(labels) // n_columns)
    narrow.set(size_inches=(PHONE_WIDTH, height), dpi=PHONE_DPI)
    narrow.draw_without_rendering()
    narrow.set_layout_engine("none")  # once is enough
    return narrow if _fits(narrow) else None


def _fits(drawing: Figure) -> bool:
    """Tell whether all is inside the figure, each panel has room, and no two labels collide."""
    used = drawing.get_tightbbox()
    if used.x0 < -0.01 or used.x1 > PHONE_WIDTH + 0.01:
        return False
    for ax in drawing.axes:
        boxes = [label.get_window_extent() for label in ax.get_xticklabels() if label.get_text()]
        collides = any(a.overlaps(b) for a, b in itertools.pairwise(boxes))
        if collides or ax.get_position().width * PHONE_WIDTH < NARROWEST_PANEL:
            return False
    return True
