"""Articles from the files that a desk already has: Markdown, HTML and spreadsheets."""
