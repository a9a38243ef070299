"""The suite's report, as Markdown and as a web page."""
