"""The settings of Sphinx, which `make docs` builds the site with."""

from offdiag import __version__ as release  # noqa: F401

project = html_title = "offdiag"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme, html_show_copyright = "furo", False
default_role, myst_heading_anchors = "code", 3
autodoc_typehints, autodoc_member_order = "none", "alphabetical"
