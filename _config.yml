title: braincurves
author: the braincurves developers
copyright: ""
braincurves: "0.3"  # the version whose functions these notebooks call

# The book's root is the repository's, so Sphinx must be kept out of everything else.
only_build_toc_files: true
exclude_patterns: [".*", analysis, benchmarks, dist, lab, results, tests]

execute:
  execute_notebooks: "off"  # `braincurves book` executes them, with papermill
  stderr_output: remove  # and prints their warnings, which hold local paths

bibtex_bibfiles: [book/references.bib]

html:
  favicon: book/_static/favicon.svg

sphinx:
  extra_extensions: [braincurves.book.publish.site, sphinx.ext.autodoc, sphinx.ext.napoleon]
  recursive_update: true
  config:
    language: en
    highlight_language: text  # a block that names no language is a command
    autodoc_typehints: none
    autodoc_member_order: bysource
    default_role: code
    bibtex_reference_style: author_year
    # No dollarmath, which needs MathJax, and no substitution, which would evaluate {{ x }}.
    myst_enable_extensions: [colon_fence, deflist]
    myst_heading_anchors: 3
    nb_merge_streams: true
    nb_render_markdown_format: myst
    smartquotes_action: qe  # --options keep their hyphens
    html_copy_source: false
    html_show_copyright: false
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_context:
      default_mode: auto
    html_theme_options:
      navbar_persistent: []
      repository_url: ""
      use_download_button: false
      use_fullscreen_button: false
