"""What a reader sees: the site's pages, the report, the PDF and browser assets."""
