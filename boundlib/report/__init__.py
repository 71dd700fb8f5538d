"""A study as something to send on: one HTML file, a folder of CSV files, a few lines of text, or JSON."""

from boundlib.report.page import report_html, write_report, write_tables
from boundlib.report.verdict import summary, summary_text

__all__ = ["report_html", "summary", "summary_text", "write_report", "write_tables"]
