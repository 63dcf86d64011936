title: topicbook
author: the topicbook contributors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [_generated, _notebooks]

# `topicbook build` executes notebooks itself, since jupyter-cache would miss a change in the library.
execute:
  execute_notebooks: "off"

# Set this to the project's GitHub address to get Binder and Colab links on every method's page.
repository:
  url: ""
  branch: main

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

sphinx:
  config:
    # jupyter-book's own list, less sphinx_thebe, which we do not use and which logs an error on every page.
    extensions:
      - sphinx_togglebutton
      - sphinx_copybutton
      - myst_nb
      - jupyter_book
      - sphinx_comments
      - sphinx_external_toc
      - sphinx_design
      - sphinx_book_theme
      - sphinx-mathjax-offline
      - topicbook.book.links
    maximum_signature_line_length: 70  # a longer signature gets a line for each parameter
    add_module_names: true
    toc_object_entries_show_parents: hide
    nitpick_ignore_regex: [["py:.*", ".*"]]  # docstrings name types in words
    myst_heading_anchors: 3
    # A page's source is no notebook to run. Pages that have one link to it themselves.
    html_copy_source: false
    html_theme_options: {use_download_button: false}
    html_use_index: false
    html_show_copyright: false
    html_context: {default_mode: auto}
