"""Pages, tables, LaTeX and plots. Nothing here knows of a particular stage."""
