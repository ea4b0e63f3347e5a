name: Publish the book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: write  # for the branch that Colab reads
  pages: write
  id-token: write

concurrency:
  group: pages

jobs:
  publish:
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq fonts-noto-cjk
      - run: python -m pip install -c constraints.txt -e .
      # The runner has npm and Chrome, and names the repository in GITHUB_REPOSITORY.
      - run: reprolib build --live --pdf
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
          include-hidden-files: true  # .nojekyll
      - id: deploy
        uses: actions/deploy-pages@v5
      # Colab opens notebooks only from a repository. These copies install what they need.
      - name: Replace the branch colab-notebooks
        env:
          GIT_INDEX_FILE: ${{ runner.temp }}/colab-index
        run: |
          git --work-tree=_build/html/colab add --all
          commit=$(git -c user.name=github-actions -c user.email=github-actions@github.com \
            commit-tree "$(git write-tree)" -m "Notebooks for Colab, built from $GITHUB_SHA")
          git push --force origin "$commit:refs/heads/colab-notebooks"
