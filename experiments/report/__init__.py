"""Reports."""


def write_report(path, results, metrics=(), title=""):
    path.write_text("")


def write_study_figure(path, results):
    path.write_text("")
