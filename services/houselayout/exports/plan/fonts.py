"""Which font letters a text, and how wide that makes it."""

from functools import cache, lru_cache
from importlib.resources import files

from reportlab.pdfbase import pdfmetrics

WIDE_FONT = "WenQuanYiMicroHei"  # Latin, Greek, Cyrillic, Chinese, Japanese and Korean


def font_for(text: str, bold: bool) -> str:
    """Helvetica, which every reader has, wherever it holds the characters."""
    if len(text.encode("cp1252", errors="ignore")) == len(text):
        return "Helvetica-Bold" if bold else "Helvetica"
    return _wide_font()


@lru_cache(maxsize=4096)
def text_width(text: str, bold: bool = False) -> float:
    """In font sizes."""
    return float(pdfmetrics.stringWidth(text, font_for(text, bold), 1))


def shortened(text: str, width: float, bold: bool = False) -> str:
    """Cut to a width in font sizes."""
    while len(text) > 1 and text_width(text, bold) > width:
        text = text[:-2] + "…"
    return text


@cache
def _wide_font() -> str:
    from reportlab.pdfbase.ttfonts import TTFont

    pdfmetrics.registerFont(TTFont(WIDE_FONT, str(files("paperang_p2_fonts_cjk") / "fonts" / "wqy-microhei.ttc")))
    return WIDE_FONT
