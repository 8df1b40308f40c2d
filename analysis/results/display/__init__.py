"""Results in words, tables and figures, for pages, reports and the terminal. Nothing here reads the database."""
