"""Sphinx's settings for the book."""

from pygments.lexers.special import TextLexer

project = html_title = "ringcast"
extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinx.ext.viewcode",
    "sphinx-mathjax-offline",
]

nb_execution_mode = "off"
nb_render_markdown_format = "myst"
myst_enable_extensions = ["dollarmath", "html_image"]
myst_heading_anchors = 3

default_role = "literal"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
autodoc_preserve_defaults = True
napoleon_use_ivar = True
viewcode_follow_imported_members = True
toc_object_entries_show_parents = "hide"

html_theme = "sphinx_book_theme"
html_theme_options = {
    "use_download_button": False,
    "footer_content_items": [],
    "navbar_persistent": [],
}
html_context = {"default_mode": "light"}  # the figures have a white ground
html_static_path = ["static"]
html_css_files = ["book.css"]
html_show_search_summary = False  # excerpts need a server, and the book is read from disk
html_copy_source = html_use_index = False


def setup(app):
    app.add_lexer("csv", TextLexer)
