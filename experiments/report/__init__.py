"""Results drawn: a self-contained HTML page, and a study's figure for a paper."""

from omaha_experiments.report.page import write_report
from omaha_experiments.report.paper import write_study_figure

__all__ = ["write_report", "write_study_figure"]
