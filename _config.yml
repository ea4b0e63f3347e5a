# `reprolib build` stages book/ as the root, adds the executed notebooks, and reads this file there.
title: Decisions under Uncertainty
author: the reprolib authors
copyright: "2027"
exclude_patterns: [generated]

execute:
  execute_notebooks: "off"  # papermill has run them; Jupyter Book's cache would miss library changes

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

bibtex_bibfiles: [references.bib]

sphinx:
  extra_extensions: [sphinx.ext.autodoc, sphinx.ext.napoleon, reprolib.publishing.site.offline]
  recursive_update: true
  config:
    autodoc_default_options:  # scikit-learn adds these to every estimator
      exclude-members: >-
        set_fit_request, set_predict_request, set_predict_proba_request, set_score_request,
        set_transform_request
    autodoc_member_order: bysource
    autodoc_typehints: none  # the docstrings give types and shapes in words
    default_role: literal
    napoleon_use_ivar: true
    napoleon_use_param: false
    napoleon_use_rtype: false
    nitpick_ignore_regex: [["py:.*", ".*"]]  # those words are not links
    toc_object_entries_show_parents: hide
    html_show_search_summary: false  # summaries are fetched, which a page opened from disk cannot do
    html_theme_options:
      navbar_persistent: []  # the sidebar has a search box already
      use_download_button: false
    html_context: {default_mode: auto}
    html_copy_source: false
    myst_heading_anchors: 3
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    nb_render_markdown_format: myst
